using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>A struct, or a class with a layout as a field of one.</summary>
internal readonly unsafe struct Structure<T> : IConverter<T>
{
    public static int Size => NativeForms.Size<T>();

    public static void ToNative(ref T value, byte* native, int count, ref Held held)
    {
        if (!typeof(T).IsValueType && value is null)
            NativeMemory.Clear(native, (nuint)Size);
        else
            NativeForms.FieldsToNative(ref value, native, ref held);
    }

    public static void ToManaged(ref T value, byte* native, int count)
    {
        if (!typeof(T).IsValueType)
            value = (T)Intrinsics.Allocate(Intrinsics.Constructed<T>());
        NativeForms.FieldsToManaged(ref value, native);
    }

    public static void Free(byte* native, int count) => NativeForms.FreeFields<T>(native);
}

/// <summary>An instance of a class with a layout, or a struct that is marshalled as <c>LPStruct</c>.</summary>
internal readonly unsafe struct StructurePointer<T> : IConverter<T?>
{
    public static void ToNative(ref T? value, byte* native, int count, ref Held held)
    {
        if (value is not null)
            NativeForms.FieldsToNative(ref value, NativePointer.Buffer(native, 1, NativeForms.Size<T>()), ref held);
    }

    public static void ToManaged(ref T? value, byte* native, int count)
    {
        if (NativePointer.Read(native) == null)
            return;
        if (value is null)
            Structure<T?>.ToManaged(ref value, NativePointer.Read(native), count);
        else
            NativeForms.FieldsToManaged(ref value, NativePointer.Read(native));
    }

    public static void Free(byte* native, int count)
    {
        if (NativePointer.Read(native) != null)
            NativeForms.FreeFields<T>(NativePointer.Read(native));
        NativePointer.Free(native);
    }
}

/// <summary><c>count</c> values in a row, starting with the one given: an inline array, or the elements of an array.</summary>
internal readonly unsafe struct Repeated<T, TConverter> : IConverter<T> where TConverter : IConverter<T>
{
    public static void ToNative(ref T value, byte* native, int count, ref Held held)
    {
        for (nint i = 0; i < count; i++)
            TConverter.ToNative(ref Unsafe.Add(ref value, i), native + i * TConverter.Size, 0, ref held);
    }

    public static void ToManaged(ref T value, byte* native, int count)
    {
        for (nint i = 0; i < count; i++)
            TConverter.ToManaged(ref Unsafe.Add(ref value, i), native + i * TConverter.Size, 0);
    }

    public static void Free(byte* native, int count)
    {
        for (nint i = 0; i < count; i++)
            TConverter.Free(native + i * TConverter.Size, 0);
    }
}

/// <summary>A pointer to <c>count</c> elements.</summary>
internal readonly unsafe struct ArrayPointer<T, TConverter> : IConverter<T[]?> where TConverter : IConverter<T>
{
    public static void ToNative(ref T[]? value, byte* native, int count, ref Held held)
    {
        if (value is null)
            return;
        byte* elements = NativePointer.Buffer(native, (nuint)value.Length, TConverter.Size);
        Repeated<T, TConverter>.ToNative(ref MemoryMarshal.GetArrayDataReference(value), elements, value.Length, ref held);
    }

    public static void ToManaged(ref T[]? value, byte* native, int count)
    {
        if (NativePointer.Read(native) == null)
            return;
        value ??= new T[count];
        Repeated<T, TConverter>.ToManaged(ref MemoryMarshal.GetArrayDataReference(value), NativePointer.Read(native), value.Length);
    }

    public static void Free(byte* native, int count)
    {
        if (NativePointer.Read(native) != null)
            Repeated<T, TConverter>.Free(NativePointer.Read(native), count);
        NativePointer.Free(native);
    }
}

/// <summary>A field that is marshalled as <c>ByValArray</c>.</summary>
internal readonly unsafe struct InlineElements<T, TConverter> : IConverter<T[]?> where TConverter : IConverter<T>
{
    public static void ToNative(ref T[]? value, byte* native, int count, ref Held held)
    {
        if (value is null)
            NativeMemory.Clear(native, (nuint)count * (nuint)TConverter.Size);
        else if (value.Length < count)
            throw new ArgumentException("Type could not be marshaled because the length of an embedded array instance does not match the declared length in the layout.");
        else
            Repeated<T, TConverter>.ToNative(ref MemoryMarshal.GetArrayDataReference(value), native, count, ref held);
    }

    public static void ToManaged(ref T[]? value, byte* native, int count)
    {
        value = new T[count];
        Repeated<T, TConverter>.ToManaged(ref MemoryMarshal.GetArrayDataReference(value), native, count);
    }

    public static void Free(byte* native, int count) => Repeated<T, TConverter>.Free(native, count);
}
