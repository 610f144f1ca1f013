using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

public static unsafe partial class Helpers
{
    /// <summary>
    /// What the compiler calls for an <c>Array.Copy</c> that cannot box, so that the program needs no code for boxed
    /// elements. One instantiation, over <see cref="object"/>, serves all reference types.
    /// </summary>
    public static void CopyVector<T>(T[]? source, int sourceIndex, T[]? destination, int destinationIndex, int length) where T : notnull
    {
        if (source is not null && destination is not null && (sourceIndex | destinationIndex | length) >= 0
            && (uint)(sourceIndex + length) <= (uint)source.Length && (uint)(destinationIndex + length) <= (uint)destination.Length
            && (typeof(T).IsValueType || Intrinsics.DescriptorOf(source) == Intrinsics.DescriptorOf(destination)))
        {
            ref T from = ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(source), (uint)sourceIndex);
            Buffer.Memmove(ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(destination), (uint)destinationIndex), ref from, (uint)length);
        }
        else
        {
            Array.CopyImpl(source!, sourceIndex, destination!, destinationIndex, length, reliable: false);
        }
    }
}

/// <summary>Converting, clearing and storing elements keep their IL, which needs only <see cref="MethodTableOverlay"/>.</summary>
[Replaces(typeof(Array))]
public static unsafe class ArrayElements
{
    public static void Copy(Array? source, Array? destination, int length) =>
        Copy(source, source?.GetLowerBound(0) ?? 0, destination, destination?.GetLowerBound(0) ?? 0, length);

    public static void Copy(Array? source, int sourceIndex, Array? destination, int destinationIndex, int length)
    {
        Intrinsics.ConstructArrayElements();
        Array.CopyImpl(source!, sourceIndex, destination!, destinationIndex, length, reliable: false);
    }

    public static object? InternalGetValue(Array self, nint index)
    {
        Descriptor* type = Intrinsics.DescriptorOf(self);
        ref byte element = ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(self), index * type->ComponentSize);
        if (type->Element->IsReference)
        {
            return Unsafe.As<byte, object?>(ref element);
        }
        Intrinsics.ConstructArrayElements();
        return type->Element->Has(TypeFlags.ValueType) ? Boxes.Box(type->Element, ref element) : throw new NotSupportedException(SR.Arg_TypeNotSupported);
    }

    public static CorElementType GetCorElementTypeOfElementType(Array self) => Intrinsics.DescriptorOf(self)->Element->UnderlyingKind;
}

[Replaces(typeof(MemoryMarshal))]
public static unsafe class ArrayDataOverlay
{
    public static ref byte GetArrayDataReference(Array array) =>
        ref Unsafe.Add(ref Unsafe.As<RawArrayData>(array).Data, Intrinsics.DescriptorOf(array)->BoundsSize);
}
