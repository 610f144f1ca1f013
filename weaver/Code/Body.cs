using System.Collections.Immutable;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Kiln.Weaver;

/// <summary>A method's code, with steps where the markers were.</summary>
internal sealed class Body(MetadataReader metadata, List<Instruction> code, ImmutableArray<ExceptionRegion> regions)
{
    internal List<Instruction> Code => code;

    internal ImmutableArray<ExceptionRegion> Regions => regions;

    internal int IndexOf(int origin) => Instruction.IndexOf(code, origin);

    /// <summary>The number of values that an opcode of fixed effect takes or leaves. Its name lists them.</summary>
    internal static int Count(StackBehaviour behaviour) =>
        behaviour is StackBehaviour.Pop0 or StackBehaviour.Push0 or StackBehaviour.Varpop ? 0 : behaviour.ToString().Count('_') + 1;

    /// <summary>What an instruction takes from the stack of the C# code, and leaves there.</summary>
    internal (int Pops, int Pushes) EffectOnCSharp(Instruction instruction) => instruction switch
    {
        { Step: { } step } => (step is Receive ? 1 : 0, step is Deliver ? 1 : 0),
        { Code.FlowControl: FlowControl.Call } => EffectOfCall(instruction),
        _ => (Count(instruction.Code.StackBehaviourPop), Count(instruction.Code.StackBehaviourPush)),
    };

    private (int Pops, int Pushes) EffectOfCall(Instruction call)
    {
        BlobReader signature = metadata.GetBlobReader(SignatureOf(MetadataTokens.EntityHandle((int)call.Operand)));
        SignatureHeader header = signature.ReadSignatureHeader();
        if (header.IsGeneric)
        {
            signature.ReadCompressedInteger();
        }
        int parameters = signature.ReadCompressedInteger();
        SignatureTypeCode result;
        while ((result = signature.ReadSignatureTypeCode()) is SignatureTypeCode.OptionalModifier or SignatureTypeCode.RequiredModifier)
        {
            signature.ReadTypeHandle();
        }
        return call.Code == OpCodes.Newobj
            ? (parameters, 1)
            : (parameters + (header.IsInstance ? 1 : 0) + (call.Code == OpCodes.Calli ? 1 : 0), result == SignatureTypeCode.Void ? 0 : 1);
    }

    private BlobHandle SignatureOf(EntityHandle callee) => callee.Kind switch
    {
        HandleKind.MethodDefinition => metadata.GetMethodDefinition((MethodDefinitionHandle)callee).Signature,
        HandleKind.MemberReference => metadata.GetMemberReference((MemberReferenceHandle)callee).Signature,
        HandleKind.MethodSpecification => SignatureOf(metadata.GetMethodSpecification((MethodSpecificationHandle)callee).Method),
        _ => metadata.GetStandaloneSignature((StandaloneSignatureHandle)callee).Signature,
    };
}
