using System.Collections.Immutable;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using Microsoft.CodeAnalysis;

namespace Kiln.Weaver;

/// <summary>Tokens and signatures (ECMA-335 II.23.2) for Roslyn's symbols, as one method's code names them.</summary>
internal sealed class Tokens(Rows rows, TypeParameters numbering)
{
    private MetadataReader Metadata => rows.Metadata;

    /// <summary>A member's own signature names the type parameters of its declaration.</summary>
    private Tokens Declared => new(rows, TypeParameters.AsDeclared);

    /// <summary>With those of the enclosing types first, as IL lists them.</summary>
    internal static IEnumerable<ITypeSymbol> TypeArguments(INamedTypeSymbol? type) =>
        type is null ? [] : TypeArguments(type.ContainingType).Concat(type.TypeArguments);

    internal Handle Of(Operation operation) => operation.Operand switch
    {
        string text => rows.Text(text),
        ITypeSymbol type => Type(type),
        IFieldSymbol field => Field(field),
        Callee callee when operation.Opcode.Name == "calli" => rows.Signature(Bytes(blob => Write(blob, callee, arity: 0))),
        var callee => Method((Callee)callee!),
    };

    internal byte[] Encode(StackType type) => Bytes(blob => Write(blob, type));

    private EntityHandle Type(ITypeSymbol type) => type switch
    {
        INamedTypeSymbol named when named.IsUnboundGenericType || !TypeArguments(named).Any() => rows.Type(named),
        _ => rows.TypeSpecification(Bytes(blob => Write(blob, type))),
    };

    private EntityHandle Field(IFieldSymbol field)
    {
        EntityHandle owner = Type(field.ContainingType);
        if (rows.Type(field.ContainingType) is { Kind: HandleKind.TypeDefinition } definition)
        {
            FieldDefinitionHandle own = Metadata.GetTypeDefinition((TypeDefinitionHandle)definition).GetFields()
                .First(handle => Metadata.StringComparer.Equals(Metadata.GetFieldDefinition(handle).Name, field.MetadataName));
            return owner == definition
                ? own
                : rows.Member(owner, field.MetadataName, Metadata.GetBlobBytes(Metadata.GetFieldDefinition(own).Signature));
        }
        IFieldSymbol declared = field.OriginalDefinition;
        return rows.Member(owner, field.MetadataName, Bytes(blob =>
        {
            blob.WriteByte((byte)SignatureKind.Field);
            Declared.Write(
                blob, declared.RefCustomModifiers, declared.RefKind, declared.CustomModifiers, declared.IsFixedSizeBuffer
                    ? BufferOf(declared)
                    : declared.Type);
        }));
    }

    private static INamedTypeSymbol BufferOf(IFieldSymbol field) =>
        field.ContainingType.GetTypeMembers($"<{field.Name}>e__FixedBuffer")[0];

    private EntityHandle Method(Callee callee)
    {
        EntityHandle owner = Type(callee.Owner!);
        if (callee.Symbol is not { } method)
        {
            return rows.Member(owner, callee.Name, Bytes(blob => Write(blob, callee, arity: 0)));
        }
        byte[] signature = callee.Tag is null
            ? Bytes(blob => Declared.Write(blob, Callee.Of(method.OriginalDefinition), method.Arity))
            : [];
        ImmutableArray<ITypeSymbol> arguments = callee.Tag is null
            ? method.TypeArguments
            : [.. Site.MethodTypeParameters(method.ContainingSymbol), .. method.TypeArguments];
        EntityHandle member;
        if (rows.Type(method.ContainingType) is { Kind: HandleKind.TypeDefinition } definition)
        {
            MethodDefinitionHandle handle = callee.Tag is int tag
                ? LocalFunction(callee, rows.Tagged(tag), definition)
                : Find((TypeDefinitionHandle)definition, callee, signature);
            MethodDefinition own = Metadata.GetMethodDefinition(handle);
            member = owner == definition
                ? handle
                : rows.Member(owner, Metadata.GetString(own.Name), Metadata.GetBlobBytes(own.Signature));
        }
        else
        {
            member = rows.Member(owner, callee.Name, signature);
        }
        return arguments.IsEmpty ? member : rows.MethodSpecification(member, Bytes(blob =>
        {
            blob.WriteByte((byte)SignatureKind.MethodSpecification);
            WriteAll(blob, arguments);
        }));
    }

    private MethodDefinitionHandle Find(TypeDefinitionHandle owner, Callee callee, byte[] signature)
    {
        bool Matches(MethodDefinition method) =>
            Metadata.StringComparer.Equals(method.Name, callee.Name)
                && Metadata.GetBlobBytes(method.Signature).SequenceEqual(signature);
        return Metadata.GetTypeDefinition(owner).GetMethods()
            .FirstOrDefault(handle => Matches(Metadata.GetMethodDefinition(handle))) is { IsNil: false } found
            ? found
            : throw new NotSupportedException($"{callee} has no implementation");
    }

