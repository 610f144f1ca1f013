using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Kiln;

[Replaces(typeof(Monitor))]
public static unsafe class Monitors
{
    public static bool TryEnter_FastPath(object obj) => TryEnterAtOnce(obj, ThreadRecord.CurrentId);

    public static Monitor.EnterHelperResult TryEnter_FastPath_WithTimeout(object obj, int timeout) =>
        TryEnter_FastPath(obj) ? Monitor.EnterHelperResult.Entered : Monitor.EnterHelperResult.Contention;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Enter_Slowpath(object obj) =>
        EnterContended(ThreadRecord.Current, obj, Timeout.Infinite).ThrowIfInterrupted();

    public static int TryEnter_Slowpath(ObjectHandleOnStack obj, int timeout) =>
        EnterContended(ThreadRecord.Current, Target(obj), timeout).ThrowIfInterrupted() == WaitOutcome.Signaled ? 1 : 0;

    public static Monitor.LeaveHelperAction Exit_FastPath(object obj) =>
        TryExit(obj, ThreadRecord.CurrentId) ? Monitor.LeaveHelperAction.None : Monitor.LeaveHelperAction.Error;

    public static void Exit_Slowpath(Monitor.LeaveHelperAction exitBehavior, object obj) => ThrowUnlessOwner(false);

    public static bool IsEnteredNative(object obj) => IsEnteredBy(obj, ThreadRecord.CurrentId);

    public static bool Wait(ObjectHandleOnStack obj, int millisecondsTimeout)
    {
        WaitOutcome outcome = WaitForPulse(ThreadRecord.Current, Target(obj), millisecondsTimeout);
        ThrowUnlessOwner(outcome != WaitOutcome.NotOwner);
        return outcome.ThrowIfInterrupted() == WaitOutcome.Signaled;
    }

    public static void Pulse(ObjectHandleOnStack obj) =>
        ThrowUnlessOwner(TryPulse(Target(obj), ThreadRecord.CurrentId, all: false));

    public static void PulseAll(ObjectHandleOnStack obj) =>
        ThrowUnlessOwner(TryPulse(Target(obj), ThreadRecord.CurrentId, all: true));

    public static long GetLockContentionCount() => Contentions();

    private static object Target(ObjectHandleOnStack handle) => Unsafe.AsRef<object>(handle._ptr);

    private static void ThrowUnlessOwner(bool owner)
    {
        if (!owner)
            throw new SynchronizationLockException();
    }

    [RuntimeImport("kiln_monitor_try_enter", Leaf = true)]
    private static extern bool TryEnterAtOnce(object obj, int threadId);

    [RuntimeImport("kiln_monitor_enter")]
    private static extern WaitOutcome EnterContended(ThreadRecord* me, object obj, int milliseconds);

    [RuntimeImport("kiln_monitor_exit", Leaf = true)]
    private static extern bool TryExit(object obj, int threadId);

    [RuntimeImport("kiln_monitor_is_entered", Leaf = true)]
    private static extern bool IsEnteredBy(object obj, int threadId);

    [RuntimeImport("kiln_monitor_wait")]
    private static extern WaitOutcome WaitForPulse(ThreadRecord* me, object obj, int milliseconds);

    [RuntimeImport("kiln_monitor_pulse", Leaf = true)]
    private static extern bool TryPulse(object obj, int threadId, bool all);

    [RuntimeImport("kiln_monitor_contentions", Leaf = true)]
    private static extern long Contentions();
}
