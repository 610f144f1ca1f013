using System;
using System.Reflection;
using System.Runtime.CompilerServices;

#pragma warning disable CS8500 // A handle on the stack points to a variable of the caller.

namespace Kiln;

[WhenOpen, Replaces(typeof(RuntimeModule))]
public static class RuntimeModuleOverlay
{
    public static string get_ScopeName(RuntimeModule self) => Tables.String(self.m_pData, Tables.ModuleRow, "name"u8);

    public static string GetFullyQualifiedName(RuntimeModule self) => Modules.Of(self.m_pData) switch
    {
        { IsDynamic: true } => "<In Memory Module>",
        { Location: "" } => "<Unknown>",
        { Location: var path } => path,
    };

    public static RuntimeType[] GetDefinedTypes(RuntimeModule self) => DefinedTypes.All(self.m_pData);
}

/// <summary>What tokens mean, and what a module's headers say.</summary>
[WhenOpen, Replaces(typeof(ModuleHandle))]
public static unsafe class ModuleHandleOverlay
{
    public static int GetToken(RuntimeModule module) => Tables.ModuleRow;

    public static int GetMDStreamVersion(RuntimeModule module) => 0x2_0000;

    /// <summary>A dynamic module has none until its global functions are created.</summary>
    public static RuntimeType? GetModuleType(RuntimeModule module) =>
        Modules.Of(module.m_pData) is { IsDynamic: true, HasCreatedGlobals: false } ? null : DefinedTypes.Load(module.m_pData, LoadedAssembly.GlobalType);

    public static void GetPEKind(RuntimeModule module, out PortableExecutableKinds kinds, out ImageFileMachine machine) =>
        (kinds, machine) = Modules.Of(module.m_pData).IsDynamic ? (0, 0) : ImageFacts.Of(module.m_pData).Platform;

    public static void ResolveType(
        QCallModule module, int token, nint* types, int typeCount, nint* methodTypes, int methodTypeCount, ObjectHandleOnStack type) =>
        *(RuntimeType*)type._ptr = ResolveType(module._module, token, new(types, typeCount, methodTypes, methodTypeCount));

    public static RuntimeMethodHandleInternal ResolveMethod(
        QCallModule module, int token, nint* types, int typeCount, nint* methodTypes, int methodTypeCount)
    {
        var context = new GenericContext(types, typeCount, methodTypes, methodTypeCount);
        return new(OrThrow(MethodOfToken(module._module, token, &context)));
    }

    public static void ResolveField(
        QCallModule module, int token, nint* types, int typeCount, nint* methodTypes, int methodTypeCount, ObjectHandleOnStack field)
    {
        var context = new GenericContext(types, typeCount, methodTypes, methodTypeCount);
        *(object*)field._ptr = RuntimeFieldInfoStub.FromPtr(OrThrow(FieldOfToken(module._module, token, &context)));
    }

    internal static RuntimeType ResolveType(nint assembly, int token, GenericContext context) =>
        Descriptor.AsType((Descriptor*)OrThrow(TypeOfToken(assembly, token, &context)));

    private static nint OrThrow(nint handle) => handle != 0 ? handle : throw Vm.Failure();

    [RuntimeImport("kiln_vm_type_of_token", Leaf = true)]
    private static extern nint TypeOfToken(nint assembly, int token, GenericContext* context);

    [RuntimeImport("kiln_vm_method_of_token", Leaf = true)]
    private static extern nint MethodOfToken(nint assembly, int token, GenericContext* context);

    [RuntimeImport("kiln_vm_field_of_token", Leaf = true)]
    private static extern nint FieldOfToken(nint assembly, int token, GenericContext* context);
}

/// <summary>The descriptors that the generic parameters in a token stand for.</summary>
internal readonly unsafe struct GenericContext(nint* types, nint typeCount, nint* methodTypes, nint methodTypeCount)
{
    internal readonly nint* Types = types;
    internal readonly nint TypeCount = typeCount;
    internal readonly nint* MethodTypes = methodTypes;
    internal readonly nint MethodTypeCount = methodTypeCount;
}

[WhenOpen, Replaces(typeof(RuntimeHelpers))]
public static class ModuleInitializers
{
    public static void RunModuleConstructor(QCallModule module) => Modules.Of(module._module).RunInitializer();
}

[WhenOpen, Replaces(typeof(System.Reflection.Metadata.AssemblyExtensions))]
public static unsafe class RawMetadata
{
    public static bool InternalTryGetRawMetadata(QCallAssembly assembly, ref byte* bytes, ref int length)
    {
        var facts = ImageFacts.Of(assembly._assembly);
        length = facts.MetadataLength;
        bytes = length == 0 ? null : facts.Metadata;
        return length != 0;
    }
}
