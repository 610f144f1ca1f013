using System;
using System.IO;
using System.Text;
using System.Threading;

namespace Kiln;

/// <summary>What the state machines of a program call when the explorer has built it for a traced run.</summary>
public static class Tracing
{
    private const int MostCalls = 2000;

    private static readonly Lock s_lock = new();

    // Unbuffered, so that a program that is stopped leaves its trace.
    private static readonly FileStream s_file = new(
        Environment.GetEnvironmentVariable("KILN_TRACE") ?? "/dev/null", FileMode.Append, FileAccess.Write, FileShare.Read, 0);

    private static int s_calls;

    /// <summary>Gives the number of this call of <c>MoveNext</c>.</summary>
    public static int Enter(int machine, int state)
    {
        if (Volatile.Read(ref s_calls) == MostCalls)
            return MostCalls;
        lock (s_lock)
        {
            if (s_calls == MostCalls)
                return MostCalls;
            Write(FormattableString.Invariant($"{machine} {state} {Environment.CurrentManagedThreadId}\n"));
            return s_calls++;
        }
    }

    public static void Store(int call, int state)
    {
        if (call == MostCalls)
            return;
        lock (s_lock)
            Write(FormattableString.Invariant($"{call} {state}\n"));
    }

    private static void Write(string record) => s_file.Write(Encoding.ASCII.GetBytes(record));
}