    private MethodDefinitionHandle LocalFunction(Callee callee, MethodDefinitionHandle handle, EntityHandle owner)
    {
        MethodDefinition method = Metadata.GetMethodDefinition(handle);
        BlobReader signature = Metadata.GetBlobReader(method.Signature);
        if (signature.ReadSignatureHeader().IsGeneric)
        {
            signature.ReadCompressedInteger();
        }
        return method.Attributes.HasFlag(MethodAttributes.Static) && method.GetDeclaringType() == owner
            && signature.ReadCompressedInteger() == callee.Parameters.Length
            ? handle
            : throw new NotSupportedException($"C# gives the local function {callee} hidden arguments; declare it static");
    }

    private static byte[] Bytes(Action<BlobBuilder> write)
    {
        var blob = new BlobBuilder();
        write(blob);
        return blob.ToArray();
    }

    private void Write(BlobBuilder blob, Callee callee, int arity)
    {
        new BlobEncoder(blob).MethodSignature(
            callee.Symbol?.CallingConvention ?? SignatureCallingConvention.Default, arity, callee.HasThis);
        blob.WriteCompressedInteger(callee.Parameters.Length);
        if (callee.Symbol is { } method)
        {
            Write(blob, method.RefCustomModifiers, method.RefKind, method.ReturnTypeCustomModifiers, method.ReturnType);
            foreach (IParameterSymbol parameter in method.Parameters)
            {
                Write(blob, parameter.RefCustomModifiers, parameter.RefKind, parameter.CustomModifiers, parameter.Type);
            }
            return;
        }
        foreach (StackType? type in callee.Parameters.Prepend(callee.Result))
        {
            blob.WriteBytes(type is null ? [(byte)SignatureTypeCode.Void] : Encode(type));
        }
    }

    private void Write(BlobBuilder blob, StackType type) =>
        Write(blob, [], type.Kind == Kind.ManagedPointer ? RefKind.Ref : RefKind.None, [], type.Type);

    private void Write(
        BlobBuilder blob, ImmutableArray<CustomModifier> ofReference, RefKind refKind, ImmutableArray<CustomModifier> modifiers,
        ITypeSymbol type)
    {
        if (refKind != RefKind.None)
        {
            Write(blob, ofReference);
            blob.WriteByte((byte)SignatureTypeCode.ByReference);
        }
        Write(blob, modifiers);
        Write(blob, type);
    }

    private void Write(BlobBuilder blob, ImmutableArray<CustomModifier> modifiers)
    {
        foreach (CustomModifier modifier in modifiers)
        {
            new CustomModifiersEncoder(blob).AddModifier(Type(modifier.Modifier), modifier.IsOptional);
        }
    }

    private void WriteAll(BlobBuilder blob, ImmutableArray<ITypeSymbol> types)
    {
        blob.WriteCompressedInteger(types.Length);
        foreach (ITypeSymbol type in types)
        {
            Write(blob, type);
        }
    }

    private void Write(BlobBuilder blob, ITypeSymbol type)
    {
        switch (type)
        {
            case var _ when PrimitiveCode(type) is { } code:
                blob.WriteByte((byte)code);
                break;
            case ITypeParameterSymbol parameter:
                (SignatureTypeCode kind, int index) = numbering.Of(parameter);
                blob.WriteByte((byte)kind);
                blob.WriteCompressedInteger(index);
                break;
            case IArrayTypeSymbol array:
                blob.WriteByte((byte)(array.IsSZArray ? SignatureTypeCode.SZArray : SignatureTypeCode.Array));
                Write(blob, [], RefKind.None, array.CustomModifiers, array.ElementType);
                if (!array.IsSZArray)
                {
                    new ArrayShapeEncoder(blob).Shape(array.Rank, array.Sizes, array.LowerBounds);
                }
                break;
            case IPointerTypeSymbol pointer:
                blob.WriteByte((byte)SignatureTypeCode.Pointer);
                Write(blob, [], RefKind.None, pointer.CustomModifiers, pointer.PointedAtType);
                break;
            case IFunctionPointerTypeSymbol function:
                blob.WriteByte((byte)SignatureTypeCode.FunctionPointer);
                Write(blob, Callee.Of(function.Signature), arity: 0);
                break;
            case INamedTypeSymbol named when TypeArguments(named).Any():
                blob.WriteByte((byte)SignatureTypeCode.GenericTypeInstance);
                new SignatureTypeEncoder(blob).Type(rows.Type(named), named.IsValueType);
                WriteAll(blob, [.. TypeArguments(named)]);
                break;
            default:
                new SignatureTypeEncoder(blob).Type(rows.Type((INamedTypeSymbol)type), type.IsValueType);
                break;
        }
    }

    /// <summary>Both enums name their members after the types.</summary>
    private static PrimitiveTypeCode? PrimitiveCode(ITypeSymbol type) =>
        type.TypeKind == TypeKind.Dynamic ? PrimitiveTypeCode.Object
        : type.SpecialType != SpecialType.None
            && Enum.TryParse(type.SpecialType.ToString()["System_".Length..], out PrimitiveTypeCode code)
            ? code
            : null;
}
