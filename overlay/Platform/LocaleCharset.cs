using System;

namespace Kiln;

/// <summary>The character sets that .NET has built in and that a POSIX locale can have.</summary>
internal enum Charset
{
    Utf8,
    Latin1,
    Ascii,
}

internal static class LocaleCharset
{
    private const string Latin1Names = "iso-8859-1 iso8859-1 iso_8859-1 iso_8859-1:1987 iso-ir-100 latin1 l1 csisolatin1 cp819 ibm819";
    private const string AsciiNames =
        "us-ascii ascii us ansi_x3.4-1968 ansi_x3.4-1986 iso646-us iso_646.irv:1991 iso-ir-6 csascii cp367 ibm367";

    /// <summary>Reads a locale such as <c>de_DE.ISO-8859-1@euro</c>. An unknown character set counts as UTF-8.</summary>
    public static Charset Current()
    {
        string locale = Variable("LC_ALL") ?? Variable("LC_MESSAGES") ?? Variable("LANG") ?? "";
        int start = PlainText.IndexOf(locale, '.') + 1;
        string name = PlainText.Part(locale, start, PlainText.IndexOf(locale, '@', start));
        return IsAmong(name, Latin1Names) ? Charset.Latin1 : IsAmong(name, AsciiNames) ? Charset.Ascii : Charset.Utf8;
    }

    private static string? Variable(string name) =>
        EnvironmentVariables.GetEnvironmentVariableCore(name) is { Length: > 0 } value ? value : null;

    private static bool IsAmong(string name, string names)
    {
        for (int start = 0, end; start < names.Length; start = end + 1)
        {
            end = PlainText.IndexOf(names, ' ', start);
            if (PlainText.EqualsIgnoringCase(name, names.AsSpan(start, end - start)))
                return true;
        }
        return false;
    }
}
