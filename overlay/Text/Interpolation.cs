using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Interpolator = System.Runtime.CompilerServices.DefaultInterpolatedStringHandler;

namespace Kiln.Text;

/// <summary>Interpolates without the shared array pool, and with short cuts for the commonest values.</summary>
[Replaces(typeof(Interpolator))]
public static unsafe class Interpolation
{
    private const int LongestString = 0x3FFFFFDF;
    private const int SmallestPage = 4096;

    /// <summary>Text of up to this many characters is copied without a look at its length.</summary>
    private const int BlockLength = 16;

    [Named(".ctor")]
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Start(ref Interpolator self, int literalLength, int formattedCount) =>
        Open(ref self, ScratchBuffers.Capacity(Interpolator.GetDefaultLength(literalLength, formattedCount)));

    [Named(".ctor")]
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Start(ref Interpolator self, int literalLength, int formattedCount, IFormatProvider? provider)
    {
        Start(ref self, literalLength, formattedCount);
        self._provider = provider;
        self._hasCustomFormatter = provider is not null && Interpolator.HasCustomFormatter(provider);
    }

    public static void Clear(ref Interpolator self)
    {
        ScratchBuffers.Give(self._arrayToReturnToPool);
        self._arrayToReturnToPool = null;
        self._chars = default;
        self._pos = 0;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void GrowCore(ref Interpolator self, uint required)
    {
        uint doubled = Math.Min((uint)self._chars.Length * 2, LongestString);
        int capacity = ScratchBuffers.Capacity((int)Math.Min(Math.Max(required, doubled), int.MaxValue));
        char[]? buffer = self._arrayToReturnToPool;
        if (buffer is null || buffer.Length < capacity)
        {
            char[] larger = ScratchBuffers.Take(capacity);
            self.Text.CopyTo(larger);
            ScratchBuffers.Give(buffer);
            self._arrayToReturnToPool = buffer = larger;
        }
        self._chars = buffer.AsSpan(0, capacity);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void AppendLiteral(ref Interpolator self, string value)
    {
        if (value.Length > Room(ref self))
        {
            self.GrowThenCopyString(value);
            return;
        }
        int position = self._pos;
        Buffer.Memmove(ref End(ref self), ref value._firstChar, (nuint)value.Length);
        self._pos = position + value.Length;
    }

    public static void AppendFormatted(ref Interpolator self, string? value)
    {
        if (self._hasCustomFormatter || value is null)
        {
            self.AppendFormattedSlow(value);
            return;
        }
        AppendText(ref self, value);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void AppendFormatted<T>(ref Interpolator self, T value)
    {
        if (typeof(T) == typeof(int))
        {
            AppendInt32(ref self, (int)(object)value!);
        }
        else
        {
            Append(ref self, value, null, default);
        }
    }

    /// <summary>Once this is inlined, a constant format is parsed by folding.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void AppendFormatted<T>(ref Interpolator self, T value, string? format) =>
        Append(ref self, value, format, ShortCuts.Has<T>() ? Specifier.Of(format) : default);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void AppendFormatted<T>(ref Interpolator self, T value, int alignment, string? format)
    {
        int start = self._pos;
        AppendFormatted(ref self, value, format);
        Align(ref self, start, alignment);
    }

    internal static void Open(ref Interpolator self, int capacity)
    {
        char[] buffer = ScratchBuffers.Take(capacity);
        self._provider = null;
        self._arrayToReturnToPool = buffer;
        self._chars = new Span<char>(ref MemoryMarshal.GetArrayDataReference(buffer), capacity);
        self._pos = 0;
        self._hasCustomFormatter = false;
    }

    internal static int Room(ref Interpolator self) => self._chars.Length - self._pos;

    internal static ref char End(ref Interpolator self) => ref Unsafe.Add(ref self._chars._reference, (uint)self._pos);

    internal static Span<char> Rest(ref Interpolator self) => new(ref End(ref self), Room(ref self));

    /// <summary>The count may come from the program, and all else here relies on the position being in the buffer.</summary>
    internal static void Advance(ref Interpolator self, int written)
    {
        if ((uint)(self._pos + written) > (uint)self._chars.Length)
        {
            ThrowHelper.ThrowArgumentOutOfRangeException();
        }
        self._pos += written;
    }

    internal static void Align(ref Interpolator self, int start, int alignment)
    {
        if (alignment != 0)
        {
            self.AppendOrInsertAlignmentIfNeeded(start, alignment);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    internal static void AppendText(ref Interpolator self, string text)
    {
        // Reading past the end of the text is harmless as long as it stays in the same page.
        const uint BlockSize = BlockLength * sizeof(char);
        bool isInOnePage = (nuint)Unsafe.AsPointer(ref text._firstChar) % SmallestPage <= SmallestPage - BlockSize;
        if (text.Length > BlockLength || Room(ref self) < BlockLength || !isInOnePage)
        {
            AppendLiteral(ref self, text);
            return;
        }
        int end = self._pos + text.Length;
        Buffer.Memmove(ref End(ref self), ref text._firstChar, BlockLength);
        self._pos = end;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void AppendInt32(ref Interpolator self, int value)
    {
        if (self._hasCustomFormatter || !ShortCuts.TryDigits(ref self, (uint)value))
        {
            Append(ref self, value, null, default);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Append<T>(ref Interpolator self, T value, string? format, Specifier specifier)
    {
        if (self._hasCustomFormatter)
        {
            self.AppendCustomFormatter(value, format);
            return;
        }
        if (ShortCuts.Has<T>() && ShortCuts.TryAppend(ref self, value, specifier))
        {
            return;
        }
        if (value is ISpanFormattable)
        {
            // Each attempt gets a fresh copy of a struct.
            int written;
            for (T copy = value; !Formatting.TryFormat(ref copy, Rest(ref self), out written, format, self._provider); copy = value)
            {
                self.Grow();
            }
            Advance(ref self, written);
        }
        else if (Formatting.ToText(ref value, format, self._provider) is { } text)
        {
            AppendText(ref self, text);
        }
    }
}
