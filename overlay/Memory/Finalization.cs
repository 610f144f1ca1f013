using System;
using System.Runtime.CompilerServices;

namespace Kiln;

[Replaces(typeof(GC))]
public static unsafe class Finalization
{
    [RuntimeImport("kiln_gc_wait_for_finalizers")]
    public static extern void _WaitForPendingFinalizers();

    [RuntimeImport("kiln_gc_suppress_finalize", Leaf = true)]
    public static extern void SuppressFinalizeInternal(object value);

    public static void ReRegisterForFinalize(ObjectHandleOnStack value) => Reregister(Unsafe.AsRef<object>(value._ptr));

    /// <summary>Gives the runtime the function that its finalizer thread calls, should one ever be needed.</summary>
    internal static void Install() => SetFinalize(&Run);

    private static void Run(object value) => Intrinsics.CallFinalizer(value);

    [RuntimeImport("kiln_gc_set_finalize", Leaf = true)]
    private static extern void SetFinalize(delegate*<object, void> finalize);

    [RuntimeImport("kiln_gc_reregister_for_finalize", Leaf = true)]
    private static extern void Reregister(object value);
}
