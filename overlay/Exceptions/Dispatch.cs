using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

namespace Kiln;

public static unsafe partial class Helpers
{
    [DoesNotReturn, MethodImpl(MethodImplOptions.NoInlining)]
    public static void Throw(object? thrown)
    {
        Exception exception = thrown as Exception ?? Dispatch.Substitute(thrown);
        exception._stackTrace = null;
        exception._stackTraceString = null;
        var frame = (FrameRecord*)Intrinsics.FrameAddress();
        Dispatch.FindCatcher(exception, frame);
        Intrinsics.Unwind();
    }

    [DoesNotReturn, MethodImpl(MethodImplOptions.NoInlining)]
    public static void Rethrow(object caught)
    {
        var frame = (FrameRecord*)Intrinsics.FrameAddress();
        // An interpreted caller has a second record, for the bridge to compiled code.
        bool isInterpreted = Intrinsics.IsOpen && Vm.OwnsFrame(frame->ReturnAddress);
        Dispatch.FindCatcher(Unsafe.As<Exception>(caught), isInterpreted ? frame->Caller : frame, isRethrown: true);
        Intrinsics.Unwind();
    }

    public static object Unwrap(object exception) =>
        exception is RuntimeWrappedException wrapper ? wrapper.WrappedException : exception;
}

/// <summary>The first pass of a throw: chooses the clause that will catch, before any <c>finally</c> block runs.</summary>
internal static unsafe class Dispatch
{
    internal static EventHandler<FirstChanceExceptionEventArgs>? FirstChanceHandlers;

    [MethodImpl(MethodImplOptions.NoInlining)]
    internal static Exception Substitute(object? thrown) =>
        thrown is null ? new NullReferenceException() : new RuntimeWrappedException(thrown);

    /// <summary>Readies the thread to unwind. The trace grows by the return addresses of <paramref name="frame"/> and its callers.</summary>
    internal static void FindCatcher(Exception exception, FrameRecord* frame, bool isRethrown = false)
    {
        ThreadContext* thread = Intrinsics.CurrentThread();
        if (FirstChanceHandlers is { } handlers)
        {
            RaiseFirstChance(handlers, exception);
        }

        TraceSegment? trace = null;
        FrameRecord* reached = frame;
        int newFrames = 0, passedHandlers = -1;
        for (Handler* handler = thread->Handlers; handler != null; handler = handler->Previous)
        {
            int between = Frames.Pass(ref reached, limit: handler);
            (newFrames, passedHandlers) = (newFrames + between, between == 0 ? passedHandlers + 1 : 0);
            if (handler->CatchType != null && !Helpers.IsInstance(exception, handler->CatchType))
            {
                continue;
            }

            // A filter can read the trace as far as its own method.
            trace = TraceSegment.Extend(exception, trace, isRethrown, ref frame, newFrames);
            (trace.PassedHandlers, newFrames) = (passedHandlers, 0);
            if (handler->Filter == null || FilterAccepts(handler, exception))
            {
                thread->Catcher = handler;
                thread->Exception = (ObjectHeader*)Intrinsics.AsPointer(exception);
                return;
            }
        }

        TraceSegment.Extend(exception, trace, isRethrown, ref frame, Frames.CountManaged(frame));
        Failure.ReportUnhandled(exception);
        Failure.Abort();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool FilterAccepts(Handler* handler, Exception exception)
    {
        try
        {
            return ((delegate*<object, ref byte, int>)handler->Filter)(exception, ref *(byte*)handler->Shared) != 0;
        }
        catch
        {
            return false;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void RaiseFirstChance(EventHandler<FirstChanceExceptionEventArgs> handlers, Exception exception)
    {
        try
        {
            handlers(null, new FirstChanceExceptionEventArgs(exception));
        }
        catch
        {
            // An observer must not change which exception is thrown.
        }
    }
}

[Replaces(typeof(ExceptionDispatchInfo))]
public static unsafe class ExceptionDispatchInfoOverlay
{
    [DoesNotReturn, MethodImpl(MethodImplOptions.NoInlining)]
    public static void Throw(ExceptionDispatchInfo self)
    {
        Exception exception = self._exception;
        exception._remoteStackTraceString = self._dispatchState.RemoteStackTrace;
        exception._stackTraceString = null;
        exception._stackTrace = TraceSegment.BreakAfter(Unsafe.As<TraceSegment?>(self._dispatchState.StackTrace));
        Dispatch.FindCatcher(exception, (FrameRecord*)Intrinsics.FrameAddress());
        Intrinsics.Unwind();
    }
}

[Replaces(typeof(AppContext))]
public static class FirstChanceOverlay
{
    public static void add_FirstChanceException(EventHandler<FirstChanceExceptionEventArgs>? value)
    {
        lock (AppDomain.CurrentDomain)
        {
            Dispatch.FirstChanceHandlers += value;
        }
    }

    public static void remove_FirstChanceException(EventHandler<FirstChanceExceptionEventArgs>? value)
    {
        lock (AppDomain.CurrentDomain)
        {
            Dispatch.FirstChanceHandlers -= value;
        }
    }
}
