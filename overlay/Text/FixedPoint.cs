using System;
using System.Buffers.Text;
using System.Numerics;

namespace Kiln.Text;

/// <summary>Rounds to a number of decimal places in 128 bits, where the library always uses numbers of any size.</summary>
[Replaces(typeof(Number))]
public static unsafe class FixedPoint
{
    private const int MostPlaces = 15;
    private const int FractionBits = 52;
    private const int ExponentOfUnits = 1075;

    public static void Dragon4<TNumber>(TNumber value, int cutoff, bool isSignificantDigits, ref Number.NumberBuffer number)
        where TNumber : unmanaged, IBinaryFloatParseAndFormatInfo<TNumber>
    {
        ulong mantissa = Number.ExtractFractionAndBiasedExponent(value, out int exponent);
        int length;
        if (!isSignificantDigits && Scale(mantissa, -exponent, cutoff) is > 0 and var scaled
            && (length = FormattingHelpers.CountDigits(scaled)) < number.Digits.Length)
        {
            Number.UInt64ToDecChars(number.DigitsPtr + length, scaled);
            number.Scale = length - cutoff;
        }
        else
        {
            // The library shifts a 32-bit 1 here, so for a double the margins are always taken to be equal.
            bool hasUnequalMargins = mantissa >> TNumber.DenormalMantissaBits != 0 && mantissa == (ulong)(1u << TNumber.DenormalMantissaBits);
            uint highestBit = (uint)BitOperations.Log2(mantissa);
            length = (int)Number.Dragon4(mantissa, exponent, highestBit, hasUnequalMargins, cutoff, isSignificantDigits, number.Digits, out int scale);
            number.Scale = scale + 1;
        }
        number.Digits[length] = 0;
        number.DigitsCount = length;
    }

    internal static ulong PowerOfTen(int exponent) => PowersOfTen[exponent];

    internal static ulong Scale(double value, int places)
    {
        ulong bits = BitConverter.DoubleToUInt64Bits(value), one = 1UL << FractionBits;
        return Scale(bits & one - 1 | one, ExponentOfUnits - (int)(bits << 1 >> FractionBits + 1), places);
    }

    private static ReadOnlySpan<ulong> PowersOfTen =>
    [
        1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000, 10_000_000_000,
        100_000_000_000, 1_000_000_000_000, 10_000_000_000_000, 100_000_000_000_000, 1_000_000_000_000_000,
        10_000_000_000_000_000, 100_000_000_000_000_000, 1_000_000_000_000_000_000,
    ];

    /// <summary>
    /// <c>mantissa * 10^places / 2^shift</c>, rounded. It is 0 for what the library must decide: a tie, and a number
    /// that is below the last place or too large.
    /// </summary>
    private static ulong Scale(ulong mantissa, int shift, int places)
    {
        if ((uint)places > MostPlaces || shift is < 1 or > 127)
        {
            return 0;
        }
        ulong upper = Math.BigMul(mantissa, PowerOfTen(places), out ulong lower);
        var exact = new UInt128(upper, lower);
        UInt128 whole = exact >> shift, rest = exact << 128 - shift;
        bool isTie = rest == new UInt128(1UL << 63, 0);
        return isTie || whole.Upper != 0 || (long)whole.Lower <= 0 ? 0 : whole.Lower + (rest.Upper >> 63);
    }
}
