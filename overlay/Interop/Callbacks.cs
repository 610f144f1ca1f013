using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

internal readonly unsafe struct FunctionPointer<T> : IConverter<T?>
{
    private static bool IsAnyDelegate => typeof(T) == typeof(Delegate) || typeof(T) == typeof(MulticastDelegate);

    public static void ToNative(ref T? value, byte* native, int count, ref Held held)
    {
        if (value is not null)
            held.Add(value);
        NativePointer.Write(native, value is null ? 0 : Of(Unsafe.As<Delegate>(value)));
    }

    public static void ToManaged(ref T? value, byte* native, int count) => value = NativePointer.Read(native) == null ? default : (T)(object)Calling((nint)NativePointer.Read(native));

    internal static nint Of(Delegate callback) =>
        IsAnyDelegate ? Marshal.GetFunctionPointerForDelegate(callback) : Callbacks.AddressOf(callback, NativeForms.Entry<T>());

    internal static Delegate Calling(nint function)
    {
        if (Callbacks.Behind(function) is Delegate callback)
            return callback;
        if (IsAnyDelegate)
            throw new ArgumentException(SR.Arg_MustBeDelegate);
        var caller = Unsafe.As<MulticastDelegate>(Intrinsics.Allocate(Intrinsics.Constructed<T>()));
        caller._target = caller;
        caller._methodPtr = NativeForms.Invoker<T>();
        caller._invocationCount = function;
        return caller;
    }
}

/// <summary>Lends each delegate that native code may call one of the runtime's stubs, for as long as the delegate lives.</summary>
internal static class Callbacks
{
    private static readonly ConditionalWeakTable<Delegate, StrongBox<nint>> s_addresses = [];
    private static readonly WeakGCHandle<Delegate>[] s_borrowers = new WeakGCHandle<Delegate>[StubCount()];
    private static int s_next;

    /// <summary>The delegate whose stub this thread entered last.</summary>
    internal static Delegate Current()
    {
        if (!s_borrowers[LastEntered()].TryGetTarget(out Delegate? callback))
            Environment.FailFast("A callback was made on a garbage collected delegate.");
        return callback;
    }

    internal static Delegate? Behind(nint function) =>
        StubAt(function) is >= 0 and int stub && s_borrowers[stub].IsAllocated && s_borrowers[stub].TryGetTarget(out Delegate? callback) ? callback : null;

    internal static nint AddressOf(Delegate callback, nint entry)
    {
        if (DelegateOverlay.NativeFunction(Unsafe.As<MulticastDelegate>(callback)) is not 0 and nint function)
            return function;
        lock (s_addresses)
        {
            if (!s_addresses.TryGetValue(callback, out StrongBox<nint>? address))
                s_addresses.Add(callback, address = new StrongBox<nint>(Bind(Lend(callback), entry)));
            return address.Value;
        }
    }

    private static int Lend(Delegate callback)
    {
        // The stubs go round, so that a call through a stale pointer is noticed for as long as possible.
        for (int tried = 0; tried < 2 * s_borrowers.Length; tried++)
        {
            if (tried == s_borrowers.Length)
                GC.Collect();
            s_next = (s_next + 1) % s_borrowers.Length;
            ref WeakGCHandle<Delegate> borrower = ref s_borrowers[s_next];
            if (!borrower.IsAllocated)
                borrower = new WeakGCHandle<Delegate>(callback, trackResurrection: true);
            else if (!borrower.TryGetTarget(out _))
                borrower.SetTarget(callback);
            else
                continue;
            return s_next;
        }
        Helpers.Refuse($"more than {s_borrowers.Length} delegates that native code can call at once");
        return 0;
    }

    [RuntimeImport("kiln_callback_stub_count", Leaf = true)]
    private static extern int StubCount();

    [RuntimeImport("kiln_callback_stub_at", Leaf = true)]
    private static extern int StubAt(nint address);

    [RuntimeImport("kiln_callback_bind", Leaf = true)]
    private static extern nint Bind(int stub, nint entry);

    [RuntimeImport("kiln_callback_last_entered", Leaf = true)]
    private static extern int LastEntered();
}
