using System;
using System.Runtime.CompilerServices;
using System.Text;
using Interpolator = System.Runtime.CompilerServices.DefaultInterpolatedStringHandler;

namespace Kiln.Text;

// A composer takes the pieces of a composite format in order. For a constant format the compiler writes the calls:
// Start, then AppendLiteral or AppendObject for each piece, then Finish. It turns AppendObject of a new box into
// AppendValue.

/// <summary>For <see cref="string.Format(string, object)"/>.</summary>
internal ref struct StringComposer
{
    private const int ExpectedItemLength = 8;

    private Interpolator handler;
    private ICustomFormatter? formatter;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal void Start(IFormatProvider? provider, int formatLength, int argumentCount)
    {
        Interpolation.Open(ref handler, ScratchBuffers.Capacity(formatLength + argumentCount * ExpectedItemLength));
        handler._provider = provider;
        formatter = Formatting.CustomFormatter(provider);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal void AppendLiteral(string text) => handler.AppendLiteral(text);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal void AppendCharacter(char value)
    {
        handler.EnsureCapacityForAdditionalChars(1);
        Interpolation.End(ref handler) = value;
        handler._pos++;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    internal void AppendObject(object? value, int alignment, string? format) => Append(ref value, alignment, format, format, Specifier.Of(format));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal void AppendValue<T>(ref T value, int alignment, string? format) =>
        Append(ref value, alignment, format, format, ShortCuts.Has<T>() ? Specifier.Of(format) : default);

    internal string Finish() => handler.ToStringAndClear();

    /// <summary><paramref name="formatText"/> is the same as <paramref name="format"/>, or null when no string has been made of it.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    internal void Append<T>(ref T value, int alignment, scoped ReadOnlySpan<char> format, string? formatText, Specifier specifier)
    {
        int start = handler._pos;
        string? text = formatter?.Format(formatText ??= TextOf(format), value, handler._provider) ?? value as string;
        if (text is null && !ShortCuts.TryAppend(ref handler, value, specifier))
        {
            // Text that is aligned to the right comes from ToString, which only a type of the program's can tell.
            bool formatsInPlace = alignment <= 0 || typeof(T).IsPrimitive || typeof(T).IsEnum
                || value is decimal or DateTime or DateTimeOffset or TimeSpan or Guid;
            if (formatsInPlace && value is ISpanFormattable
                && Formatting.TryFormat(ref value, Interpolation.Rest(ref handler), out int written, format, handler._provider))
            {
                Interpolation.Advance(ref handler, written);
            }
            else
            {
                text = Formatting.ToText(ref value, value is IFormattable ? formatText ?? TextOf(format) : null, handler._provider);
            }
        }
        if (text is not null)
        {
            Interpolation.AppendText(ref handler, text);
        }
        Interpolation.Align(ref handler, start, alignment);
    }

    private static string? TextOf(ReadOnlySpan<char> format) => format.IsEmpty ? null : new string(format);
}

/// <summary>For <see cref="StringBuilder.AppendFormat(string, object)"/>.</summary>
internal struct BuilderComposer
{
    private StringBuilder builder;
    private IFormatProvider? provider;
    private ICustomFormatter? formatter;

    internal void Start(StringBuilder builder, IFormatProvider? provider)
    {
        this.builder = builder;
        this.provider = provider;
        formatter = Formatting.CustomFormatter(provider);
    }

    internal readonly void AppendLiteral(string text) => builder.Append(text);

    [MethodImpl(MethodImplOptions.NoInlining)]
    internal readonly void AppendObject(object? value, int alignment, string? format) => AppendValue(ref value, alignment, format);

    internal readonly void AppendValue<T>(ref T value, int alignment, string? format)
    {
        string? text = formatter?.Format(format, value, provider);
        if (text is null && alignment <= 0 && value is ISpanFormattable
            && Formatting.TryFormat(ref value, builder.RemainingCurrentChunk, out int written, format, provider))
        {
            if ((uint)written > (uint)builder.RemainingCurrentChunk.Length)
            {
                ThrowHelper.ThrowFormatInvalidString();
            }
            builder.m_ChunkLength += written;
            Pad(-alignment - written);
            return;
        }
        text ??= Formatting.ToText(ref value, format, provider) ?? "";
        Pad(alignment - text.Length);
        builder.Append(text);
        Pad(-alignment - text.Length);
    }

    internal readonly StringBuilder Finish() => builder;

    private readonly void Pad(int count)
    {
        if (count > 0)
        {
            builder.Append(' ', count);
        }
    }
}
