using System;
using System.Runtime.Loader;
using System.Threading;

namespace Kiln;

public static unsafe partial class Helpers
{
    /// <summary>Runs the program, and gives its exit code.</summary>
    public static int Start(int argc, byte** argv)
    {
        StackOverflow.Install();
        Finalization.Install();
        ThreadRecord.SetCurrent(ThreadRecord.AdoptMain());
        CommandLine.Remember(argc, argv);
        try
        {
            Lifetime.ExitCode = Intrinsics.CallEntryPoint(CommandLine.Arguments(first: 1));
        }
        catch (Exception exception) when (Failure.ReportUnhandled(exception))
        {
            Failure.Abort();
        }
        ThreadRecord.WaitForForegroundThreads(ThreadRecord.Current);
        Lifetime.AnnounceExit();
        return Lifetime.ExitCode;
    }

    /// <summary>Runs once, before the first export. It takes what <see cref="Start"/> does, and runs none of the user's code.</summary>
    public static int StartLibrary(int argc, byte** argv)
    {
        Finalization.Install();
        CommandLine.Remember(argc, argv);
        Intrinsics.KeepExports();
        return 0;
    }

    public static int ExitCode() => Lifetime.ExitCode;
}

[Replaces(typeof(Environment))]
public static class Lifetime
{
    internal static int ExitCode;
    private static int s_exitingThread;

    public static int get_ExitCode() => ExitCode;

    public static void set_ExitCode(int value) => ExitCode = value;

    public static void _Exit(int exitCode)
    {
        ExitCode = exitCode;
        AnnounceExit();
        ExitProcess(ExitCode);
    }

    /// <summary>Raises <c>ProcessExit</c> once. It returns only on the first thread that asked to exit.</summary>
    internal static void AnnounceExit()
    {
        int earlier = Interlocked.CompareExchange(ref s_exitingThread, ThreadRecord.CurrentId, 0);
        if (earlier == ThreadRecord.CurrentId)
            return;
        while (earlier != 0)
            SleepForEver();
        try
        {
            if (Intrinsics.Exists<AssemblyLoadContext>())
                AssemblyLoadContext.OnProcessExit();
            AppDomain.OnProcessExit();
        }
        catch (Exception exception) when (Failure.ReportUnhandled(exception))
        {
            Failure.Abort();
        }
    }

    private static unsafe void SleepForEver() => ThreadRecord.Sleep(ThreadRecord.Current, Timeout.Infinite);

    [RuntimeImport("kiln_exit")]
    private static extern void ExitProcess(int code);
}

[Replaces(typeof(Environment))]
public static unsafe class CommandLine
{
    private static int s_count;
    private static byte** s_values;

    internal static void Remember(int argc, byte** argv)
    {
        s_count = argc;
        s_values = argv;
    }

    internal static string[] Arguments(int first)
    {
        var arguments = new string[s_count > first ? s_count - first : 0];
        for (int i = 0; i < arguments.Length; i++)
            arguments[i] = Utf8Text.Decode(s_values[first + i]);
        return arguments;
    }

    public static string[] GetCommandLineArgsNative()
    {
        // A library is given none.
        string[] arguments = s_count > 0 ? Arguments(first: 0) : [""];
        if (Environment.ProcessPath is string path)
            arguments[0] = path;
        return arguments;
    }
}
