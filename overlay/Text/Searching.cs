using System;
using System.Buffers;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

namespace Kiln.Text;

/// <summary>Finds the separators of 64 characters at a time, so that few branches depend on where they are.</summary>
[Replaces(typeof(string))]
public static class Splitting
{
    /// <summary>The library calls it only for a text at least this long.</summary>
    private const int Step = 16;

    public static void MakeSeparatorListVectorized(ReadOnlySpan<char> text, ref ValueListBuilder<int> places, char first, char second, char third)
    {
        ref ushort start = ref Unsafe.As<char, ushort>(ref MemoryMarshal.GetReference(text));
        for (long at = 0; at < text.Length; at += 4 * Step)
        {
            ulong found = 0;
            for (int part = 0; part < 4 * Step; part += Step)
            {
                // A part that would pass the end looks at the last characters again, and drops their bits.
                long from = Math.Min(at + part, text.Length - Step);
                Vector128<byte> matches = Vector128.Narrow(
                    Matches(Vector128.LoadUnsafe(ref start, (nuint)from), first, second, third),
                    Matches(Vector128.LoadUnsafe(ref start, (nuint)from + Step / 2), first, second, third));
                found |= (ulong)matches.ExtractMostSignificantBits() >> (int)(at + part - from) << part;
            }
            for (; found != 0; found &= found - 1)
            {
                places.Append((int)at + BitOperations.TrailingZeroCount(found));
            }
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static Vector128<ushort> Matches(Vector128<ushort> text, ushort first, ushort second, ushort third) =>
        Vector128.Equals(text, Vector128.Create(first)) | Vector128.Equals(text, Vector128.Create(second)) | Vector128.Equals(text, Vector128.Create(third));
}

/// <summary>
/// Scanners and regular expressions mostly find what they look for within a word or two. The library's loop is made
/// for long distances, and takes twice as long to give its first answer.
/// </summary>
[Replaces(typeof(IndexOfAnyAsciiSearcher))]
public static class NearSearching
{
    [ShortCut]
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool IndexOfAny<TNegator, TOptimizations, TUniqueLowNibble>(
        ref short text, int length, ref IndexOfAnyAsciiSearcher.AsciiState set, out int index)
        where TNegator : struct, IndexOfAnyAsciiSearcher.INegator
        where TOptimizations : struct, IndexOfAnyAsciiSearcher.IOptimizations
        where TUniqueLowNibble : struct, SearchValues.IRuntimeConst
    {
        index = 0;
        if (length < Vector128<byte>.Count || !IndexOfAnyAsciiSearcher.IsVectorizationSupported)
        {
            return false;
        }
        uint found = TNegator.ExtractMask(IndexOfAnyAsciiSearcher.IndexOfAnyLookup<TNegator, TOptimizations, TUniqueLowNibble>(
            Vector128.LoadUnsafe(ref text), Vector128.LoadUnsafe(ref text, (nuint)Vector128<short>.Count), set.Bitmap.GetLower()));
        index = BitOperations.TrailingZeroCount(found);
        return index < Vector128<byte>.Count;
    }
}
