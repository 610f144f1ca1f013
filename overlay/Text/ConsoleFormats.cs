extern alias System_Console;

using System;
using System.IO;
using System.Runtime.CompilerServices;
using System_Console::System;

namespace Kiln.Text;

/// <summary>
/// Once these are inlined, a constant format is compiled like one of <c>string.Format</c>. Only a writer that the program
/// has set, and that may override these overloads, is given the boxes.
/// </summary>
[Replaces(typeof(Console))]
public static class ConsoleFormats
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Write(string format, object? arg0)
    {
        if (PlainWriter() is { } writer)
        {
            writer.Write(string.Format(null, format, arg0));
            return;
        }
        Intrinsics.Unlikely();
        Console.Out.Write(format, arg0);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Write(string format, object? arg0, object? arg1)
    {
        if (PlainWriter() is { } writer)
        {
            writer.Write(string.Format(null, format, arg0, arg1));
            return;
        }
        Intrinsics.Unlikely();
        Console.Out.Write(format, arg0, arg1);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Write(string format, object? arg0, object? arg1, object? arg2)
    {
        if (PlainWriter() is { } writer)
        {
            writer.Write(string.Format(null, format, arg0, arg1, arg2));
            return;
        }
        Intrinsics.Unlikely();
        Console.Out.Write(format, arg0, arg1, arg2);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Write(string format, ReadOnlySpan<object?> arg)
    {
        if (PlainWriter() is { } writer)
        {
            writer.Write(string.Format(null, format, arg));
            return;
        }
        Intrinsics.Unlikely();
        Console.Out.Write(format, arg);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void WriteLine(string format, object? arg0)
    {
        if (PlainWriter() is { } writer)
        {
            writer.WriteLine(string.Format(null, format, arg0));
            return;
        }
        Intrinsics.Unlikely();
        Console.Out.WriteLine(format, arg0);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void WriteLine(string format, object? arg0, object? arg1)
    {
        if (PlainWriter() is { } writer)
        {
            writer.WriteLine(string.Format(null, format, arg0, arg1));
            return;
        }
        Intrinsics.Unlikely();
        Console.Out.WriteLine(format, arg0, arg1);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void WriteLine(string format, object? arg0, object? arg1, object? arg2)
    {
        if (PlainWriter() is { } writer)
        {
            writer.WriteLine(string.Format(null, format, arg0, arg1, arg2));
            return;
        }
        Intrinsics.Unlikely();
        Console.Out.WriteLine(format, arg0, arg1, arg2);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void WriteLine(string format, ReadOnlySpan<object?> arg)
    {
        if (PlainWriter() is { } writer)
        {
            writer.WriteLine(string.Format(null, format, arg));
            return;
        }
        Intrinsics.Unlikely();
        Console.Out.WriteLine(format, arg);
    }

    /// <summary>The console's writer, if it does nothing with a format but to write the result.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static TextWriter? PlainWriter() => Console.Out is TextWriter.SyncTextWriter { _out: StandardWriter } writer ? writer : null;
}
