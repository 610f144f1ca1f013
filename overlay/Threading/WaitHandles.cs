using System;
using System.Runtime.InteropServices;
using System.Threading;
using Microsoft.Win32.SafeHandles;

namespace Kiln;

[Replaces(typeof(WaitHandle))]
public static unsafe class WaitHandles
{
    public static int WaitOneCore(nint waitHandle, int millisecondsTimeout, bool useTrivialWaits) =>
        NamedMutex.Is(Valid(waitHandle))
            ? NamedMutex.Wait(waitHandle, millisecondsTimeout)
            : (int)WaitOne(ThreadRecord.Current, waitHandle, millisecondsTimeout, !useTrivialWaits).ThrowIfInterrupted();

    public static int WaitMultipleIgnoringSyncContextCore(ReadOnlySpan<nint> waitHandles, bool waitAll, int millisecondsTimeout)
    {
        for (int i = 0; i < waitHandles.Length; i++)
        {
            if (NamedMutex.Is(Valid(waitHandles[i])))
            {
                return waitHandles.Length == 1
                    ? NamedMutex.Wait(waitHandles[0], millisecondsTimeout)
                    : throw new PlatformNotSupportedException("Wait operations on multiple wait handles including a named synchronization primitive are not supported on this platform.");
            }
            for (int earlier = 0; waitAll && earlier < i; earlier++)
            {
                if (waitHandles[earlier] == waitHandles[i])
                    throw new DuplicateWaitObjectException();
            }
        }
        fixed (nint* handles = waitHandles)
            return (int)WaitMany(ThreadRecord.Current, handles, waitHandles.Length, waitAll, millisecondsTimeout).ThrowIfInterrupted();
    }

    public static int SignalAndWait(nint waitHandleToSignal, nint waitHandleToWaitOn, int millisecondsTimeout)
    {
        if (NamedMutex.Is(Valid(waitHandleToSignal) | Valid(waitHandleToWaitOn)))
            Helpers.Refuse("WaitHandle.SignalAndWait with a named mutex");
        WaitOutcome outcome = SignalThenWait(ThreadRecord.Current, waitHandleToSignal, waitHandleToWaitOn, millisecondsTimeout);
        if (outcome == WaitOutcome.NotOwner)
            throw new ApplicationException("Attempt to release mutex not owned by caller.\n (0x80070120)") { HResult = unchecked((int)0x80070120) };
        return (int)outcome.ThrowIfInterrupted();
    }

    internal static nint Valid(nint handle) =>
        handle is 0 or -1 ? throw new InvalidOperationException(SR.Argument_InvalidHandle) : handle;

    [RuntimeImport("kiln_wait_one")]
    private static extern WaitOutcome WaitOne(ThreadRecord* me, nint handle, int milliseconds, bool interruptible);

    [RuntimeImport("kiln_wait_many")]
    private static extern WaitOutcome WaitMany(ThreadRecord* me, nint* handles, nint count, bool all, int milliseconds);

    [RuntimeImport("kiln_signal_and_wait")]
    private static extern WaitOutcome SignalThenWait(ThreadRecord* me, nint signal, nint wait, int milliseconds);
}

/// <summary>Keeps a wait handle open for the length of a call.</summary>
internal readonly ref struct OpenWaitHandle
{
    private readonly SafeWaitHandle _owner;

    public OpenWaitHandle(SafeWaitHandle owner)
    {
        bool added = false;
        owner.DangerousAddRef(ref added);
        _owner = owner;
    }

    public nint Value => WaitHandles.Valid(_owner.DangerousGetHandle());

    public void Dispose() => _owner.DangerousRelease();
}

/// <summary>CoreCLR imitates these Win32 functions on every system. Names never get here: the callers refuse them.</summary>
[Replaces(typeof(Interop.Kernel32))]
public static unsafe class WaitableObjects
{
    private const uint ManualReset = 1;
    private const uint InitiallySet = 2;

    public static SafeWaitHandle CreateEventEx(nint lpSecurityAttributes, string? name, uint flags, uint desiredAccess) =>
        Created(CreateEvent((flags & ManualReset) != 0, (flags & InitiallySet) != 0));

