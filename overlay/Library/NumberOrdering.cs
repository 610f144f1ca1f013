extern alias System_Linq;

using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.CompilerServices;
using static System_Linq::System.Linq.Enumerable;

namespace Kiln;

/// <summary>
/// <c>OrderBy</c> on one numeric key, as a sort of integers that hold a key above its index. The order is stable, so any
/// algorithm gives the library's result.
/// </summary>
[Replaces("System.Linq.Enumerable+EnumerableSorter`2", "System.Linq")]
public static class NumberOrdering<TElement, TKey> where TElement : notnull where TKey : notnull
{
    private const int Fewest = 16;

    private static bool IsNumber
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => typeof(TKey) == typeof(int) || typeof(TKey) == typeof(long) || typeof(TKey) == typeof(float)
            || typeof(TKey) == typeof(double) || typeof(TKey) == typeof(DateTime);
    }

    [ShortCut]
    public static bool QuickSort(EnumerableSorter<TElement, TKey> self, int[] keys, int lo, int hi)
    {
        if (!IsNumber || hi - lo < Fewest || self._next is not null || self._comparer != (object)Comparer<TKey>.Default)
            return false;

        Span<int> indexes = keys.AsSpan(lo..(hi + 1));
        var packed = new ulong[indexes.Length];
        (ulong least, ulong most) = (ulong.MaxValue, 0);
        for (int at = 0; at < packed.Length; at++)
        {
            ulong rank = packed[at] = RankOf(self._keys![indexes[at]]) ^ (self._descending ? ulong.MaxValue : 0);
            (least, most) = (Math.Min(least, rank), Math.Max(most, rank));
        }
        int indexBits = BitOperations.Log2((uint)self._keys!.Length) + 1;
        int droppedBits = Math.Max(0, indexBits - BitOperations.LeadingZeroCount(most - least));
        for (int at = 0; at < packed.Length; at++)
            packed[at] = (packed[at] - least) >> droppedBits << indexBits | (uint)indexes[at];
        GenericArraySortHelper<ulong>.IntroSort(packed, 2 * indexBits);

        for (int at = 0, run = 0; at < packed.Length; at++)
        {
            indexes[at] = (int)(packed[at] & ((1UL << indexBits) - 1));
            if (at + 1 < packed.Length && (packed[at] ^ packed[at + 1]) >> indexBits == 0)
                continue;
            // These may differ in the bits that were dropped.
            if (droppedBits > 0 && at > run)
                self.QuickSort(keys, lo + run, lo + at);
            run = at + 1;
        }
        return true;
    }

    /// <summary>As for <c>CompareTo</c>, NaN is the least and the two zeros are equal.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ulong RankOf(TKey key)
    {
        const ulong Sign = 1UL << 63;
        if (typeof(TKey) == typeof(DateTime))
            return (ulong)((DateTime)(object)key!).Ticks;
        if (typeof(TKey) == typeof(int) || typeof(TKey) == typeof(long))
            return (ulong)(typeof(TKey) == typeof(int) ? (int)(object)key! : (long)(object)key!) ^ Sign;
        double number = typeof(TKey) == typeof(float) ? (float)(object)key! : (double)(object)key!;
        long bits = BitConverter.DoubleToInt64Bits(number + 0.0);
        return double.IsNaN(number) ? 0 : (ulong)(bits ^ bits >> 63 >>> 1) ^ Sign;
    }
}
