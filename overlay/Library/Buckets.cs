using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.Serialization;

namespace Kiln;

/// <summary>
/// Gives hash tables more buckets than entries, since each collision is a branch that is guessed wrong. The order of a
/// table's items does not depend on its buckets. Where the library takes their number for the capacity, these use the entries'.
/// </summary>
internal static class Buckets
{
    /// <summary>In a larger table the time goes to missing the cache, which more buckets would make worse.</summary>
    private const int LargestSparse = 100_000;

    internal static int[] For(int capacity, out ulong multiplier)
    {
        int count = capacity <= LargestSparse ? HashHelpers.GetPrime(2 * capacity) : capacity;
        multiplier = HashHelpers.GetFastModMultiplier((uint)count);
        return new int[count];
    }

    /// <summary>Puts an entry at the head of its chain, unless it is free.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static void Link(int[] buckets, ulong multiplier, int entry, uint hashCode, ref int next)
    {
        if (next < -1) return;
        ref int bucket = ref buckets[HashHelpers.FastMod(hashCode, (uint)buckets.Length, multiplier)];
        (next, bucket) = (bucket - 1, entry + 1);
    }
}

[Replaces(typeof(Dictionary<,>))]
public static class DictionaryBuckets<TKey, TValue> where TKey : notnull where TValue : notnull
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Initialize(Dictionary<TKey, TValue> self, int capacity)
    {
        int size = HashHelpers.GetPrime(capacity);
        (int[] buckets, var entries) = (Buckets.For(size, out ulong multiplier), new Dictionary<TKey, TValue>.Entry[size]);
        (self._freeList, self._fastModMultiplier, self._buckets, self._entries) = (-1, multiplier, buckets, entries);
        return size;
    }

    [ShortCut]
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static bool Resize(Dictionary<TKey, TValue> self, int newSize, bool forceNewHashCodes)
    {
        if (forceNewHashCodes) return false;
        (int[] buckets, var entries) = (Buckets.For(newSize, out ulong multiplier), new Dictionary<TKey, TValue>.Entry[newSize]);
        int count = self._count;
        Array.Copy(self._entries!, entries, count);
        for (int at = 0; at < count; at++) Buckets.Link(buckets, multiplier, at, entries[at].hashCode, ref entries[at].next);
        (self._fastModMultiplier, self._buckets, self._entries) = (multiplier, buckets, entries);
        return true;
    }

    [ShortCut]
    public static bool GetObjectData(Dictionary<TKey, TValue> self, SerializationInfo? info, StreamingContext context)
    {
        if (info is null || self._entries is null) return false;
        info.AddValue("Version", self._version);
        info.AddValue("Comparer", self.Comparer, typeof(IEqualityComparer<TKey>));
        info.AddValue("HashSize", self._entries.Length);
        var pairs = new KeyValuePair<TKey, TValue>[self.Count];
        self.CopyTo(pairs, 0);
        info.AddValue("KeyValuePairs", pairs, typeof(KeyValuePair<TKey, TValue>[]));
        return true;
    }
}

[Replaces(typeof(HashSet<>))]
public static class SetBuckets<T> where T : notnull
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Initialize(HashSet<T> self, int capacity)
    {
        int size = HashHelpers.GetPrime(capacity);
        (int[] buckets, var entries) = (Buckets.For(size, out ulong multiplier), new HashSet<T>.Entry[size]);
        (self._freeList, self._fastModMultiplier, self._buckets, self._entries) = (-1, multiplier, buckets, entries);
        return size;
    }

    [ShortCut]
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static bool Resize(HashSet<T> self, int newSize, bool forceNewHashCodes)
    {
        if (forceNewHashCodes) return false;
        (int[] buckets, var entries) = (Buckets.For(newSize, out ulong multiplier), new HashSet<T>.Entry[newSize]);
        int count = self._count;
        Array.Copy(self._entries!, entries, count);
        for (int at = 0; at < count; at++) Buckets.Link(buckets, multiplier, at, (uint)entries[at].HashCode, ref entries[at].Next);
        (self._fastModMultiplier, self._buckets, self._entries) = (multiplier, buckets, entries);
        return true;
    }

    /// <summary>A set that is not too empty is copied with its gaps, which later items then fill.</summary>
    [ShortCut]
    public static bool ConstructFrom(HashSet<T> self, HashSet<T> source)
    {
        if (source.Count == 0 || HashHelpers.ExpandPrime(source.Count + 1) < source._entries!.Length) return false;
        (self._buckets, self._entries) = ((int[])source._buckets!.Clone(), (HashSet<T>.Entry[])source._entries.Clone());
        (self._freeList, self._freeCount, self._count) = (source._freeList, source._freeCount, source._count);
        self._fastModMultiplier = source._fastModMultiplier;
        return true;
    }

    [ShortCut]
    public static bool GetObjectData(HashSet<T> self, SerializationInfo? info, StreamingContext context)
    {
        if (info is null || self._entries is null) return false;
        info.AddValue("Version", self._version);
        info.AddValue("Comparer", self.Comparer, typeof(IEqualityComparer<T>));
        info.AddValue("Capacity", self._entries.Length);
        var items = new T[self.Count];
        self.CopyTo(items);
        info.AddValue("Elements", items, typeof(T[]));
        return true;
    }
}
