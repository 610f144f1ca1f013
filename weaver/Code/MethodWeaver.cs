using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace Kiln.Weaver;

/// <summary>A method's new code. <paramref name="Moved"/> maps the offsets of Roslyn's code to it.</summary>
internal sealed record WovenBody(
    BlobBuilder Code, int MaxStack, StandaloneSignatureHandle Locals, List<ExceptionRegion> Regions, Func<int, int> Moved);

internal sealed class MethodWeaver(PEReader image, MetadataBuilder copy, PdbCopy pdb, MarkedProgram program)
{
    private readonly MetadataReader metadata = image.GetMetadataReader();
    private readonly MarkerReader markers = new(image.GetMetadataReader(), program.Markers);
    private readonly Rows rows = new(image.GetMetadataReader(), copy, program.Symbols.Assembly);

    /// <summary>The methods that have inline IL. Each faulty one reports its first mistake.</summary>
    internal Dictionary<MethodDefinitionHandle, WovenBody> WeaveAll(Report report)
    {
        var woven = new Dictionary<MethodDefinitionHandle, WovenBody>();
        foreach (MethodDefinitionHandle method in metadata.MethodDefinitions)
        {
            int address = metadata.GetMethodDefinition(method).RelativeVirtualAddress;
            try
            {
                if (address != 0 && Weave(method, image.GetMethodBody(address)) is { } body)
                {
                    woven[method] = body;
                }
            }
            catch (Mistake mistake)
            {
                report.Add(mistake);
            }
            catch (NotSupportedException problem)
            {
                report.Add(new Mistake(pdb.StatementAt(method, 0), problem.Message));
            }
        }
        return woven;
    }

    private WovenBody? Weave(MethodDefinitionHandle method, MethodBodyBlock original)
    {
        List<Instruction> code = Instruction.Decode(original.GetILReader());
        if (!code.Any(markers.NamesMarker))
        {
            return null;
        }
        if (code.Find(instruction => instruction.Code == OpCodes.Ldtoken && markers.NamesMarker(instruction)) is { } quoted)
        {
            throw new Mistake(
                pdb.StatementAt(method, quoted.Origin),
                "an expression tree is data, not IL, so it cannot hold inline IL; call a method that does");
        }
        var numbering = new TypeParameters();
        var body = new Body(metadata, markers.Expand(code, numbering), original.ExceptionRegions);
        var flow = new StackFlow(body, program.Symbols, offset => pdb.StatementAt(method, offset));
        flow.Check();

        var tokens = new Tokens(rows, numbering);
        (int localCount, byte[] localTypes) = ReadLocals(original.LocalSignature);
        var merger = new StackMerger(body, flow, program.Symbols, tokens, localCount);
        var encoded = new BlobBuilder();
        Func<int, int> moved = Instruction.Encode(merger.Merge(), encoded);

        int maxStack = original.MaxStack + flow.After.Max(state => state?.Values.Count ?? 0);
        if (Math.Max(maxStack, localCount + merger.Locals.Count) >= ushort.MaxValue)
        {
            throw new NotSupportedException(
                $"this method needs more than {ushort.MaxValue - 1} locals or stack entries, which is IL's limit");
        }
        StandaloneSignatureHandle locals = merger.Locals.Count == 0
            ? original.LocalSignature
            : rows.Locals(localCount + merger.Locals.Count, [.. localTypes, .. merger.Locals.SelectMany(tokens.Encode)]);
        return new WovenBody(
            encoded, maxStack, locals, [.. body.Regions.Where(region => flow.Before[body.IndexOf(region.TryOffset)] is not null)],
            moved);
    }

    private (int Count, byte[] Types) ReadLocals(StandaloneSignatureHandle locals)
    {
        if (locals.IsNil)
        {
            return (0, []);
        }
        BlobReader signature = metadata.GetBlobReader(metadata.GetStandaloneSignature(locals).Signature);
        signature.ReadSignatureHeader();
        return (signature.ReadCompressedInteger(), signature.ReadBytes(signature.RemainingBytes));
    }
}
