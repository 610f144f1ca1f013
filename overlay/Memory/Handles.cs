using System.Runtime;
using System.Runtime.InteropServices;

namespace Kiln;

// A handle is the address of its target, so the class library's own code reads it.

[Replaces(typeof(GCHandle))]
public static class Handles
{
    public static nint InternalAlloc(object? value, GCHandleType type) => New((uint)type, value, dependent: null);

    [RuntimeImport("kiln_handle_free", Leaf = true)]
    public static extern void InternalFree(nint handle);

    [RuntimeImport("kiln_handle_set", Leaf = true)]
    public static extern void InternalSet(nint handle, object? value);

    [RuntimeImport("kiln_handle_compare_exchange", Leaf = true)]
    public static extern object? InternalCompareExchange(nint handle, object? value, object? oldValue);

    [RuntimeImport("kiln_handle_new", Leaf = true)]
    internal static extern nint New(uint kind, object? target, object? dependent);
}

[Replaces(typeof(DependentHandle))]
public static unsafe class DependentHandles
{
    public static nint InternalAlloc(object? target, object? dependent) => Handles.New(HandleKind.Dependent, target, dependent);

    public static object? InternalGetDependent(nint handle)
    {
        InternalGetTargetAndDependent(handle, out object? dependent);
        return dependent;
    }

    public static object? InternalGetTargetAndDependent(nint handle, out object? dependent)
    {
        object? target = Intrinsics.AsObject(((HandleTargets*)handle)->Target);
        dependent = target is null ? null : Intrinsics.AsObject(((HandleTargets*)handle)->Dependent);
        return target;
    }

    [RuntimeImport("kiln_handle_set_dependent", Leaf = true)]
    public static extern void InternalSetDependent(nint handle, object? dependent);

    public static void InternalSetTargetToNull(nint handle) => Handles.InternalSet(handle, null);

    public static bool InternalFree(nint handle)
    {
        Handles.InternalFree(handle);
        return true;
    }
}
