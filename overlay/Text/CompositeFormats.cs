using System;
using System.Runtime.CompilerServices;

namespace Kiln.Text;

/// <summary>Formats that are known only at run time. A mistake is reported when it is reached, with the library's offset.</summary>
[Replaces(typeof(string))]
public static class CompositeFormats
{
    /// <summary>A number stops growing once it has reached this.</summary>
    private const int NumberLimit = 1_000_000;

    public static string FormatHelper(IFormatProvider? provider, string format, ReadOnlySpan<object?> args)
    {
        ArgumentNullException.ThrowIfNull(format);
        StringComposer composer = default;
        composer.Start(provider, format.Length, args.Length);
        for (int position = 0; position < format.Length; position++)
        {
            char letter = format[position];
            if (letter is not ('{' or '}') || Next(format, ref position) == letter)
            {
                composer.AppendCharacter(letter);
            }
            else if (letter == '{')
            {
                position = AppendItem(ref composer, format, position, args);
            }
            else
            {
                ThrowHelper.ThrowFormatInvalidString(position, ExceptionResource.Format_UnexpectedClosingBrace);
            }
        }
        return composer.Finish();
    }

    /// <summary>Starts after the opening brace, and gives the position of the closing one.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int AppendItem(ref StringComposer composer, string format, int position, ReadOnlySpan<object?> args)
    {
        int index = ReadNumber(format, ref position), alignment = 0;
        if (format[position] == ',')
        {
            while (Next(format, ref position) == ' ') { }
            bool isLeft = format[position] == '-';
            if (isLeft)
            {
                Next(format, ref position);
            }
            alignment = (isLeft ? -1 : 1) * ReadNumber(format, ref position);
        }
        int start = format[position] == ':' ? position + 1 : position;
        if (start > position)
        {
            while (Next(format, ref position) is not ('{' or '}')) { }
        }
        if (format[position] != '}')
        {
            ThrowHelper.ThrowFormatInvalidString(position, ExceptionResource.Format_UnclosedFormatItem);
        }
        if ((uint)index >= (uint)args.Length)
        {
            ThrowHelper.ThrowFormatIndexOutOfRange();
        }
        object? value = args[index];
        ReadOnlySpan<char> itemFormat = format.AsSpan(start, position - start);
        composer.Append(ref value, alignment, itemFormat, null, Specifier.Of(itemFormat));
        return position;
    }

    /// <summary>Also skips the spaces after it.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int ReadNumber(string format, ref int position)
    {
        char letter = format[position];
        if (!char.IsAsciiDigit(letter))
        {
            ThrowHelper.ThrowFormatInvalidString(position, ExceptionResource.Format_ExpectedAsciiDigit);
        }
        int number = 0;
        for (; char.IsAsciiDigit(letter) && number < NumberLimit; letter = Next(format, ref position))
        {
            number = 10 * number + letter - '0';
        }
        while (letter == ' ')
        {
            letter = Next(format, ref position);
        }
        return number;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static char Next(string format, ref int position)
    {
        if ((uint)++position >= (uint)format.Length)
        {
            ThrowHelper.ThrowFormatInvalidString(position, ExceptionResource.Format_UnclosedFormatItem);
        }
        return format[position];
    }
}
