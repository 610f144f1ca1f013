using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>The ways in which a program ends with a message on standard error and <c>SIGABRT</c>.</summary>
internal static unsafe class Failure
{
    internal const int StandardError = 2;

    /// <summary>
    /// The filter at the root of each thread, whose clause then aborts: CoreCLR also reports first, then runs the
    /// <c>finally</c> blocks.
    /// </summary>
    internal static bool ReportUnhandled(Exception exception)
    {
        AppContext.OnUnhandledException(exception);
        Report("Unhandled exception. " + Describe(exception) + "\n");
        return true;
    }

    [DoesNotReturn, MethodImpl(MethodImplOptions.NoInlining)]
    internal static void AbortWithTrace(string heading, Exception? cause)
    {
        string trace = TraceLine.Format(Frames.Callers((FrameRecord*)Intrinsics.FrameAddress()));
        Report(string.Concat(heading, "\n", trace, "\n"));
        if (cause is not null)
        {
            Report(Describe(cause) + "\n");
        }
        Abort();
    }

    [DoesNotReturn, RuntimeImport("abort", Leaf = true)]
    internal static extern void Abort();

    private static string Describe(Exception exception)
    {
        try
        {
            return exception.ToString();
        }
        catch
        {
            return "\n   Cannot print exception string because Exception.ToString() failed.";
        }
    }

    private static void Report(string text)
    {
        try
        {
            new StandardWriter(StandardError).Write(text);
        }
        catch
        {
            // There is nowhere left to say that standard error is closed.
        }
    }
}

public static partial class Helpers
{
    /// <summary>Ends a program that needs what kiln cannot do. No handler sees it, so it is never mistaken for a result.</summary>
    [DoesNotReturn, MethodImpl(MethodImplOptions.NoInlining)]
    public static void Refuse(string what) => Failure.AbortWithTrace("kiln does not support " + what, null);
}

[Replaces(typeof(Environment))]
public static class FailFastOverlay
{
    public static void FailFast(string? message) => FailFast(message, null, null);

    public static void FailFast(string? message, Exception? exception) => FailFast(message, exception, null);

    public static void FailFast(string? message, Exception? exception, string? source) =>
        Failure.AbortWithTrace(string.Concat("Process terminated.\n", source is null ? null : source + "\n", message), exception);
}
