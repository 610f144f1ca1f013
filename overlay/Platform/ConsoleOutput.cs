extern alias System_Console;

using System;
using System.IO;
using System.Text;
using System.Threading;
using System_Console::System;
using FileDescriptors = System_Console::Interop.Sys.FileDescriptors;

namespace Kiln;

/// <summary>
/// Gives <c>Console.Out</c> and <c>Console.Error</c> a <see cref="StandardWriter"/>. The class library's own writers
/// need streams, encodings, terminfo and signals, so they take over only when the program uses a feature of those.
/// </summary>
[Replaces(typeof(Console))]
public static unsafe class ConsoleOutput
{
    private const int StandardOutput = 1;
    private const int StandardError = 2;

    /// <summary>Set once the program has chosen or registered an encoding.</summary>
    private static delegate*<int, TextWriter> s_createEncodingWriter;

    /// <summary>Set once the program uses the terminal, whose cursor must then be followed.</summary>
    internal static delegate*<int, ReadOnlySpan<byte>, void> WriteToTerminal;

    public static TextWriter get_Out() => Volatile.Read(ref Console.s_out) ?? Open(ref Console.s_out, StandardOutput);

    public static TextWriter get_Error() => Volatile.Read(ref Console.s_error) ?? Open(ref Console.s_error, StandardError);

    private static TextWriter Open(ref TextWriter writer, int file)
    {
        lock (Console.s_syncObject)
        {
            if (writer is null)
            {
                var create = s_createEncodingWriter;
                Volatile.Write(ref writer, create != null ? create(file) : TextWriter.Synchronized(new StandardWriter(file)));
            }
            return writer;
        }
    }

    internal static void UseEncodings() => s_createEncodingWriter = &CreateEncodingWriter;

    private static TextWriter CreateEncodingWriter(int file) =>
        Console.CreateOutputWriter(file == StandardOutput ? ConsolePal.OpenStandardOutput() : ConsolePal.OpenStandardError());

    internal static void UseTerminal() => WriteToTerminal = &WriteAndFollowCursor;

    private static void WriteAndFollowCursor(int file, ReadOnlySpan<byte> bytes) =>
        ConsolePal.WriteFromConsoleStream(file == StandardOutput ? FileDescriptors.STDOUT_FILENO : FileDescriptors.STDERR_FILENO, bytes);
}

[Replaces(typeof(ConsolePal))]
public static class ConsoleFeatures
{
    public static void SetConsoleOutputEncoding(Encoding enc) => ConsoleOutput.UseEncodings();

    public static void EnsureConsoleInitialized()
    {
        if (ConsolePal.s_initialized)
            return;
        ConsolePal.EnsureInitializedCore();
        ConsoleOutput.UseTerminal();
    }
}

/// <summary>A provider may know the character set that the locale names.</summary>
[Replaces(typeof(Encoding))]
public static class EncodingProviders
{
    public static void RegisterProvider(EncodingProvider provider)
    {
        EncodingProvider.AddProvider(provider);
        ConsoleOutput.UseEncodings();
    }
}
