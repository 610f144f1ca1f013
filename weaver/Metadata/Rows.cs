using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using Microsoft.CodeAnalysis;

namespace Kiln.Weaver;

/// <summary>Finds rows of the assembly's metadata, and appends to its copy those that are missing.</summary>
internal sealed class Rows
{
    private readonly MetadataReader metadata;
    private readonly MetadataBuilder copy;
    private readonly IAssemblySymbol own;

    /// <summary>Rows by their table and content. Heap handles are those of the copy, which stores each value once.</summary>
    private readonly Dictionary<(TableIndex Table, EntityHandle Parent, Handle Name, Handle Detail), EntityHandle> known = [];

    internal Rows(MetadataReader metadata, MetadataBuilder copy, IAssemblySymbol own)
    {
        (this.metadata, this.copy, this.own) = (metadata, copy, own);
        StringHandle Text(StringHandle text) => copy.GetOrAddString(metadata.GetString(text));
        BlobHandle Bytes(BlobHandle bytes) => copy.GetOrAddBlob(metadata.GetBlobBytes(bytes));
        foreach (AssemblyReferenceHandle handle in metadata.AssemblyReferences)
        {
            known[(TableIndex.AssemblyRef, default, Text(metadata.GetAssemblyReference(handle).Name), default)] = handle;
        }
        foreach (TypeReferenceHandle handle in metadata.TypeReferences)
        {
            TypeReference type = metadata.GetTypeReference(handle);
            known[(TableIndex.TypeRef, type.ResolutionScope, Text(type.Name), Text(type.Namespace))] = handle;
        }
        foreach (TypeDefinitionHandle handle in metadata.TypeDefinitions)
        {
            TypeDefinition type = metadata.GetTypeDefinition(handle);
            known[(
                TableIndex.TypeDef, type.IsNested
                    ? type.GetDeclaringType()
                    : default(EntityHandle), Text(type.Name), Text(type.Namespace))] =
                handle;
        }
        foreach (MemberReferenceHandle handle in metadata.MemberReferences)
        {
            MemberReference member = metadata.GetMemberReference(handle);
            known[(TableIndex.MemberRef, member.Parent, Text(member.Name), Bytes(member.Signature))] = handle;
        }
        for (int row = 1; row <= metadata.GetTableRowCount(TableIndex.TypeSpec); row++)
        {
            TypeSpecificationHandle handle = MetadataTokens.TypeSpecificationHandle(row);
            known[(TableIndex.TypeSpec, default, default, Bytes(metadata.GetTypeSpecification(handle).Signature))] = handle;
        }
    }

    internal MetadataReader Metadata => metadata;

    /// <summary>The definition of the type, or a reference to it, without type arguments.</summary>
    internal EntityHandle Type(INamedTypeSymbol type)
    {
        StringHandle name = copy.GetOrAddString(type.MetadataName);
        StringHandle space = copy.GetOrAddString(type.ContainingType is null ? NameOf(type.ContainingNamespace) : "");
        EntityHandle outer = type.ContainingType is null ? default : Type(type.ContainingType);
        if (SymbolEqualityComparer.Default.Equals(type.ContainingAssembly, own))
        {
            return Find(
                (TableIndex.TypeDef, outer, name, space), () =>
                    throw new NotSupportedException($"the type {type} has no name in IL; declare a type in its place"));
        }
        EntityHandle scope = type.ContainingType is null ? Assembly(type.ContainingAssembly.Identity) : outer;
        return Find((TableIndex.TypeRef, scope, name, space), () => copy.AddTypeReference(scope, space, name));
    }

    internal EntityHandle TypeSpecification(byte[] signature) =>
        Find(TableIndex.TypeSpec, default, signature, blob => copy.AddTypeSpecification(blob));

    internal EntityHandle MethodSpecification(EntityHandle method, byte[] arguments) =>
        Find(TableIndex.MethodSpec, method, arguments, blob => copy.AddMethodSpecification(method, blob));

    internal EntityHandle Signature(byte[] signature) =>
        Find(TableIndex.StandAloneSig, default, signature, blob => copy.AddStandaloneSignature(blob));

    internal EntityHandle Member(EntityHandle owner, string name, byte[] signature)
    {
        (StringHandle text, BlobHandle blob) = (copy.GetOrAddString(name), copy.GetOrAddBlob(signature));
        return Find((TableIndex.MemberRef, owner, text, blob), () => copy.AddMemberReference(owner, text, blob));
    }

    internal StandaloneSignatureHandle Locals(int count, byte[] types)
    {
        var signature = new BlobBuilder();
        new BlobEncoder(signature).LocalVariableSignature(count);
        return (StandaloneSignatureHandle)Signature([.. signature.ToArray(), .. types]);
    }

    internal UserStringHandle Text(string text) => copy.GetOrAddUserString(text);

    /// <summary>The method that Roslyn made of the local function with this tag.</summary>
    internal MethodDefinitionHandle Tagged(int tag)
    {
        bool IsTag(EntityHandle constructor) => constructor.Kind == HandleKind.MethodDefinition && metadata.StringComparer.Equals(
            metadata.GetTypeDefinition(metadata.GetMethodDefinition((MethodDefinitionHandle)constructor).GetDeclaringType()).Name,
            Markers.TagAttribute);
        const int Prolog = 2;
        return (MethodDefinitionHandle)metadata.CustomAttributes.Select(metadata.GetCustomAttribute)
            .First(
                attribute =>
                    IsTag(attribute.Constructor)
                        && BitConverter.ToInt32(metadata.GetBlobBytes(attribute.Value), Prolog) == tag).Parent;
    }

    private static string NameOf(INamespaceSymbol space) => space.IsGlobalNamespace ? ""
        : space.ContainingNamespace.IsGlobalNamespace
            ? space.MetadataName
            : $"{NameOf(space.ContainingNamespace)}.{space.MetadataName}";

    private EntityHandle Assembly(AssemblyIdentity identity)
    {
        StringHandle name = copy.GetOrAddString(identity.Name);
        return Find((TableIndex.AssemblyRef, default, name, default), () => copy.AddAssemblyReference(
            name, identity.Version, copy.GetOrAddString(identity.CultureName), copy.GetOrAddBlob(identity.PublicKeyToken),
            identity.IsRetargetable
                ? AssemblyFlags.Retargetable
                : 0, default));
    }

    private EntityHandle Find(TableIndex table, EntityHandle parent, byte[] signature, Func<BlobHandle, EntityHandle> add)
    {
        BlobHandle blob = copy.GetOrAddBlob(signature);
        return Find((table, parent, default, blob), () => add(blob));
    }

    private EntityHandle Find((TableIndex, EntityHandle, Handle, Handle) key, Func<EntityHandle> add) =>
        known.TryGetValue(key, out EntityHandle row) ? row : known[key] = add();
}
