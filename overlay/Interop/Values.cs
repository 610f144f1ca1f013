using System;
using System.Runtime.CompilerServices;
using System.StubHelpers;

namespace Kiln;

internal readonly unsafe struct Blittable<T> : IConverter<T>
{
    public static int Size => Unsafe.SizeOf<T>();

    public static void ToNative(ref T value, byte* native, int count, ref Held held) => Unsafe.WriteUnaligned(native, value);

    public static void ToManaged(ref T value, byte* native, int count) => value = Unsafe.ReadUnaligned<T>(native);
}

internal readonly unsafe struct FourByteBool : IConverter<bool>
{
    public static int Size => sizeof(int);

    public static void ToNative(ref bool value, byte* native, int count, ref Held held) => Unsafe.WriteUnaligned(native, IsSet(value) ? 1 : 0);

    public static void ToManaged(ref bool value, byte* native, int count) => value = Unsafe.ReadUnaligned<int>(native) != 0;

    internal static bool IsSet(bool value) => Unsafe.BitCast<bool, byte>(value) != 0;
}

internal readonly unsafe struct OneByteBool : IConverter<bool>
{
    public static int Size => 1;

    public static void ToNative(ref bool value, byte* native, int count, ref Held held) => *native = FourByteBool.IsSet(value) ? (byte)1 : (byte)0;

    public static void ToManaged(ref bool value, byte* native, int count) => value = *native != 0;
}

internal readonly unsafe struct NarrowCharacter : IConverter<char>
{
    public static int Size => 1;

    public static void ToNative(ref char value, byte* native, int count, ref Held held) =>
        *native = AnsiCharMarshaler.ConvertToNative(value, fBestFit: true, fThrowOnUnmappableChar: false);

    public static void ToManaged(ref char value, byte* native, int count) => value = AnsiCharMarshaler.ConvertToManaged(*native);
}

internal readonly unsafe struct OleDate : IConverter<DateTime>
{
    public static void ToNative(ref DateTime value, byte* native, int count, ref Held held) => Unsafe.WriteUnaligned(native, value.ToOADate());

    public static void ToManaged(ref DateTime value, byte* native, int count) => value = DateTime.FromOADate(Unsafe.ReadUnaligned<double>(native));
}

internal readonly unsafe struct OleCurrency : IConverter<decimal>
{
    public static void ToNative(ref decimal value, byte* native, int count, ref Held held) => Unsafe.WriteUnaligned(native, decimal.ToOACurrency(value));

    public static void ToManaged(ref decimal value, byte* native, int count) => value = decimal.FromOACurrency(Unsafe.ReadUnaligned<long>(native));
}

/// <summary>A native pointer, wherever it lies.</summary>
internal static unsafe class NativePointer
{
    internal static byte* Read(byte* native) => (byte*)Unsafe.ReadUnaligned<nint>(native);

    internal static void Write(byte* native, nint address) => Unsafe.WriteUnaligned(native, address);

    /// <summary>The buffer that it points to, which is a new one of zeros if it was null.</summary>
    internal static byte* Buffer(byte* native, nuint count, int size)
    {
        if (Read(native) == null)
            Write(native, (nint)System.Runtime.InteropServices.NativeMemory.AllocZeroed(count, (nuint)size));
        return Read(native);
    }

    internal static void Free(byte* native) => System.Runtime.InteropServices.NativeMemory.Free(Read(native));
}
