using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Threading;

namespace Kiln;

/// <summary>The assemblies that have objects. One that the executable carries gets them when it is first asked for.</summary>
internal static unsafe class Modules
{
    private static readonly Dictionary<nint, LoadedAssembly> ByHandle = [];
    private static readonly List<LoadedAssembly> InOrder = [];

    /// <summary>Recent answers, which are read without the lock.</summary>
    private static readonly LoadedAssembly?[] Recent = new LoadedAssembly?[61];
    private static bool s_hasListedProgram;

    static Modules() => SetBinder(&LoadingByName.BindReference);

    internal static bool AnyIsCollectible { get; private set; }

    internal static LoadedAssembly Entry => Of(EntryHandle());

    internal static LoadedAssembly Of(Descriptor* type) => Of(HandleOf(type));

    internal static LoadedAssembly Of(RuntimeAssembly assembly) => Of(assembly.m_assembly);

    internal static RuntimeAssembly AssemblyOf(nint handle) => Of(handle).Assembly;

    internal static RuntimeModule ModuleOf(nint handle) => Of(handle).Module;

    internal static LoadedAssembly Of(nint handle)
    {
        ref LoadedAssembly? recent = ref Recent[(nuint)handle % (nuint)Recent.Length];
        if (Volatile.Read(ref recent) is not { } found || found.Handle != handle)
        {
            lock (ByHandle)
            {
                found = ByHandle.GetValueOrDefault(handle) ?? Add(new(handle, LoadContext.Default));
            }
            Volatile.Write(ref recent, found);
        }
        return found;
    }

    /// <summary>As <see cref="Of(nint)"/>, for one that the program asked to load.</summary>
    internal static LoadedAssembly Load(nint handle)
    {
        if (AssemblyLoadContext.AssemblyLoad is null)
        {
            return Of(handle);
        }
        LoadedAssembly? loaded;
        lock (ByHandle)
        {
            ListProgram();
            if (ByHandle.TryGetValue(handle, out loaded))
            {
                return loaded;
            }
            loaded = Of(handle);
        }
        return Announce(loaded);
    }

    internal static RuntimeAssembly AddDynamic(nint handle, AssemblyLoadContext? context, bool isCollectible)
    {
        LoadContext home = LoadContext.Of(context) ?? LoadContext.Default;
        return Announce(Add(new(handle, home) { IsDynamic = true, IsCollectible = isCollectible || home.IsCollectible })).Assembly;
    }

    internal static LoadedAssembly Add(LoadedAssembly assembly)
    {
        lock (ByHandle)
        {
            ByHandle.Add(assembly.Handle, assembly);
            InOrder.Add(assembly);
            AnyIsCollectible |= assembly.IsCollectible;
            return assembly;
        }
    }

    internal static LoadedAssembly Announce(LoadedAssembly assembly)
    {
        AssemblyLoadContext.OnAssemblyLoad(assembly.Assembly);
        return assembly;
    }

    internal static Assembly[] All()
    {
        lock (ByHandle)
        {
            ListProgram();
            List<Assembly> all = [Of(Intrinsics.DescriptorOf<object>()).Assembly, Entry.Assembly];
            foreach (LoadedAssembly loaded in InOrder)
            {
                if (loaded.Assembly != all[0] && loaded.Assembly != all[1] && !loaded.Context.IsUnloaded)
                {
                    all.Add(loaded.Assembly);
                }
            }
            return [.. all];
        }
    }

    /// <summary>Whether a type, or one that it is made of, belongs to an assembly that can be unloaded.</summary>
    internal static bool IsCollectible(Descriptor* type)
    {
        if (!AnyIsCollectible)
        {
            return false;
        }
        type = Descriptor.Root(type);
        for (Descriptor** argument = type->Arguments; argument != null && *argument != null; argument++)
        {
            if (IsCollectible(*argument))
            {
                return true;
            }
        }
        return Of(type).IsCollectible;
    }

    /// <summary>Nothing says when compiled code first uses an assembly, so all that the program's own code names count as loaded.</summary>
    private static void ListProgram()
    {
        if (s_hasListedProgram)
        {
            return;
        }
        List<nint> handles = [EntryHandle()];
        for (int i = 0; i < handles.Count; i++)
        {
            nint handle = Of(handles[i]).Handle;
            foreach (int row in IsFramework(handle) ? [] : Tables.Children(handle, MetadataTokenType.AssemblyRef))
            {
                if (Images.Carried(Tables.String(handle, row, "name"u8)) is not 0 and nint found && !handles.Contains(found))
                {
                    handles.Add(found);
                }
            }
        }
        s_hasListedProgram = true;
    }

    /// <summary>That of its elements for an array or a pointer.</summary>
    [RuntimeImport("kiln_vm_assembly_of", Leaf = true)]
    internal static extern nint HandleOf(Descriptor* type);

    [RuntimeImport("kiln_vm_set_binder", Leaf = true)]
    private static extern void SetBinder(delegate*<nint, int, nint> bind);

    [RuntimeImport("kiln_vm_entry_assembly", Leaf = true)]
    private static extern nint EntryHandle();

    [RuntimeImport("kiln_vm_is_framework", Leaf = true)]
    private static extern bool IsFramework(nint assembly);
}

[WhenOpen, Replaces(typeof(RuntimeTypeHandle))]
public static unsafe class TypeOrigins
{
    public static RuntimeAssembly GetAssembly(RuntimeType type) => Modules.Of(Descriptor.Of(type)).Assembly;

    public static RuntimeModule GetModule(RuntimeType type) => Modules.Of(Descriptor.Of(type)).Module;

    public static Interop.BOOL IsCollectible(QCallTypeHandle type) =>
        Modules.IsCollectible((Descriptor*)type._handle) ? Interop.BOOL.TRUE : Interop.BOOL.FALSE;

    /// <summary>No type is ever freed.</summary>
    public static void RegisterCollectibleTypeDependency(RuntimeType type, RuntimeAssembly? assembly) { }
}

[WhenOpen, Replaces(typeof(RuntimeMethodHandle))]
public static class MethodOrigins
{
    public static Interop.BOOL GetIsCollectible(RuntimeMethodHandleInternal method) =>
        Modules.AnyIsCollectible && (RuntimeMethodHandle.GetDeclaringType(method).IsCollectible
            || Array.Exists(RuntimeMethodHandle.GetMethodInstantiationInternal(method) ?? [], static type => type.IsCollectible))
        ? Interop.BOOL.TRUE : Interop.BOOL.FALSE;
}
