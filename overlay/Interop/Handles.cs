using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>What <see cref="SafeHandle"/> and <see cref="CriticalHandle"/> have in common.</summary>
internal static class Handle
{
    internal static ref nint Of(object handle) => ref handle is SafeHandle safe ? ref safe.handle : ref Unsafe.As<CriticalHandle>(handle).handle;
}

/// <summary>A handle that native code borrows. It stays open until the call returns.</summary>
internal readonly unsafe struct LentHandle<T> : IConverter<T?> where T : class
{
    public static void ToNative(ref T? value, byte* native, int count, ref Held held)
    {
        T handle = value ?? throw new ArgumentNullException("pHandle", "SafeHandle cannot be null.");
        bool added = false;
        (handle as SafeHandle)?.DangerousAddRef(ref added);
        held.Add(handle);
        NativePointer.Write(native, Handle.Of(handle));
    }

    public static void ToManaged(ref T? value, byte* native, int count)
    {
        if (value is not null && Handle.Of(value) == (nint)NativePointer.Read(native))
            return;
        value = NativeForms.New<T>();
        Handle.Of(value) = (nint)NativePointer.Read(native);
    }
}

/// <summary>A handle that native code gives. Its object exists before the call, so that the handle cannot leak.</summary>
internal readonly unsafe struct ReceivedHandle<T> : IConverter<T> where T : class
{
    public static void ToNative(ref T value, byte* native, int count, ref Held held) => NativePointer.Write(native, Handle.Of(value = NativeForms.New<T>()));

    public static void ToManaged(ref T value, byte* native, int count) => Handle.Of(value) = (nint)NativePointer.Read(native);
}

internal readonly unsafe struct HandleField<T> : IConverter<T?> where T : class
{
    public static void ToNative(ref T? value, byte* native, int count, ref Held held) => LentHandle<T>.ToNative(ref value, native, count, ref held);

    public static void ToManaged(ref T? value, byte* native, int count)
    {
        if (value is null)
            throw new NotSupportedException(SR.Interop_Marshal_CannotCreateSafeHandleField);
        if (Handle.Of(value) != (nint)NativePointer.Read(native))
            throw new NotSupportedException(SR.Interop_Marshal_SafeHandle_InvalidOperation);
    }
}

internal readonly unsafe struct WrappedHandle : IConverter<HandleRef>
{
    public static void ToNative(ref HandleRef value, byte* native, int count, ref Held held)
    {
        // In a box, a wrapper that is a safe handle is kept alive without being released.
        held.Add(value.Wrapper is SafeHandle or null ? value : value.Wrapper);
        NativePointer.Write(native, value.Handle);
    }

    public static void ToManaged(ref HandleRef value, byte* native, int count) => value = new HandleRef(value.Wrapper, (nint)NativePointer.Read(native));
}

/// <summary>Converts through an <see cref="ICustomMarshaler"/>. <c>count</c> is the number that <see cref="CustomMarshalers.Find"/> gave.</summary>
internal readonly unsafe struct Custom<T> : IConverter<T?> where T : class
{
    public static void ToNative(ref T? value, byte* native, int count, ref Held held) =>
        NativePointer.Write(native, value is null ? 0 : CustomMarshalers.At(count).MarshalManagedToNative(value));

    public static void ToManaged(ref T? value, byte* native, int count) =>
        value = NativePointer.Read(native) == null ? null : (T)CustomMarshalers.At(count).MarshalNativeToManaged((nint)NativePointer.Read(native));

    public static void Free(byte* native, int count)
    {
        if (NativePointer.Read(native) != null)
            CustomMarshalers.At(count).CleanUpNativeData((nint)NativePointer.Read(native));
    }
}

/// <summary>One instance for each type and cookie.</summary>
internal static class CustomMarshalers
{
    private static readonly List<(Type Type, string Cookie, ICustomMarshaler Instance)> s_known = [];

    internal static int Find<TMarshaler>(string cookie)
    {
        lock (s_known)
        {
            for (int i = 0; i < s_known.Count; i++)
            {
                if (s_known[i].Type == typeof(TMarshaler) && s_known[i].Cookie == cookie)
                    return i;
            }
            ICustomMarshaler instance = NativeForms.GetInstance<TMarshaler>(cookie)
                ?? throw new ApplicationException($"A call to GetInstance() for custom marshaler '{typeof(TMarshaler)}' returned null, which is not allowed.");
            s_known.Add((typeof(TMarshaler), cookie, instance));
            return s_known.Count - 1;
        }
    }

    internal static ICustomMarshaler At(int index)
    {
        lock (s_known)
            return s_known[index].Instance;
    }
}
