using System;

namespace Kiln;

/// <summary>
/// Searches of short settings. The class library's own are vectorised or know cultures, and would bring all of that
/// into every program.
/// </summary>
internal static class PlainText
{
    /// <summary>Gives the text's length when the character is not there.</summary>
    public static int IndexOf(string text, char wanted, int start = 0)
    {
        while (start < text.Length && text[start] != wanted)
            start++;
        return start;
    }

    public static string Part(string text, int start, int end) =>
        start >= end ? "" : end - start == text.Length ? text : text.InternalSubString(start, end - start);

    public static bool EqualsIgnoringCase(ReadOnlySpan<char> text, ReadOnlySpan<char> lowerCaseAscii)
    {
        if (text.Length != lowerCaseAscii.Length)
            return false;
        for (int i = 0; i < text.Length; i++)
        {
            if ((char.IsAsciiLetterUpper(text[i]) ? text[i] | 0x20 : text[i]) != lowerCaseAscii[i])
                return false;
        }
        return true;
    }
}
