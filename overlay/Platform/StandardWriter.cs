extern alias System_Console;

using System;
using System.IO;
using System.Text;

namespace Kiln;

/// <summary>Writes text to standard output or error at once, as the bytes that the locale's encoding gives.</summary>
internal sealed unsafe class StandardWriter(int file) : TextWriter
{
    private const int BufferSize = 2048;
    private const int LongestSequence = 4;
    private const char Replacement = '\uFFFD';

    private readonly Charset _charset = LocaleCharset.Current();
    private readonly byte[] _buffer = new byte[BufferSize];
    private int _length;

    /// <summary>A high surrogate that ended the last write, or 0.</summary>
    private char _pendingHigh;

    public override Encoding Encoding => System_Console::System.ConsolePal.GetConsoleEncoding();

    public override void Write(char value) => Write(new ReadOnlySpan<char>(in value));

    public override void Write(char[]? buffer) => Write(new ReadOnlySpan<char>(buffer));

    public override void Write(char[] buffer, int index, int count)
    {
        ArgumentNullException.ThrowIfNull(buffer);
        ArgumentOutOfRangeException.ThrowIfNegative(index);
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        if (buffer.Length - index < count)
            throw new ArgumentException(SR.Argument_InvalidOffLen);
        Write(new ReadOnlySpan<char>(buffer, index, count));
    }

    public override void Write(string? value) => Write(value.AsSpan());

    public override void Write(ReadOnlySpan<char> buffer)
    {
        Encode(buffer);
        Send();
    }

    public override void WriteLine(string? value) => WriteLine(value.AsSpan());

    public override void WriteLine(ReadOnlySpan<char> buffer)
    {
        Encode(buffer);
        Write(CoreNewLine);
    }

    public override void Flush()
    {
        AppendUnpairedHigh();
        Send();
    }

    public override void Dispose(bool disposing) => Flush();

    private void Encode(ReadOnlySpan<char> text)
    {
        foreach (char unit in text)
        {
            if (_pendingHigh != 0 && char.IsLowSurrogate(unit))
            {
                Append(UnicodeUtility.GetScalarFromUtf16SurrogatePair(_pendingHigh, unit));
                _pendingHigh = '\0';
                continue;
            }
            AppendUnpairedHigh();
            if (char.IsHighSurrogate(unit))
                _pendingHigh = unit;
            else
                Append(char.IsLowSurrogate(unit) ? Replacement : unit);
        }
    }

    private void AppendUnpairedHigh()
    {
        if (_pendingHigh == 0)
            return;
        _pendingHigh = '\0';
        Append(Replacement);
    }

    private void Append(uint scalar)
    {
        if (_length > BufferSize - LongestSequence)
            Send();
        if (scalar < 0x80 || (scalar < 0x100 && _charset == Charset.Latin1))
        {
            _buffer[_length++] = (byte)scalar;
        }
        else if (_charset == Charset.Utf8)
        {
            Rune.UnsafeCreate(scalar).TryEncodeToUtf8(_buffer.AsSpan(_length), out int written);
            _length += written;
        }
        else if (scalar > char.MaxValue)
        {
            _buffer[_length++] = (byte)'?';
            _buffer[_length++] = (byte)'?';
        }
        else
        {
            char similar = _charset == Charset.Latin1 ? EncoderLatin1BestFitFallbackBuffer.TryBestFit((char)scalar) : '\0';
            _buffer[_length++] = (byte)(similar != 0 ? similar : '?');
        }
    }

    private void Send()
    {
        int count = _length;
        _length = 0;
        if (count == 0)
            return;
        fixed (byte* bytes = _buffer)
        {
            if (ConsoleOutput.WriteToTerminal != null)
                ConsoleOutput.WriteToTerminal(file, new ReadOnlySpan<byte>(bytes, count));
            else if (WriteAll(file, bytes, count) is not 0 and int errno)
                ThrowUnlessReaderLeft(errno);
        }
    }

    private static void ThrowUnlessReaderLeft(int errno)
    {
        var failure = new IOException(Utf8Text.Decode(Describe(errno)), errno);
        switch (Interop.Sys.ConvertErrorPlatformToPal(errno))
        {
            case Interop.Error.EPIPE:
                return;
            case Interop.Error.EACCES or Interop.Error.EBADF or Interop.Error.EPERM:
                throw new UnauthorizedAccessException(SR.UnauthorizedAccess_IODenied_NoPathName, failure);
            case Interop.Error.EFBIG:
                throw new ArgumentOutOfRangeException("value", SR.ArgumentOutOfRange_FileLengthTooBig);
            default:
                throw failure;
        }
    }

    [RuntimeImport("kiln_write_all")]
    private static extern int WriteAll(int file, byte* bytes, nint count);

    [RuntimeImport("strerror", Leaf = true)]
    private static extern byte* Describe(int errno);
}
