using System;
using System.Globalization;
using System.Numerics;
using System.Runtime.CompilerServices;

namespace Kiln.Text;

/// <summary>Looks at the first four characters at once, so that no branch depends on which of them differs.</summary>
[Replaces(typeof(string))]
public static class OrdinalOrdering
{
    [ShortCut, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool CompareOrdinal(string? strA, string? strB, out int order)
    {
        order = 0;
        // The fourth may be the terminator.
        if (strA is not { Length: >= 3 } || strB is not { Length: >= 3 })
            return false;
        ulong first = Start(strA), second = Start(strB);
        if (first == second)
            return false;
        int shift = BitOperations.TrailingZeroCount(first ^ second) & ~15;
        order = (char)(first >> shift) - (char)(second >> shift);
        return shift / 16 < Math.Min(strA.Length, strB.Length);
    }

    private static ulong Start(string text) => Unsafe.ReadUnaligned<ulong>(ref Unsafe.As<char, byte>(ref text._firstChar));
}

/// <summary>
/// Orders printable ASCII as Unicode's root collation does, with no call of ICU. There each such character has one weight,
/// whatever follows it, and case decides only between texts that are otherwise equal.
/// </summary>
[Replaces(typeof(CompareInfo))]
public static class RootOrdering
{
    private static readonly byte[] s_ranks = Rank(" _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz");

    private static byte[] Rank(string ordered)
    {
        var ranks = new byte[128];
        for (int index = 0; index < ordered.Length; index++)
        {
            char letter = ordered[index];
            ranks[letter] = ranks[char.IsAsciiLetterLower(letter) ? letter - ('a' - 'A') : letter] = (byte)(index + 1);
        }
        return ranks;
    }

    /// <summary>0 for a character that only ICU knows.</summary>
    private static int RankOf(char letter) => letter < s_ranks.Length ? s_ranks[letter] : 0;

    [ShortCut]
    public static bool IcuCompareString(CompareInfo self, ReadOnlySpan<char> string1, ReadOnlySpan<char> string2, CompareOptions options, out int order)
    {
        order = 0;
        // English has no rules of its own, but a longer name can add some, as en-US-POSIX does.
        if (!self._isAsciiEqualityOrdinal || self._sortName.Length > "en-US".Length || (options & ~CompareOptions.IgnoreCase) != 0)
            return false;

        int shorter = Math.Min(string1.Length, string2.Length), byCase = 0;
        for (int at = 0; at < shorter; at++)
        {
            int first = RankOf(string1[at]), second = RankOf(string2[at]);
            if (first != second || first == 0)
            {
                order = first < second ? -1 : 1;
                return first != 0 && second != 0;
            }
            // Small letters come first, and have the larger codes.
            byCase = byCase != 0 ? byCase : string2[at] - string1[at];
        }
        if (string1.Length == string2.Length)
        {
            order = options == CompareOptions.IgnoreCase ? 0 : Math.Sign(byCase);
            return true;
        }
        order = string1.Length < string2.Length ? -1 : 1;
        return RankOf((order < 0 ? string2 : string1)[shorter]) != 0;
    }
}
