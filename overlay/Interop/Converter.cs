using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>
/// How a managed value looks to native code. The compiler picks a converter for each parameter, field and element.
/// Native memory may be unaligned. What <c>count</c> means, if anything, is up to the converter.
/// </summary>
internal unsafe interface IConverter<T>
{
    static virtual int Size => sizeof(nint);

    /// <summary>A converter that points to a buffer fills the one that <paramref name="native"/> has, if it has one.</summary>
    static abstract void ToNative(ref T value, byte* native, int count, ref Held held);

    /// <summary>A converter of arrays, builders or class instances fills the one that <paramref name="value"/> has, if it has one.</summary>
    static abstract void ToManaged(ref T value, byte* native, int count);

    /// <summary>Frees what the native value points to. It may still be all zeros.</summary>
    static virtual void Free(byte* native, int count) { }
}

/// <summary>The delegates and handles that must outlive a native call.</summary>
internal struct Held
{
    private object? _latest;
    private StrongBox<Held>? _earlier;

    internal void Add(object item)
    {
        if (_latest is not null)
            _earlier = new StrongBox<Held>(this);
        _latest = item;
    }

    internal readonly void Release()
    {
        for (Held held = this; held._latest is not null; held = held._earlier?.Value ?? default)
        {
            (held._latest as SafeHandle)?.DangerousRelease();
            GC.KeepAlive(held._latest);
        }
    }
}

/// <summary>Two values that the calling convention passes as it would a struct, each in a register of its kind.</summary>
internal readonly record struct Registers<TFirst, TSecond>(TFirst First, TSecond Second);

/// <summary>Nested, it makes a struct of any size that the calling convention passes in memory.</summary>
[StructLayout(LayoutKind.Sequential, Pack = 1)]
internal readonly record struct Bytes<TFirst, TSecond>(TFirst First, TSecond Second);

/// <summary>What the compiler's marshalling stubs call.</summary>
internal static unsafe class Stubs
{
    internal static void ToNative<T, TConverter>(ref T value, byte* native, int count, ref Held held) where TConverter : IConverter<T> =>
        TConverter.ToNative(ref value, native, count, ref held);

    internal static void ToManaged<T, TConverter>(ref T value, byte* native, int count) where TConverter : IConverter<T> =>
        TConverter.ToManaged(ref value, native, count);

    internal static void Free<T, TConverter>(byte* native, int count) where TConverter : IConverter<T> => TConverter.Free(native, count);

    internal static void Release(ref Held held) => held.Release();

    internal static ref byte FirstElement(Array? array) =>
        ref array is null ? ref Unsafe.NullRef<byte>() : ref MemoryMarshal.GetArrayDataReference(array);

    internal static ref char FirstCharacter(string? text) => ref text is null ? ref Unsafe.NullRef<char>() : ref text._firstChar;

    internal static ref byte FirstField(object? instance) =>
        ref instance is null ? ref Unsafe.NullRef<byte>() : ref RuntimeHelpers.GetRawData(instance);

    internal static int Length(Array? array) => array?.Length ?? 0;

    internal static int ElementCount(long count) => checked((int)(uint)count);

    internal static void ClearError() => Marshal.SetLastSystemError(0);

    internal static void SaveError() => Marshal.SetLastPInvokeError(Marshal.GetLastSystemError());

    internal static void CheckResult(int result) => Marshal.ThrowExceptionForHR(result);

    internal static void ThrowDirective(string message) => throw new MarshalDirectiveException(message);

    internal static void ThrowTypeLoad(string message) => throw new TypeLoadException(message);

    internal static void ThrowMissingMethod(string message) => throw new MissingMethodException(message);

    internal static void ThrowArgument(string message) => throw new ArgumentException(message);
}

#pragma warning disable CS0626 // The compiler supplies these bodies.

/// <summary>What the compiler knows about the native form of a type. Those on fields throw if one has no such form.</summary>
internal static unsafe class NativeForms
{
    internal static extern bool HasLayout<T>();

    internal static extern int Size<T>();

    /// <summary>-1 if there is no such field.</summary>
    internal static extern int OffsetOf<T>(string field);

    internal static extern void FieldsToNative<T>(ref T value, byte* native, ref Held held);

    internal static extern void FieldsToManaged<T>(ref T value, byte* native);

    internal static extern void FreeFields<T>(byte* native);

    /// <summary>Runs the parameterless constructor, whatever its access.</summary>
    internal static extern T New<T>();

    /// <summary>The C function that calls the delegate of <see cref="Callbacks.Current"/>.</summary>
    internal static extern nint Entry<TDelegate>();

    /// <summary>The code of a delegate that calls the C function in its <c>_invocationCount</c>.</summary>
    internal static extern nint Invoker<TDelegate>();

    internal static extern ICustomMarshaler? GetInstance<TMarshaler>(string cookie);

    /// <summary>The <see cref="Marshaller{T}"/> for a type that the program or its libraries declare or name, unless it is generic.</summary>
    internal static extern Marshaller? FindMarshaller(Type type);
}
