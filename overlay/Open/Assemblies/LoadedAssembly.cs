using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>An assembly's objects, and where it came from. Its one module has the same handle.</summary>
internal sealed unsafe class LoadedAssembly
{
    internal const int GlobalType = (int)MetadataTokenType.TypeDef | 1;

    internal LoadedAssembly(nint handle, LoadContext context)
    {
        (Handle, Context, IsCollectible) = (handle, context, context.IsCollectible);
        Identity = Identity.Read(handle, Tables.AssemblyRow);
        // Their constructors only throw.
        Assembly = (RuntimeAssembly)Intrinsics.Allocate(Intrinsics.Constructed<RuntimeAssembly>());
        Module = (RuntimeModule)Intrinsics.Allocate(Intrinsics.Constructed<RuntimeModule>());
        Assembly.m_assembly = Unsafe.AsRef(in Module.m_pData) = handle;
        Unsafe.AsRef(in Module.m_runtimeAssembly) = Assembly;
    }

    internal nint Handle { get; }

    internal Identity Identity { get; }

    internal RuntimeAssembly Assembly { get; }

    internal RuntimeModule Module { get; }

    internal LoadContext Context { get; }

    /// <summary>Empty unless it was loaded from a file.</summary>
    internal string Location { get; init; } = "";

    internal bool IsDynamic { get; init; }

    internal bool HasCreatedGlobals { get; set; }

    internal bool IsCollectible { get; init; }

    /// <summary>Runs the module initializer, if there is one that has not run.</summary>
    internal void RunInitializer()
    {
        if (HasInitializer(Handle))
        {
            Vm.Initialize(Descriptor.Of(Module.RuntimeType));
        }
    }

    [RuntimeImport("kiln_vm_has_module_initializer", Leaf = true)]
    private static extern bool HasInitializer(nint assembly);
}
