extern alias System_Linq;

using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.CompilerServices;
using static System_Linq::System.Linq.Enumerable;

namespace Kiln;

/// <summary>
/// <c>OrderBy</c> on a numeric key, as a sort of integers that hold a key above its index. The order is stable, so any
/// algorithm gives the library's result, as long as no code of the program's sees the comparisons.
/// </summary>
[Replaces("System.Linq.Enumerable+EnumerableSorter`2", "System.Linq")]
public static class NumberOrdering<TElement, TKey> where TElement : notnull where TKey : notnull
{
    private const int Fewest = 16;
    /// <summary>So many leading elements are found in one pass.</summary>
    private const int MostLeaders = 16;

    private static bool IsInt32
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => typeof(TKey) == typeof(int) || typeof(TKey) == typeof(DateOnly)
            || typeof(TKey).IsEnum && typeof(TKey).GetEnumUnderlyingType() == typeof(int);
    }

    private static bool IsNumber
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => IsInt32 || typeof(TKey) == typeof(long) || typeof(TKey) == typeof(TimeSpan) || typeof(TKey) == typeof(float)
            || typeof(TKey) == typeof(double) || typeof(TKey) == typeof(DateTime);
    }

    [ShortCut]
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static bool QuickSort(EnumerableSorter<TElement, TKey> self, int[] keys, int lo, int hi)
    {
        if (!IsNumber || hi - lo < Fewest || !IsUnseen<TKey>(self))
            return false;

        Span<int> indexes = keys.AsSpan(lo..(hi + 1));
        var packed = new ulong[indexes.Length];
        (ulong least, ulong most) = (ulong.MaxValue, 0);
        for (int at = 0; at < packed.Length; at++)
        {
            ulong rank = packed[at] = RankOf(self, indexes[at]);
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
            else if (at > run)
                self._next?.QuickSort(keys, lo + run, lo + at);
            run = at + 1;
        }
        return true;
    }

    /// <summary>For <c>Take</c>. The library reads only the places that it asked for.</summary>
    [ShortCut]
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static bool PartialQuickSort(EnumerableSorter<TElement, TKey> self, int[] map, int left, int right, int minIdx, int maxIdx)
    {
        if (!IsNumber || left != 0 || maxIdx >= MostLeaders || !IsUnseen<TKey>(self))
            return false;

        ulong last = ulong.MaxValue;
        for (int at = 0; at <= right; at++)
        {
            int index = map[at], place = Math.Min(at, maxIdx);
            if (at > maxIdx && (RankOf(self, index) > last || self.CompareAnyKeys(index, map[maxIdx]) > 0))
                continue;
            for (; place > 0 && self.CompareAnyKeys(index, map[place - 1]) < 0; place--)
                map[place] = map[place - 1];
            map[place] = index;
            last = RankOf(self, map[Math.Min(at, maxIdx)]);
        }
        return true;
    }

    /// <summary>Whether the sorter has such keys, and the library alone compares them and all later ones.</summary>
    private static bool IsUnseen<T>(EnumerableSorter<TElement> sorter) where T : notnull =>
        sorter is EnumerableSorter<TElement, T> { _comparer: var comparer, _next: var next }
        && (comparer == (object)Comparer<T>.Default || typeof(T) == typeof(string) && comparer == (object)StringComparer.Ordinal)
        && (next is null || IsUnseen<TKey>(next) || IsUnseen<int>(next) || IsUnseen<long>(next) || IsUnseen<double>(next)
            || IsUnseen<decimal>(next) || IsUnseen<DateTime>(next) || IsUnseen<string>(next));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ulong RankOf(EnumerableSorter<TElement, TKey> self, int index) =>
        RankOf(self._keys![index]) ^ (self._descending ? ulong.MaxValue : 0);

    /// <summary>As for <c>CompareTo</c>, NaN is the least and the two zeros are equal.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ulong RankOf(TKey key)
    {
        const ulong Sign = 1UL << 63;
        if (typeof(TKey) == typeof(DateTime))
            return (ulong)((DateTime)(object)key!).Ticks;
        if (typeof(TKey) != typeof(float) && typeof(TKey) != typeof(double))
            return (ulong)(IsInt32 ? Unsafe.As<TKey, int>(ref key) : Unsafe.As<TKey, long>(ref key)) ^ Sign;
        double number = typeof(TKey) == typeof(float) ? (float)(object)key! : (double)(object)key!;
        long bits = BitConverter.DoubleToInt64Bits(number + 0.0);
        return double.IsNaN(number) ? 0 : (ulong)(bits ^ bits >> 63 >>> 1) ^ Sign;
    }
}
