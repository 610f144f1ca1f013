using System;
using System.Runtime.CompilerServices;

namespace Kiln.Text;

/// <summary>
/// The hash code of a string. Each process has a random seed, so no program can tell which function is used. This one
/// multiplies pairs of words, each hidden by a key, where the library's mixes four bytes at a time in one long chain.
/// </summary>
[Replaces(typeof(Marvin))]
public static class Hashing
{
    private const int Word = sizeof(ulong);
    private const int Stride = 4 * Word;

    // The fractions of the golden ratio and of the square roots of 3, 5 and 7.
    private const ulong First = 0x9E37_79B9_7F4A_7C15, Second = 0xBB67_AE85_84CA_A73B;
    private const ulong Third = 0x3C6E_F372_FE94_F82B, Fourth = 0xA54F_F53A_5F1D_36F1;

    public static int ComputeHash32(ref byte data, uint count, uint p0, uint p1)
    {
        // Whoever knew how two keys differ could exchange their words without changing a product.
        ulong seed = (ulong)p1 << 32 | p0;
        ulong left = seed ^ First, right = Fold(seed ^ Second, Third), key = Fold(seed ^ Third, Fourth);
        nuint rest = count;
        for (; rest > Stride; rest -= Stride, data = ref Unsafe.Add(ref data, Stride))
        {
            left = Fold(left ^ Read(ref data, 0), key ^ Read(ref data, Word));
            right = Fold(right ^ Read(ref data, 2 * Word), key ^ Read(ref data, 3 * Word));
        }
        if (rest >= Word)
        {
            // The four words overlap as far as they must, so that no branch depends on the length.
            nuint last = rest - Word, second = Math.Min(last, Word);
            left = Fold(left ^ Read(ref data, 0), key ^ Read(ref data, last));
            right = Fold(right ^ Read(ref data, second), key ^ Read(ref data, last - second));
        }
        else
        {
            left = Fold(left ^ ReadShort(ref data, rest), key);
        }
        ulong hash = Fold(left ^ Fourth, right + count);
        return (int)(hash ^ hash >> 32);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ulong Fold(ulong x, ulong y) => Math.BigMul(x, y, out ulong low) ^ low;

    private static ulong Read(ref byte data, nuint offset) => Unsafe.ReadUnaligned<ulong>(ref Unsafe.Add(ref data, offset));

    /// <summary>Less than a word, as a number that differs for any two texts of that length.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ulong ReadShort(ref byte data, nuint count) => count switch
    {
        >= sizeof(uint) => (ulong)Unsafe.ReadUnaligned<uint>(ref Unsafe.Add(ref data, count - sizeof(uint))) << 32 | Unsafe.ReadUnaligned<uint>(ref data),
        > 0 => (ulong)Unsafe.Add(ref data, count - 1) << 16 | (ulong)Unsafe.Add(ref data, count / 2) << 8 | data,
        _ => 0,
    };
}
