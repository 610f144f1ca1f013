using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Kiln;

public static partial class Helpers
{
    public static int CurrentThreadId() => ThreadRecord.CurrentId;
}

/// <summary>The runtime's half of a thread. A running thread has one even before it has a <see cref="Thread"/>.</summary>
internal unsafe struct ThreadRecord
{
    [ThreadStatic] private static ThreadRecord* t_current;
    [ThreadStatic] private static int t_currentId;

    public static ThreadRecord* Current => t_current != null ? t_current : AdoptCurrent();

    public static int CurrentId
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => t_currentId != 0 ? t_currentId : Id(AdoptCurrent());
    }

    public static ThreadRecord* Of(Thread thread) => (ThreadRecord*)thread.GetNativeHandle()._ptr;

    public static void SetCurrent(ThreadRecord* record)
    {
        t_current = record;
        t_currentId = Id(record);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static ThreadRecord* AdoptCurrent()
    {
        SetCurrent(Adopt());
        return t_current;
    }

    [RuntimeImport("kiln_thread_create", Leaf = true)]
    public static extern ThreadRecord* Create();

    [RuntimeImport("kiln_thread_adopt_main", Leaf = true)]
    public static extern ThreadRecord* AdoptMain();

    [RuntimeImport("kiln_thread_adopt", Leaf = true)]
    private static extern ThreadRecord* Adopt();

    [RuntimeImport("kiln_thread_retain", Leaf = true)]
    public static extern void Retain(ThreadRecord* record);

    [RuntimeImport("kiln_thread_release", Leaf = true)]
    public static extern void Release(ThreadRecord* record);

    [RuntimeImport("kiln_thread_id", Leaf = true)]
    public static extern int Id(ThreadRecord* record);

    [RuntimeImport("kiln_thread_start", Leaf = true)]
    public static extern bool Start(ThreadRecord* record, nuint stackSize, delegate*<nint, void> body, nint argument);

    [RuntimeImport("kiln_thread_state", Leaf = true)]
    public static extern ThreadState State(ThreadRecord* record);

    [RuntimeImport("kiln_thread_set_background", Leaf = true)]
    public static extern void SetBackground(ThreadRecord* record, bool background);

    [RuntimeImport("kiln_thread_interrupt", Leaf = true)]
    public static extern void Interrupt(ThreadRecord* record);

    [RuntimeImport("kiln_thread_join")]
    public static extern WaitOutcome Join(ThreadRecord* me, ThreadRecord* other, int milliseconds);

    [RuntimeImport("kiln_thread_sleep")]
    public static extern WaitOutcome Sleep(ThreadRecord* me, int milliseconds);

    [RuntimeImport("kiln_wait_for_foreground_threads")]
    public static extern void WaitForForegroundThreads(ThreadRecord* main);
}
