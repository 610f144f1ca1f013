using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>
/// Quicksort with no branch on the outcome of a comparison. Equal integers cannot be told apart, so any algorithm
/// gives the library's result. That is not so for floats, of which two are zero, or for a type with its own comparison.
/// </summary>
[Replaces(typeof(GenericArraySortHelper<>))]
public static class IntegerSorting<T> where T : IComparable<T>
{
    private const int LongestShortRun = 20;

    [ShortCut]
    public static bool IntroSort(Span<T> keys, int depthLimit)
    {
        if (!typeof(T).IsPrimitive || typeof(T) == typeof(float) || typeof(T) == typeof(double) || typeof(T) == typeof(bool))
        {
            return false;
        }
        int sorted = 1;
        while (sorted < keys.Length && !Less(keys[sorted], keys[sorted - 1]))
        {
            sorted++;
        }
        if (sorted < keys.Length)
        {
            Sort(ref MemoryMarshal.GetReference(keys), keys.Length, depthLimit, followsPivot: false);
        }
        return true;
    }

    /// <summary>A run that follows a pivot has nothing less than the key before it.</summary>
    private static void Sort(ref T keys, nint count, int depthLimit, bool followsPivot)
    {
        while (count > LongestShortRun)
        {
            if (depthLimit-- == 0)
            {
                GenericArraySortHelper<T>.HeapSort(new Span<T>(ref keys, (int)count));
                return;
            }
            ref T low = ref Unsafe.Add(ref keys, count / 4), high = ref Unsafe.Add(ref keys, count - count / 4);
            (keys, Unsafe.Add(ref keys, count / 2)) = (Unsafe.Add(ref keys, count / 2), keys);
            Order(ref low, ref keys);
            Order(ref keys, ref high);
            Order(ref low, ref keys);

            // A pivot that equals the one before is the least key, so all its copies are in place after one pass.
            bool isLeast = followsPivot && !Less(Unsafe.Add(ref keys, -1), keys);
            nint before = isLeast ? Partition(ref keys, count, takesEqual: true) : Partition(ref keys, count, takesEqual: false);
            if (!isLeast)
            {
                Sort(ref keys, before, depthLimit, followsPivot);
            }
            keys = ref Unsafe.Add(ref keys, before + 1);
            (count, followsPivot) = (count - before - 1, true);
        }
        for (nint next = 1; next < count; next++)
        {
            T carried = Unsafe.Add(ref keys, next);
            for (nint place = next; place > 0; place--)
            {
                T other = Unsafe.Add(ref keys, place - 1);
                Order(ref other, ref carried);
                (Unsafe.Add(ref keys, place), carried) = (carried, other);
            }
            keys = carried;
        }
    }

    /// <summary>Moves the lesser keys before the first one, and gives their number.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static nint Partition(ref T keys, nint count, bool takesEqual)
    {
        T pivot = keys;
        nint end = 1;
        for (nint next = 1; next < count; next++)
        {
            T key = Unsafe.Add(ref keys, next);
            Unsafe.Add(ref keys, next) = Unsafe.Add(ref keys, end);
            Unsafe.Add(ref keys, end) = key;
            end += Unsafe.BitCast<bool, byte>(takesEqual ? !Less(pivot, key) : Less(key, pivot));
        }
        (keys, Unsafe.Add(ref keys, end - 1)) = (Unsafe.Add(ref keys, end - 1), pivot);
        return end - 1;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void Order(ref T first, ref T second)
    {
        (T x, T y) = (first, second);
        (first, second) = Less(y, x) ? (y, x) : (x, y);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static bool Less(T x, T y) => typeof(T) == typeof(char) ? (char)(object)x < (char)(object)y : GenericArraySortHelper<T>.LessThan(ref x, ref y);
}
