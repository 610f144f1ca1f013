using System;
using System.Buffers.Text;
using System.Globalization;

namespace Kiln.Text;

/// <summary>Writes and reads a decimal whose digits fit in a word, where the library goes through two buffers.</summary>
[Replaces(typeof(Number))]
public static unsafe class Decimals
{
    private const int LongestText = 48, MostPlaces = 18, GroupSize = 3;

    [ShortCut]
    public static bool FormatDecimal(decimal value, ReadOnlySpan<char> format, NumberFormatInfo info, out string? text)
    {
        Span<char> buffer = stackalloc char[LongestText];
        int length = Write(value, Specifier.Of(format), info, buffer);
        text = length == 0 ? null : new string(buffer[..length]);
        return length != 0;
    }

    [ShortCut]
    public static bool TryFormatDecimal<TChar>(
        decimal value, ReadOnlySpan<char> format, NumberFormatInfo info, Span<TChar> destination, out int written, out bool fits)
        where TChar : unmanaged, IUtfChar<TChar>
    {
        written = Write(value, Specifier.Of(format), info, destination);
        return fits = written != 0;
    }

    [ShortCut]
    public static bool TryParseDecimal<TChar>(
        ReadOnlySpan<TChar> text, NumberStyles styles, NumberFormatInfo info, out decimal value, out Number.ParsingStatus status)
        where TChar : unmanaged, IUtfChar<TChar>
    {
        const NumberStyles Plain = NumberStyles.AllowLeadingSign | NumberStyles.AllowDecimalPoint;
        (value, status) = (default, Number.ParsingStatus.OK);
        if ((styles & (Plain | NumberStyles.AllowCurrencySymbol)) != Plain
            || !info.HasInvariantNumberSigns || info.NumberDecimalSeparator is not [('.' or ',') and var point]
            || FloatParsing.ReadDigits(text, 0, point, out bool isNegative, out ulong digits, out int places) != text.Length || digits == 0)
        {
            return false;
        }
        value = new decimal((int)digits, (int)(digits >> 32), 0, isNegative, (byte)places);
        return true;
    }

    /// <summary>Gives the length, or 0 and writes nothing.</summary>
    private static int Write<TChar>(decimal value, Specifier format, NumberFormatInfo info, Span<TChar> destination)
        where TChar : unmanaged, IUtfChar<TChar>
    {
        int scale = value.Scale, places = format.IsEmpty ? scale : format.Digits;
        if (format.Letter is not ('\0' or 'F' or 'f' or 'N' or 'n') || value.High != 0 || Math.Max(scale, places) > MostPlaces
            || !info.HasInvariantNumberSigns || info.NumberDecimalSeparator is not [< '\x80' and var point])
        {
            return 0;
        }
        char separator = '\0';
        if (format.Letter is 'N' or 'n')
        {
            if (info is not { _numberGroupSizes: [GroupSize], NumberNegativePattern: 1, NumberGroupSeparator: [> '\0' and < '\x80'] })
            {
                return 0;
            }
            separator = info.NumberGroupSeparator[0];
        }
        ulong digits = value.Low64;
        if (scale > places)
        {
            ulong unit = FixedPoint.PowerOfTen(scale - places);
            (digits, scale) = (digits / unit + (digits % unit >= unit / 2 ? 1UL : 0), places);
        }
        (ulong whole, ulong fraction) = Math.DivRem(digits, FixedPoint.PowerOfTen(scale));
        int wholeDigits = FormattingHelpers.CountDigits(whole), groups = separator == 0 ? 0 : (wholeDigits - 1) / GroupSize;
        int wholeEnd = (decimal.IsNegative(value) ? 1 : 0) + wholeDigits + groups, length = wholeEnd + (places == 0 ? 0 : 1 + places);
        // Whether a zero has a sign is for the library to say.
        if (digits == 0 || length > destination.Length)
        {
            return 0;
        }
        fixed (TChar* start = destination)
        {
            // The first digit replaces it, unless the number is negative.
            *start = TChar.CastFrom('-');
            TChar* end = start + wholeEnd;
            for (; groups > 0; groups--, whole /= 1000)
            {
                end = Number.UInt32ToDecChars(end, (uint)(whole % 1000), GroupSize) - 1;
                *end = TChar.CastFrom(separator);
            }
            Number.UInt64ToDecChars(end, whole);
            if (places != 0)
            {
                start[wholeEnd] = TChar.CastFrom(point);
                Number.UInt64ToDecChars(start + length, fraction * FixedPoint.PowerOfTen(places - scale), places);
            }
        }
        return length;
    }
}
