using System;
using System.Buffers.Text;
using System.Globalization;
using System.Runtime.CompilerServices;

namespace Kiln.Text;

/// <summary>Reads a plain decimal in one pass, where the library first copies its digits to a buffer.</summary>
[Replaces(typeof(Number))]
public static class FloatParsing
{
    /// <summary>So many fit in a word.</summary>
    private const int MostDigits = 19;

    [ShortCut]
    public static bool TryParseFloat<TChar, TFloat>(
        ReadOnlySpan<TChar> text, NumberStyles styles, NumberFormatInfo info, out TFloat value, out bool isNumber)
        where TChar : unmanaged, IUtfChar<TChar>
        where TFloat : unmanaged, IBinaryFloatParseAndFormatInfo<TFloat>
    {
        (value, isNumber) = (default, true);
        if ((styles & (NumberStyles.Float | NumberStyles.AllowCurrencySymbol)) != NumberStyles.Float
            || !info.HasInvariantNumberSigns || info.NumberDecimalSeparator is not [('.' or ',') and var point])
        {
            return false;
        }
        int start = SkipSpaces(text, 0), end = Read(text, start, point, out value);
        return end != 0 && SkipSpaces(text, end) == text.Length;
    }

    /// <summary>Gives where the number ends, or 0.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static int Read<TChar, TFloat>(ReadOnlySpan<TChar> text, int at, char point, out TFloat value)
        where TChar : unmanaged, IUtfChar<TChar>
        where TFloat : unmanaged, IBinaryFloatParseAndFormatInfo<TFloat>
    {
        value = default;
        int end = ReadDigits(text, at, point, out bool isNegative, out ulong digits, out int places);
        if (end == 0 || !TryRound(digits, places, out value))
        {
            return 0;
        }
        value = TFloat.BitsToFloat(TFloat.FloatToBits(value) | (isNegative ? 1UL << 8 * Unsafe.SizeOf<TFloat>() - 1 : 0));
        return end;
    }

    /// <summary>Reads an optional minus, digits, and an optional point with more digits. Gives where that ends, or 0.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static int ReadDigits<TChar>(ReadOnlySpan<TChar> text, int at, char point, out bool isNegative, out ulong digits, out int places)
        where TChar : unmanaged, IUtfChar<TChar>
    {
        (isNegative, digits, places) = (At(text, at) == '-', 0, 0);
        int first = at + (isNegative ? 1 : 0), end = AddDigits(text, first, ref digits), count = end - first;
        if (count != 0 && At(text, end) == point)
        {
            int fraction = end + 1;
            end = AddDigits(text, fraction, ref digits);
            places = end - fraction;
            count = places == 0 ? 0 : count + places;
        }
        return count is 0 or > MostDigits ? 0 : end;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static uint At<TChar>(ReadOnlySpan<TChar> text, int index) where TChar : unmanaged, IUtfChar<TChar> =>
        (uint)index < (uint)text.Length ? TChar.CastToUInt32(text[index]) : 0;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int AddDigits<TChar>(ReadOnlySpan<TChar> text, int at, ref ulong digits) where TChar : unmanaged, IUtfChar<TChar>
    {
        for (uint digit; (digit = At(text, at) - '0') <= 9; at++)
        {
            digits = 10 * digits + digit;
        }
        return at;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int SkipSpaces<TChar>(ReadOnlySpan<TChar> text, int at) where TChar : unmanaged, IUtfChar<TChar>
    {
        while (At(text, at) == ' ')
        {
            at++;
        }
        return at;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static bool TryRound<TFloat>(ulong digits, int places, out TFloat value) where TFloat : unmanaged, IBinaryFloatParseAndFormatInfo<TFloat>
    {
        if (typeof(TFloat) == typeof(double) && digits <= 1UL << 53)
        {
            // Both numbers are exact, so their quotient is rounded only once.
            value = (TFloat)(object)((double)(long)digits / (long)FixedPoint.PowerOfTen(places));
            return true;
        }
        (int exponent, ulong mantissa) = Number.ComputeFloat<TFloat>(-places, digits);
        value = TFloat.BitsToFloat(mantissa | (ulong)(uint)exponent << TFloat.DenormalMantissaBits);
        return exponent > 0;
    }
}

[Replaces(typeof(Utf8Parser))]
public static class Utf8FloatParsing
{
    [ShortCut]
    public static bool TryParse(ReadOnlySpan<byte> source, out double value, out int length, char format, out bool isNumber)
    {
        (length, isNumber) = (FloatParsing.Read(source, 0, '.', out value), true);
        return length != 0 && format == '\0' && FloatParsing.At(source, length) is not ('e' or 'E');
    }
}
