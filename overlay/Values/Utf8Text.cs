using System;
using System.Runtime.CompilerServices;
using System.Text;

namespace Kiln;

/// <summary>Reads names, arguments and variables. Every program does, so it avoids the library's much larger decoder.</summary>
internal static unsafe class Utf8Text
{
    /// <summary>The text ends with a zero. Each invalid sequence becomes U+FFFD.</summary>
    internal static string Decode(byte* text)
    {
        int length = 0;
        for (byte* next = text; *next != 0;)
        {
            length += Read(ref next).Utf16SequenceLength;
        }
        if (length == 0)
        {
            return "";
        }

        string decoded = string.FastAllocateString(length);
        for (int i = 0; i < length; i++)
        {
            Rune rune = Read(ref text);
            ref char unit = ref Unsafe.Add(ref decoded._firstChar, i);
            if (rune.IsBmp)
            {
                unit = (char)rune.Value;
                continue;
            }
            UnicodeUtility.GetUtf16SurrogatesFromSupplementaryPlaneScalar((uint)rune.Value, out unit, out Unsafe.Add(ref unit, 1));
            i++;
        }
        return decoded;
    }

    private static Rune Read(ref byte* text)
    {
        // Decoding stops at the zero, so nothing past it is read.
        Rune.DecodeFromUtf8(new ReadOnlySpan<byte>(ref *text, 4), out Rune rune, out int consumed);
        text += consumed;
        return rune;
    }
}
