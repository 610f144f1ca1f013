using System;
using System.Configuration.Assemblies;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Kiln;

[WhenOpen, Replaces(typeof(RuntimeAssemblyBuilder))]
public static unsafe class AssemblyBuilders
{
    public static RuntimeAssembly CreateDynamicAssembly(AssemblyLoadContext context, AssemblyName name, AssemblyBuilderAccess access)
    {
        if (string.IsNullOrEmpty(name.Name))
        {
            throw new ArgumentException("AssemblyName.Name cannot be null or an empty string.");
        }
        var tables = new GrowingTables(GrowingTables.New());
        tables.Add(TableId.Module, 0, tables.Text("RefEmit_InMemoryManifestModule"), tables.Guid(Guid.NewGuid()), 0, 0);
        tables.Add(TableId.TypeDef, 0, tables.Text("<Module>"), 0, 0, GrowingTables.Run, GrowingTables.Run);

        NativeAssemblyNameParts version = default;
        version.SetVersion(name.Version, defaultValue: 0);
        byte[] key = name.GetPublicKey() ?? [];
#pragma warning disable SYSLIB0037 // The manifest records it all the same.
        AssemblyHashAlgorithm algorithm = name.HashAlgorithm == AssemblyHashAlgorithm.None ? AssemblyHashAlgorithm.SHA1 : name.HashAlgorithm;
#pragma warning restore SYSLIB0037
        AssemblyNameFlags flags = name.RawFlags | (key.Length > 0 ? AssemblyNameFlags.PublicKey : 0);
        tables.Add(TableId.Assembly, (int)algorithm, version._major, version._minor, version._build, version._revision, (int)flags,
            tables.Blob(key), tables.Text(name.Name), tables.Text(name.CultureName));
        return Modules.AddDynamic((nint)Vm.OrThrow(Define(tables.Handle)), context, access == AssemblyBuilderAccess.RunAndCollect);
    }

    [RuntimeImport("kiln_vm_define_assembly", Leaf = true)]
    private static extern void* Define(nint tables);
}

/// <summary>The references that a dynamic module's code makes.</summary>
[WhenOpen, Replaces(typeof(RuntimeModuleBuilder))]
public static unsafe class ModuleBuilders
{
    public static int GetTypeRef(QCallModule module, string fullName, QCallModule target, int enclosing)
    {
        string name = TypeName.Unescape(fullName);
        fixed (char* text = name)
        {
            return OrThrow(ReferToType(module._module, target._module, enclosing, text, name.Length));
        }
    }

    public static int GetMemberRef(QCallModule module, QCallModule source, int parent, int token) =>
        OrThrow(ReferToMember(module._module, parent, source._module, token));

    public static int GetMemberRefOfMethodInfo(QCallModule module, int parent, RuntimeMethodHandleInternal method)
    {
        nint source = Modules.HandleOf(Descriptor.Of(RuntimeMethodHandle.GetDeclaringType(method)));
        return OrThrow(ReferToMember(module._module, parent, source, RuntimeMethodHandle.GetMethodDef(method)));
    }

    public static int GetMemberRefOfFieldInfo(QCallModule module, int parent, QCallTypeHandle owner, int token) =>
        OrThrow(ReferToMember(module._module, parent, Modules.HandleOf((Descriptor*)owner._handle), token));

    public static int GetMemberRefFromSignature(QCallModule module, int parent, string name, byte[] signature, int length)
    {
        var tables = GrowingTables.Of(module);
        return tables.Add(TableId.MemberRef, parent, tables.Text(name), tables.Blob(signature, length));
    }

    public static int GetArrayMethodToken(QCallModule module, int array, string name, byte[] signature, int length) =>
        GetMemberRefFromSignature(module, array, name, signature, length);

    public static int GetTokenFromTypeSpec(QCallModule module, byte[] signature, int length)
    {
        var tables = GrowingTables.Of(module);
        return tables.Add(TableId.TypeSpec, tables.Blob(signature, length));
    }

    public static int GetStringConstant(QCallModule module, string text, int length) =>
        (int)MetadataTokenType.String | GrowingTables.Of(module).Blob(MemoryMarshal.AsBytes(text.AsSpan(0, length)));

    public static void SetFieldRVAContent(QCallModule module, int field, byte[]? data, int length)
    {
        var tables = GrowingTables.Of(module);
        tables.Add(TableId.FieldRva, tables.Data(data ?? new byte[length]), field);
        GrowingTables.ChangeFlags(module, field, (int)FieldAttributes.HasFieldRVA);
    }

    private static int OrThrow(int token) => token != 0 ? token : throw Vm.Failure();

    [RuntimeImport("kiln_vm_refer_to_type", Leaf = true)]
    private static extern int ReferToType(nint assembly, nint target, int enclosing, char* name, nint length);

    [RuntimeImport("kiln_vm_refer_to_member", Leaf = true)]
    private static extern int ReferToMember(nint assembly, int parent, nint source, int token);
}
