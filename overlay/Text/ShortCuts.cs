using System;
using System.Buffers.Text;
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using static Kiln.Text.Interpolation;
using Interpolator = System.Runtime.CompilerServices.DefaultInterpolatedStringHandler;

namespace Kiln.Text;

/// <summary>The commonest values and formats, written straight into the buffer. All else is left to the library.</summary>
internal static unsafe class ShortCuts
{
    /// <summary>Digits are written as one vector of this many.</summary>
    private const int Width = 8;
    private const uint Limit = 100_000_000;

    internal static bool Has<T>() => typeof(T).IsEnum || typeof(T) == typeof(int) || typeof(T) == typeof(long)
        || typeof(T) == typeof(uint) || typeof(T) == typeof(double) || typeof(T) == typeof(float);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static bool TryAppend<T>(ref Interpolator handler, T value, Specifier format)
    {
        if (!typeof(T).IsEnum)
        {
            return value switch
            {
                int number => TryInteger(ref handler, number, format),
                long number => TryInteger(ref handler, number, format),
                uint number => TryInteger(ref handler, number, format),
                double number => TryFixedPoint(ref handler, number, format),
                float number => TryFixedPoint(ref handler, number, format),
                _ => false,
            };
        }
        if (format.IsEmpty && EnumNames<T>.Of(value) is { } name)
        {
            AppendText(ref handler, name);
            return true;
        }
        return false;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static bool TryDigits(ref Interpolator handler, uint value)
    {
        if (value >= Limit || Room(ref handler) < Width)
        {
            return false;
        }
        AppendDigits(ref handler, value, 1);
        return true;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static bool TryInteger(ref Interpolator handler, long value, Specifier format)
    {
        int digits = format.Digits is 0 or Specifier.NoDigits ? 1 : format.Digits;
        if (format.Letter is not ('\0' or 'D' or 'd') || digits > Width || (ulong)(value + Limit - 1) >= 2 * Limit - 1 || Room(ref handler) <= Width)
        {
            return false;
        }
        if (value < 0)
        {
            if (NumberFormatInfo.GetInstance(handler._provider).NegativeSign is not [char sign])
            {
                return false;
            }
            AppendCharacter(ref handler, sign);
        }
        AppendDigits(ref handler, (uint)Math.Abs(value), digits);
        return true;
    }

    private static bool TryFixedPoint(ref Interpolator handler, double value, Specifier format)
    {
        if (format.Letter is not ('F' or 'f') || format.Digits > Width || Room(ref handler) < 2 * Width + 2)
        {
            return false;
        }
        ulong scaled = FixedPoint.Scale(value, format.Digits), unit = FixedPoint.PowerOfTen(format.Digits);
        (ulong whole, ulong fraction) = Math.DivRem(scaled, unit);
        if (scaled == 0 || whole >= Limit
            || NumberFormatInfo.GetInstance(handler._provider) is not { NegativeSign: [char sign], NumberDecimalSeparator: [char point] })
        {
            return false;
        }
        if (value < 0)
        {
            AppendCharacter(ref handler, sign);
        }
        AppendDigits(ref handler, (uint)whole, 1);
        if (format.Digits > 0)
        {
            AppendCharacter(ref handler, point);
            AppendDigits(ref handler, (uint)fraction, format.Digits);
        }
        return true;
    }

    private static void AppendCharacter(ref Interpolator handler, char value)
    {
        End(ref handler) = value;
        handler._pos++;
    }

    /// <summary>Splits the number into halves three times, within one word, so that no branch depends on its length.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void AppendDigits(ref Interpolator handler, uint value, int fewest)
    {
        ulong parts = value / 10_000 | (ulong)(value % 10_000) << 32;
        ulong leading = parts * 10_486 >> 20 & 0x7F_0000_007F;
        parts = leading | parts - 100 * leading << 16;
        leading = parts * 103 >> 10 & 0xF_000F_000F_000F;
        parts = leading | parts - 10 * leading << 8;

        int skipped = Width - Math.Max(FormattingHelpers.CountDigits(value), fewest), end = handler._pos + Width - skipped;
        ulong characters = parts + 0x3030_3030_3030_3030 >> 8 * skipped;
        Vector128.WidenLower(Vector128.CreateScalar(characters).AsByte()).StoreUnsafe(ref Unsafe.As<char, ushort>(ref End(ref handler)));
        handler._pos = end;
    }
}
