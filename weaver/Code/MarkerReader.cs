using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using Microsoft.CodeAnalysis;

namespace Kiln.Weaver;

/// <summary>Replaces the markers in Roslyn's code by their steps.</summary>
internal sealed class MarkerReader
{
    private readonly MetadataReader metadata;
    private readonly List<Marker> markers;

    /// <summary>The marker methods by token, each with the instantiation of its class.</summary>
    private readonly Dictionary<long, (string Name, BlobHandle Class)> methods = [];

    internal MarkerReader(MetadataReader metadata, List<Marker> markers)
    {
        (this.metadata, this.markers) = (metadata, markers);
        foreach (MemberReferenceHandle handle in metadata.MemberReferences)
        {
            MemberReference member = metadata.GetMemberReference(handle);
            if (member.Parent.Kind == HandleKind.TypeSpecification
                && metadata.GetTypeSpecification((TypeSpecificationHandle)member.Parent).Signature is var owner
                && IsMarkerClass(owner))
            {
                methods[MetadataTokens.GetToken(handle)] = (metadata.GetString(member.Name), owner);
            }
        }
        for (int row = 1; row <= metadata.GetTableRowCount(TableIndex.MethodSpec); row++)
        {
            MethodSpecificationHandle handle = MetadataTokens.MethodSpecificationHandle(row);
            if (methods.TryGetValue(MetadataTokens.GetToken(metadata.GetMethodSpecification(handle).Method), out var generic))
            {
                methods[MetadataTokens.GetToken(handle)] = generic;
            }
        }
    }

    internal bool NamesMarker(Instruction instruction) =>
        instruction.Code.OperandType is OperandType.InlineMethod or OperandType.InlineTok
            && methods.ContainsKey(instruction.Operand);

    /// <summary>Also tells <paramref name="numbering"/> how this method numbers its type parameters.</summary>
    internal List<Instruction> Expand(List<Instruction> code, TypeParameters numbering)
    {
        var expanded = new List<Instruction>();
        var branches = new Dictionary<Step, Instruction>(ReferenceEqualityComparer.Instance);
        OpCode? leftOut = null;
        for (int next = 0; next < code.Count;)
        {
            Instruction first = code[next++];
            if (next == code.Count || !NamesMarker(code[next]))
            {
                if (first.Code == leftOut)
                {
                    leftOut = null;
                    continue;
                }
                expanded.Add(first);
                continue;
            }

            Marker marker =
                markers[first.Code.OperandType == OperandType.InlineNone ? first.Code.Value - OpCodes.Ldc_I4_0.Value : (int)first.Operand];
            (string name, BlobHandle instantiation) = methods[code[next++].Operand];
            ReadScope(instantiation, marker, numbering);
            if (name == Markers.Wrapped)
            {
                expanded.RemoveAt(expanded.Count - 1);
            }
            name = NamesMarker(code[next]) ? methods[code[next++].Operand].Name : name;
            leftOut = name switch { Markers.ToWrap => OpCodes.Mkrefany, Markers.Size => OpCodes.Localloc, _ => null };
            expanded.AddRange(
                marker.Steps.Select(
                    step => new Instruction(first.Origin, (step as Operation)?.Opcode.Code ?? OpCodes.Nop) { Step = step }));
            if (name == Markers.Branch)
            {
                Instruction branch = marker.CaseOf is { } operation
                    ? branches[operation]
                    : branches[marker.Steps[0]] = expanded[^1];
                Instruction jump = code[next++];
                // Roslyn may jump over the goto when the marker is false, or drop a goto to the next statement.
                bool jumpsIfTaken = jump.Code == OpCodes.Brtrue || jump.Code == OpCodes.Brtrue_S;
                branch.Targets.Add(jumpsIfTaken ? jump.Targets[0] : code[next].Origin);
                if (!jumpsIfTaken && jump.Code != OpCodes.Pop)
                {
                    expanded.Add(jump with { Code = OpCodes.Br });
                }
            }
        }
        return expanded;
    }

    private bool IsMarkerClass(BlobHandle type)
    {
        BlobReader signature = metadata.GetBlobReader(type);
        return ReadGenericType(ref signature) is { Kind: HandleKind.TypeDefinition } definition
            && metadata.StringComparer.Equals(
                metadata.GetTypeDefinition((TypeDefinitionHandle)definition).Name, Markers.Class + "`1");
    }

    private void ReadScope(BlobHandle instantiation, Marker marker, TypeParameters numbering)
    {
        BlobReader signature = metadata.GetBlobReader(instantiation);
        ReadGenericType(ref signature);
        foreach (ITypeParameterSymbol parameter in marker.Scope)
        {
            ReadGenericType(ref signature);
            numbering.Add(parameter, signature.ReadSignatureTypeCode(), signature.ReadCompressedInteger());
        }
    }

    /// <summary>Reads an instantiation as far as its first argument.</summary>
    private static EntityHandle? ReadGenericType(ref BlobReader signature)
    {
        if (signature.ReadSignatureTypeCode() != SignatureTypeCode.GenericTypeInstance)
        {
            return null;
        }
        signature.ReadSignatureTypeCode();
        EntityHandle definition = signature.ReadTypeHandle();
        signature.ReadCompressedInteger();
        return definition;
    }
}
