using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Reflection.CorElementType;

namespace Kiln;

public static unsafe partial class Helpers
{
    /// <summary>An array constructor, given a length for each dimension.</summary>
    public static Array NewMultiArray(Descriptor* type, int* lengths) => ArrayCreation.WithBounds(type, lengths, null, stride: 1);

    /// <summary>An array constructor, given a lower bound and then a length for each dimension.</summary>
    public static Array NewMultiArrayWithBounds(Descriptor* type, int* arguments) =>
        SetLowerBounds(ArrayCreation.WithBounds(type, arguments + 1, arguments, stride: 2), arguments, stride: 2);

    /// <summary>The optimiser takes all lower bounds to be 0 in a program that does not reach this.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Array SetLowerBounds(Array array, int* lowerBounds, int stride)
    {
        int rank = Intrinsics.DescriptorOf(array)->Rank;
        for (int i = 0; lowerBounds != null && i < rank; i++)
        {
            Unsafe.Add(ref RuntimeHelpers.GetMultiDimensionalArrayBounds(array), rank + i) = lowerBounds[i * stride];
        }
        return array;
    }
}

[Replaces(typeof(Array))]
public static unsafe class ArrayCreation
{
    public static Array InternalCreate(RuntimeType elementType, int rank, int* lengths, int* lowerBounds)
    {
        Descriptor* element = Descriptor.Of(elementType);
        string? objection = element->Kind == ELEMENT_TYPE_BYREF ? SR.NotSupported_Type
            : element->Has(TypeFlags.Open) ? "Cannot create arrays of open type."
            : element->Has(TypeFlags.ByrefLike) ? "Cannot create arrays of ByRef-like values."
            : element->Kind == ELEMENT_TYPE_VOID ? "Arrays of System.Void are not supported."
            : null;
        if (objection is not null)
        {
            throw new NotSupportedException(objection);
        }
        return rank == 1 && (lowerBounds == null || *lowerBounds == 0)
            ? Allocate(ArrayTypes.Vector(element), *lengths)
            : Helpers.SetLowerBounds(WithBounds(ArrayTypes.WithBounds(element, rank), lengths, lowerBounds, stride: 1), lowerBounds, stride: 1);
    }

    public static Array InternalCreateFromArrayType(RuntimeType arrayType, int rank, int* lengths, int* lowerBounds) =>
        InternalCreate(Descriptor.AsType(Descriptor.Of(arrayType)->Element), rank, lengths, lowerBounds);

    /// <summary>Checks the lower bounds, but leaves them 0.</summary>
    internal static Array WithBounds(Descriptor* type, int* lengths, int* lowerBounds, int stride)
    {
        int rank = type->Rank;
        long total = 1;
        bool tooLong = false;
        for (int i = 0; i < rank; i++)
        {
            int length = lengths[i * stride];
            if (length < 0)
            {
                Helpers.ThrowOverflow();
            }
            if (lowerBounds != null && (long)lowerBounds[i * stride] + length - 1 > int.MaxValue)
            {
                throw new ArgumentOutOfRangeException(null, "Higher indices will exceed Int32.MaxValue because of large lower bound and/or length.");
            }
            total *= length;
            tooLong |= length > ObjectLayout.MaximumArrayLength || total > uint.MaxValue;
        }

        Array array = Allocate(type, tooLong ? nint.MaxValue : (nint)total);
        ref int bounds = ref RuntimeHelpers.GetMultiDimensionalArrayBounds(array);
        for (int i = 0; i < rank; i++)
        {
            Unsafe.Add(ref bounds, i) = lengths[i * stride];
        }
        return array;
    }

    internal static Array Allocate(Descriptor* type, nint length)
    {
        object? array = Intrinsics.AllocateArray(type, (nuint)length);
        if (array is null)
        {
            Helpers.ThrowAllocationFailed(length);
        }
        return Unsafe.As<Array>(array);
    }
}

[Replaces(typeof(RuntimeHelpers))]
public static unsafe class SubArrayOverlay
{
    /// <summary>The library's version looks the type up, which would keep every array type for the sake of <c>a[1..]</c>.</summary>
    public static T[] GetSubArray<T>(T[] array, Range range) where T : notnull
    {
        if (array is null)
        {
            ThrowHelper.ThrowArgumentNullException(ExceptionArgument.array);
        }
        (int offset, int length) = range.GetOffsetAndLength(array.Length);
        T[] part = Intrinsics.DescriptorOf(array) != Intrinsics.DescriptorOf<T[]>()
            ? Unsafe.As<T[]>(ArrayCreation.Allocate(Intrinsics.DescriptorOf(array), length))
            : length == 0 ? [] : new T[length];
        ref T source = ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(array), offset);
        Buffer.Memmove(ref MemoryMarshal.GetArrayDataReference(part), ref source, (nuint)length);
        return part;
    }
}
