using System;
using System.Buffers.Text;
using System.Globalization;
using System.Runtime.CompilerServices;

namespace Kiln.Text;

/// <summary>
/// The shortest text that reads back as the same float, for magnitudes that need no exponent. There the exact value and
/// its two boundaries fit in 128 bits, so no digit has to be tried.
/// </summary>
[Replaces(typeof(Number))]
public static unsafe class FloatFormatting
{
    private const int LongestText = 32;
    private const double Smallest = 1e-4, TooLarge = 1e15;

    [ShortCut]
    public static bool FormatFloat<TNumber>(TNumber value, string? format, NumberFormatInfo info, out string? text)
        where TNumber : unmanaged, IBinaryFloatParseAndFormatInfo<TNumber>
    {
        Span<char> buffer = stackalloc char[LongestText];
        int length = Write(value, format, info, buffer);
        text = length == 0 ? null : new string(buffer[..length]);
        return length != 0;
    }

    [ShortCut]
    public static bool TryFormatFloat<TNumber, TChar>(
        TNumber value, ReadOnlySpan<char> format, NumberFormatInfo info, Span<TChar> destination, out int written, out bool fits)
        where TNumber : unmanaged, IBinaryFloatParseAndFormatInfo<TNumber>
        where TChar : unmanaged, IUtfChar<TChar>
    {
        written = Write(value, format, info, destination);
        return fits = written != 0;
    }

    /// <summary>Gives the length, or 0 and writes nothing.</summary>
    private static int Write<TNumber, TChar>(TNumber value, ReadOnlySpan<char> format, NumberFormatInfo info, Span<TChar> destination)
        where TNumber : unmanaged, IBinaryFloatParseAndFormatInfo<TNumber>
        where TChar : unmanaged, IUtfChar<TChar>
    {
        double signed = typeof(TNumber) == typeof(double) ? (double)(object)value : typeof(TNumber) == typeof(float) ? (float)(object)value : 0;
        double magnitude = Math.Abs(signed);
        if (format is not ([] or ['R' or 'G']) || magnitude is not (>= Smallest and < TooLarge)
            || !info.HasInvariantNumberSigns || info.NumberDecimalSeparator is not [< '\x80' and var point])
        {
            return 0;
        }
        ulong mantissa = Number.ExtractFractionAndBiasedExponent(value, out int exponent);
        ulong digits = Shortest(mantissa, -exponent, mantissa == 1UL << TNumber.DenormalMantissaBits, out int places);
        if (digits == 0)
        {
            return 0;
        }
        ulong whole = (ulong)(long)magnitude, fraction = whole == 0 ? digits : digits - whole * FixedPoint.PowerOfTen(places);
        places = fraction == 0 ? 0 : DropZeros(ref fraction, places);

        int wholeEnd = (signed < 0 ? 1 : 0) + FormattingHelpers.CountDigits(whole), length = wholeEnd + (places == 0 ? 0 : 1 + places);
        if (length > destination.Length)
        {
            return 0;
        }
        fixed (TChar* start = destination)
        {
            // The first digit replaces it, unless the number is negative.
            *start = TChar.CastFrom('-');
            Number.UInt64ToDecChars(start + wholeEnd, whole);
            if (places != 0)
            {
                start[wholeEnd] = TChar.CastFrom(point);
                Number.UInt64ToDecChars(start + length, fraction, places);
            }
        }
        return length;
    }

    /// <summary>
    /// The digits for <c>mantissa / 2^shift</c>, perhaps with zeros at their end. It is 0 for what the library must
    /// decide: a tie, a power of two that no short decimal equals, and a number with fewer than three binary places.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ulong Shortest(ulong mantissa, int shift, bool isPowerOfTwo, out int places)
    {
        // With this many places, neighbouring floats are between 1 and 10 units apart.
        places = (shift * 78_913 >> 18) + 1;
        if (shift < 3)
        {
            return 0;
        }
        ulong halfGap = PowersOfFive[places];
        int scale = shift - places + 1;
        var exact = new UInt128(Math.BigMul(2 * mantissa, halfGap, out ulong lower), lower);

        // Both boundaries are odd multiples of the half gap, so no decimal lies on one.
        ulong below = (ulong)(exact - halfGap >> scale), tens = (ulong)(exact + halfGap >> scale) / 10 * 10;
        ulong units = (ulong)(exact >> scale), rest = lower << 64 - scale;
        if (isPowerOfTwo)
        {
            return rest == 0 && units == tens ? tens : 0;
        }
        return tens > below ? tens : rest == 1UL << 63 ? 0 : units + (rest >> 63);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int DropZeros(ref ulong digits, int places) =>
        places - Drop(ref digits, 100_000_000, 8) - Drop(ref digits, 100_000_000, 8) - Drop(ref digits, 10_000, 4)
        - Drop(ref digits, 100, 2) - Drop(ref digits, 10, 1);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int Drop(ref ulong digits, ulong unit, int zeros)
    {
        ulong quotient = digits / unit;
        bool isMultiple = quotient * unit == digits;
        digits = isMultiple ? quotient : digits;
        return isMultiple ? zeros : 0;
    }

    private static ReadOnlySpan<ulong> PowersOfFive =>
    [
        1, 5, 25, 125, 625, 3_125, 15_625, 78_125, 390_625, 1_953_125, 9_765_625, 48_828_125, 244_140_625, 1_220_703_125,
        6_103_515_625, 30_517_578_125, 152_587_890_625, 762_939_453_125, 3_814_697_265_625, 19_073_486_328_125, 95_367_431_640_625,
    ];
}
