using System;
using System.Globalization;
using System.Runtime.CompilerServices;

namespace Kiln.Text;

/// <summary>Asks a value for its text. A struct needs no box, and keeps what it changes in itself as a box would.</summary>
internal static class Formatting
{
    /// <summary>The value is <see cref="ISpanFormattable"/>.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static bool TryFormat<T>(ref T value, Span<char> destination, out int written, ReadOnlySpan<char> format, IFormatProvider? provider)
    {
        if (typeof(T).IsEnum)
        {
#pragma warning disable CS8714 // An enum is never null.
            return Enum.TryFormatUnconstrained(value, destination, out written, format);
#pragma warning restore CS8714
        }
        var formattable = (ISpanFormattable)value!;
        bool fits = formattable.TryFormat(destination, out written, format, provider);
        if (typeof(T).IsValueType)
        {
            value = (T)formattable;
        }
        return fits;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static string? ToText<T>(ref T value, string? format, IFormatProvider? provider)
    {
        if (value is not IFormattable)
        {
            return value is null ? null : value.ToString();
        }
        var formattable = (IFormattable)value;
        string? text = formattable.ToString(format, provider);
        if (typeof(T).IsValueType)
        {
            value = (T)formattable;
        }
        return text;
    }

    /// <summary>A culture has none, and is not asked unless its class is derived.</summary>
    internal static ICustomFormatter? CustomFormatter(IFormatProvider? provider) =>
        provider is null || provider.GetType() == typeof(CultureInfo) ? null : (ICustomFormatter?)provider.GetFormat(typeof(ICustomFormatter));
}

/// <summary>The format of one item, such as <c>X4</c>.</summary>
internal readonly struct Specifier(char letter, byte digits)
{
    internal const byte NoDigits = byte.MaxValue;

    /// <summary>0 when the format is empty, and <c>?</c> when it is more than a character and a digit.</summary>
    internal readonly char Letter = letter;
    internal readonly byte Digits = digits;

    internal bool IsEmpty => Letter == 0;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static Specifier Of(ReadOnlySpan<char> format) => format.Length switch
    {
        0 => default,
        1 when format[0] != 0 => new(format[0], NoDigits),
        2 when format[0] != 0 && char.IsAsciiDigit(format[1]) => new(format[0], (byte)(format[1] - '0')),
        _ => new('?', 0),
    };
}
