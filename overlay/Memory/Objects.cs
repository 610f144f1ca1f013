using System;
using System.Runtime.CompilerServices;

namespace Kiln;

[Replaces(typeof(RuntimeHelpers))]
public static class IdentityHashCodes
{
    public static int GetHashCode(object? value) => value is null ? 0 : HashCode(value);

    public static int TryGetHashCode(object? value) => value is null ? 0 : ExistingHashCode(value);

    [RuntimeImport("kiln_gc_hash_code", Leaf = true)]
    private static extern int HashCode(object value);

    [RuntimeImport("kiln_gc_existing_hash_code", Leaf = true)]
    private static extern int ExistingHashCode(object value);
}

[Replaces(typeof(object))]
public static unsafe class Cloning
{
    public static object MemberwiseClone(object self)
    {
        Descriptor* type = Intrinsics.DescriptorOf(self);
        nuint length = type->ComponentSize == 0 ? 0 : Unsafe.As<RawArrayData>(self).Length;
        object? clone = type->ComponentSize == 0 ? Intrinsics.Allocate(type) : Intrinsics.AllocateArray(type, length);
        if (clone is null)
        {
            Helpers.ThrowOutOfMemory();
        }

        nuint bytes = type->BaseSize - ObjectLayout.HeaderSize + length * type->ComponentSize;
        if (type->Has(TypeFlags.ContainsReferences))
        {
            Buffer.BulkMoveWithWriteBarrier(ref clone.GetRawData(), ref self.GetRawData(), bytes);
        }
        else
        {
            SpanHelpers.Memmove(ref clone.GetRawData(), ref self.GetRawData(), bytes);
        }
        return clone;
    }
}

[Replaces(typeof(GC))]
public static unsafe class ArrayAllocation
{
    /// <summary>Smaller arrays come from memory that is already zero.</summary>
    private const int SmallestUninitialized = 32 << 10;

    public static T[] AllocateArray<T>(int length, bool pinned) => PinIf(pinned, new T[length]);

    public static T[] AllocateUninitializedArray<T>(int length, bool pinned)
    {
        if (RuntimeHelpers.IsReferenceOrContainsReferences<T>() || length < SmallestUninitialized / Unsafe.SizeOf<T>())
        {
            return AllocateArray<T>(length, pinned);
        }
        // On failure, the ordinary way throws the right exception.
        object? array = AllocateUninitialized(Intrinsics.Constructed<T[]>(), (nuint)length);
        return PinIf(pinned, Unsafe.As<T[]?>(array) ?? new T[length]);
    }

    private static T[] PinIf<T>(bool pinned, T[] array)
    {
        if (pinned)
        {
            PinForever(array);
        }
        return array;
    }

    [RuntimeImport("kiln_allocate_uninitialized_array")]
    private static extern object? AllocateUninitialized(Descriptor* type, nuint length);

    [RuntimeImport("kiln_gc_pin_forever", Leaf = true)]
    private static extern void PinForever(object value);
}