    public static SafeWaitHandle CreateSemaphoreEx(
        nint lpSecurityAttributes, int initialCount, int maximumCount, string? name, uint flags, uint desiredAccess) =>
        Created(CreateSemaphore(initialCount, maximumCount));

    internal static SafeWaitHandle Created(nint handle)
    {
        // The callers look here for "it already existed".
        Marshal.SetLastPInvokeError(0);
        return new SafeWaitHandle(handle, ownsHandle: true);
    }

    public static string GetMessage(int errorCode) => NamedMutex.Describe(errorCode);

    public static bool SetEvent(SafeWaitHandle handle) => ChangeEvent(handle, set: true);

    public static bool ResetEvent(SafeWaitHandle handle) => ChangeEvent(handle, set: false);

    private static bool ChangeEvent(SafeWaitHandle handle, bool set)
    {
        using var open = new OpenWaitHandle(handle);
        SetEventState(open.Value, set);
        return true;
    }

    public static bool ReleaseSemaphore(SafeWaitHandle handle, int releaseCount, out int previousCount)
    {
        using var open = new OpenWaitHandle(handle);
        previousCount = Release(ThreadRecord.Current, open.Value, releaseCount);
        return previousCount >= 0;
    }

    public static bool ReleaseMutex(SafeWaitHandle handle)
    {
        using var open = new OpenWaitHandle(handle);
        return NamedMutex.Is(open.Value) ? NamedMutex.Release(open.Value) : ReleaseSemaphore(handle, 1, out _);
    }

    public static bool CloseHandle(nint handle)
    {
        if (NamedMutex.Is(handle))
            NamedMutex.Close(handle);
        else
            Close(handle);
        return true;
    }

    [RuntimeImport("kiln_event_create", Leaf = true)]
    private static extern nint CreateEvent(bool manualReset, bool set);

    [RuntimeImport("kiln_semaphore_create", Leaf = true)]
    private static extern nint CreateSemaphore(int count, int maximum);

    [RuntimeImport("kiln_event_set", Leaf = true)]
    private static extern void SetEventState(nint handle, bool set);

    [RuntimeImport("kiln_waitable_release", Leaf = true)]
    private static extern int Release(ThreadRecord* me, nint handle, int count);

    [RuntimeImport("kiln_waitable_close", Leaf = true)]
    private static extern void Close(nint handle);
}

[Replaces(typeof(Mutex))]
public static unsafe class Mutexes
{
    public static SafeWaitHandle CreateMutex(
        bool initialOwner, string? name, bool currentUserOnly, byte* systemCallErrors, uint systemCallErrorsBufferSize)
    {
        *systemCallErrors = 0;
        return string.IsNullOrEmpty(name)
            ? WaitableObjects.Created(Create(initialOwner ? ThreadRecord.Current : null))
            : NamedMutex.Open(name, currentUserOnly, mayCreate: true, initialOwner);
    }

    public static void CreateMutexCore(Mutex self, bool initiallyOwned) =>
        self.SafeWaitHandle = WaitableObjects.Created(Create(initiallyOwned ? ThreadRecord.Current : null));

    public static SafeWaitHandle OpenMutex(string name, bool currentUserOnly, byte* systemCallErrors, uint systemCallErrorsBufferSize)
    {
        *systemCallErrors = 0;
        return NamedMutex.Open(name, currentUserOnly, mayCreate: false, isOwned: false);
    }

    [RuntimeImport("kiln_mutex_create", Leaf = true)]
    private static extern nint Create(ThreadRecord* owner);
}

[Replaces(typeof(LowLevelLifoSemaphore))]
public static unsafe class ThreadPoolSemaphore
{
    public static int WaitNative(SafeWaitHandle handle, int timeoutMs)
    {
        using var open = new OpenWaitHandle(handle);
        return (int)WaitFirstInLine(ThreadRecord.Current, open.Value, timeoutMs);
    }

    [RuntimeImport("kiln_wait_first_in_line")]
    private static extern WaitOutcome WaitFirstInLine(ThreadRecord* me, nint handle, int milliseconds);
}
