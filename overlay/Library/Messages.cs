using System;

namespace Kiln;

/// <summary>
/// Fills in the core library's messages. Every program can show one, and <see cref="string.Format(string, object)"/>
/// would bring array pools and cultures with it.
/// </summary>
[Replaces(typeof(SR))]
public static class Messages
{
    public static string Format(string format, object? first) => Format(format, first, null, null);

    public static string Format(string format, object? first, object? second) => Format(format, first, second, null);

    /// <summary>The messages use only <c>{0}</c>, <c>{0:X}</c> and doubled braces.</summary>
    public static string Format(string format, object? first, object? second, object? third)
    {
        string text = "";
        int start = 0;
        for (int i = 0; i < format.Length; i++)
        {
            if (format[i] is not ('{' or '}'))
            {
                continue;
            }
            text += PlainText.Part(format, start, i);
            if (format[i + 1] == format[i])
            {
                start = ++i;
                continue;
            }
            int end = PlainText.IndexOf(format, '}', i);
            object? argument = format[i + 1] switch { '0' => first, '1' => second, _ => third };
            string? specifier = format[i + 2] == ':' ? PlainText.Part(format, i + 3, end) : null;
            text += argument is IFormattable formattable ? formattable.ToString(specifier, null) : argument?.ToString();
            i = end;
            start = end + 1;
        }
        return text + PlainText.Part(format, start, format.Length);
    }

    /// <summary>The compiler turns each constant key into its text.</summary>
    [Refused("resources")]
    public static extern string InternalGetResourceString(string key);
}
