using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Kiln;

[Replaces(typeof(Thread))]
public static unsafe class Threads
{
    public static void Initialize(Thread self) => Bind(self, ThreadRecord.Create());

    public static Thread InitializeCurrentThread()
    {
        var thread = Unsafe.As<Thread>(Intrinsics.Allocate(Intrinsics.Constructed<Thread>()));
        ThreadRecord.Retain(ThreadRecord.Current);
        Bind(thread, ThreadRecord.Current);
        return Thread.t_currentThread = thread;
    }

    private static void Bind(Thread thread, ThreadRecord* record)
    {
        thread._DONT_USE_InternalThread = (nint)record;
        thread._managedThreadId = ThreadRecord.Id(record);
        thread._priority = (int)ThreadPriority.Normal;
    }

    public static void InternalFinalize(Thread self)
    {
        nint record = Interlocked.Exchange(ref self._DONT_USE_InternalThread, 0);
        if (record != 0)
            ThreadRecord.Release((ThreadRecord*)record);
    }

    public static void StartCore(Thread self)
    {
        lock (self)
        {
            if (!IsUnstarted(self))
                throw new ThreadStateException("Thread is running or terminated; it cannot restart.");
            var handle = GCHandle.Alloc(self);
            if (!ThreadRecord.Start(ThreadRecord.Of(self), (nuint)self._startHelper!._maxStackSize, &Run, (nint)handle))
            {
                handle.Free();
                throw new OutOfMemoryException();
            }
        }
    }

    private static void Run(nint argument)
    {
        var handle = (GCHandle)argument;
        Thread thread = Thread.t_currentThread = (Thread)handle.Target!;
        handle.Free();
        ThreadRecord.SetCurrent(ThreadRecord.Of(thread));
        ThreadNameChanged(thread, thread._name);
        try
        {
            thread.StartCallback();
        }
        catch (Exception exception) when (Failure.ReportUnhandled(exception))
        {
            Failure.Abort();
        }
        thread._isDead = true;
    }

    private static bool IsUnstarted(Thread thread) => (thread.ThreadState & ThreadState.Unstarted) != 0;

    public static bool Join(ObjectHandleOnStack thread, int millisecondsTimeout)
    {
        var other = Unsafe.AsRef<Thread>(thread._ptr);
        if (IsUnstarted(other))
            throw new ThreadStateException("Thread has not been started.");
        WaitOutcome outcome = ThreadRecord.Join(ThreadRecord.Current, ThreadRecord.Of(other), millisecondsTimeout);
        GC.KeepAlive(other);
        return outcome.ThrowIfInterrupted() == WaitOutcome.Signaled;
    }

    public static void SleepInternal(int millisecondsTimeout) =>
        ThreadRecord.Sleep(ThreadRecord.Current, millisecondsTimeout).ThrowIfInterrupted();

    public static Interop.BOOL YieldInternal()
    {
        YieldProcessor();
        return Interop.BOOL.TRUE;
    }

    // Spinning for long must not hold up a collection, so it is cut up by this loop, which polls.
    public static void SpinWait(int iterations)
    {
        const int Strip = 64;
        for (; iterations > 0; iterations -= Strip)
            Spin(Math.Min(iterations, Strip));
    }

    public static int get_OptimalMaxSpinWaitsPerSpinIteration() => 8;

    public static int GetThreadState(ThreadHandle t) => (int)ThreadRecord.State((ThreadRecord*)t._ptr);

    public static Interop.BOOL GetIsBackground(ThreadHandle t) =>
        ((ThreadState)GetThreadState(t) & ThreadState.Background) != 0 ? Interop.BOOL.TRUE : Interop.BOOL.FALSE;

    public static void SetIsBackground(ThreadHandle t, Interop.BOOL value) =>
        ThreadRecord.SetBackground((ThreadRecord*)t._ptr, value != Interop.BOOL.FALSE);

    public static void Interrupt(ThreadHandle t) => ThreadRecord.Interrupt((ThreadRecord*)t._ptr);

    // Linux's ordinary scheduler has one priority for all threads, so, as on CoreCLR, the value is only remembered.
    public static void SetPriority(ObjectHandleOnStack thread, int priority)
    {
        var self = Unsafe.AsRef<Thread>(thread._ptr);
        if (self._isDead)
            throw new ThreadStateException(SR.ThreadState_Dead_Priority);
        if ((uint)priority > (uint)ThreadPriority.Highest)
            throw new ArgumentOutOfRangeException(null, SR.Argument_InvalidFlag);
        self._priority = priority;
    }

    // The main thread's name is the process's, so it is left alone.
    public static void ThreadNameChanged(Thread self, string? value)
    {
        if (value is null || self != Thread.t_currentThread || self._managedThreadId == 1)
            return;
        fixed (char* name = value)
            SetName(name, (nuint)value.Length);
    }

    public static ulong GetCurrentOSThreadId() => Interop.Sys.TryGetUInt32OSThreadId();

    [RuntimeImport("kiln_thread_yield")]
    private static extern void YieldProcessor();

    [RuntimeImport("kiln_thread_spin", Leaf = true)]
    private static extern void Spin(int iterations);

    [RuntimeImport("kiln_thread_set_name", Leaf = true)]
    private static extern void SetName(char* name, nuint length);
}

[Replaces(typeof(RuntimeHelpers))]
public static unsafe class StackSpace
{
    [ThreadStatic] private static nuint t_limit;

    public static bool TryEnsureSufficientExecutionStack()
    {
        if (t_limit == 0)
            t_limit = Limit();
        return (nuint)Intrinsics.FrameAddress() >= t_limit;
    }

    [RuntimeImport("kiln_thread_stack_limit", Leaf = true)]
    private static extern nuint Limit();
}

[Replaces(typeof(Interlocked))]
public static class ProcessWideBarrier
{
    public static void _MemoryBarrierProcessWide() => Barrier();

    [RuntimeImport("kiln_process_wide_barrier", Leaf = true)]
    private static extern void Barrier();
}
