using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>Reads the compiler's names. Every program does, so it avoids the library's much larger, validating decoder.</summary>
internal static unsafe class Utf8Text
{
    /// <summary>The text must be valid UTF-8 and end with a zero.</summary>
    internal static string Decode(byte* text)
    {
        int length = 0;
        for (byte* next = text; *next != 0; next++)
        {
            length += *next >= 0xF0 ? 2 : IsContinuation(*next) ? 0 : 1;
        }
        if (length == 0)
        {
            return "";
        }

        string decoded = string.FastAllocateString(length);
        for (int i = 0; i < length; i++)
        {
            int scalar = *text++;
            scalar &= scalar >= 0xF0 ? 0x07 : scalar >= 0xE0 ? 0x0F : scalar >= 0xC0 ? 0x1F : 0x7F;
            while (IsContinuation(*text))
            {
                scalar = scalar << 6 | *text++ & 0x3F;
            }
            if (scalar > char.MaxValue)
            {
                Unsafe.Add(ref decoded._firstChar, i++) = (char)(0xD800 + (scalar - 0x10000 >> 10));
                scalar = 0xDC00 + (scalar & 0x3FF);
            }
            Unsafe.Add(ref decoded._firstChar, i) = (char)scalar;
        }
        return decoded;
    }

    private static bool IsContinuation(byte unit) => (unit & 0xC0) == 0x80;
}
