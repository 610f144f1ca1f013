using System;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using System.Threading.Tasks.Sources;

namespace Kiln;

// What the compiler calls in place of the builder, in the async methods and iterators that it rewrites.
public static partial class Helpers
{
    /// <summary>The optimiser looks for these calls, to leave out the tasks that nothing needs.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Task<T> ToTask<T>((Task<T>? Task, T Result) outcome) =>
        outcome.Task ??
        (typeof(T) == typeof(VoidTaskResult) ? Unsafe.As<Task<T>>(Task.s_cachedCompleted) : Task.FromResult(outcome.Result));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ValueTask<T> ToValueTask<T>((Task<T>? Task, T Result) outcome) =>
        new(outcome.Task!, outcome.Result, token: 0, continueOnCapturedContext: true);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ValueTask ToVoidValueTask((Task<VoidTaskResult>? Task, VoidTaskResult) outcome) =>
        new(outcome.Task!, token: 0, continueOnCapturedContext: outcome.Task is not null);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ValueTask<bool> StepResult(bool hasElement) => new(hasElement);

    /// <summary>A step that answers at once leaves the promise as it was reset. Any other use sets its continuation.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void ResetPromise(ref ManualResetValueTaskSourceCore<bool> promise)
    {
        if (promise._continuation is null)
            promise._version++;
        else
            promise.Reset();
    }

    /// <summary>The catch shows the optimiser that no exception leaves a start this way. Only a lack of memory reaches it.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Task<T> FailedTask<T>(Exception exception)
    {
        Task<T> task = null!;
        try
        {
            AsyncTaskMethodBuilder<T>.SetException(exception, ref task);
        }
        catch
        {
            Failure.Abort();
        }
        return task;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static AsyncTaskMethodBuilder<T>.AsyncStateMachineBox<TMachine> NewBox<T, TMachine>()
        where TMachine : IAsyncStateMachine => new();

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static Task BoxOf<T, TMachine>(ref Task<T>? task, ref TMachine machine) where TMachine : IAsyncStateMachine =>
        task ?? MoveToBox(ref task, ref machine);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Task MoveToBox<T, TMachine>(ref Task<T>? task, ref TMachine machine) where TMachine : IAsyncStateMachine
    {
        var box = NewBox<T, TMachine>();
        // The field is part of the machine, so it is set before the copy.
        task = box;
        box.StateMachine = machine;
        return box;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void AwaitUnsafeOnCompleted<TAwaiter>(TAwaiter awaiter, Task box) where TAwaiter : ICriticalNotifyCompletion
    {
        CaptureContext(box);
        AsyncTaskMethodBuilder<VoidTaskResult>.AwaitUnsafeOnCompleted(ref awaiter, Unsafe.As<IAsyncStateMachineBox>(box));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void AwaitOnCompleted<TAwaiter>(TAwaiter awaiter, Task box) where TAwaiter : INotifyCompletion
    {
        CaptureContext(box);
        try
        {
            awaiter.OnCompleted(Unsafe.As<Action?>(box.m_action) ?? Unsafe.As<IAsyncStateMachineBox>(box).MoveNextAction);
        }
        catch (Exception exception)
        {
            Task.ThrowAsync(exception, targetContext: null!);
        }
    }

    /// <summary>A box with no context resumes without saving or restoring any.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void CaptureContext(Task box)
    {
        if (!Contexts.AreUsed)
            return;
        ExecutionContext? context = ExecutionContext.Capture();
        if (box.m_stateObject != context)
            box.m_stateObject = context!;
    }

    /// <summary>
    /// Only its own machine completes a box, so nothing needs reserving. The one exchange also orders the new flags
    /// before the look for a wait handle.
    /// </summary>
    public static void CompleteBox<T>(Task<T> box, T result)
    {
        const int RanToCompletion = 0x100_0000, CompletionReserved = 0x400_0000;
        box.m_result = result;
        box.m_stateFlags |= CompletionReserved | RanToCompletion;
        object? continuations = Interlocked.Exchange(ref box.m_continuationObject, Task.s_taskCompletionSentinel);
        box.m_contingentProperties?.SetCompleted();
        if (continuations is not null)
            box.RunContinuations(continuations);
    }
}
