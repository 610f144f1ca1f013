using System;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace Kiln;

[Replaces(typeof(Task))]
public static class AwaitedTaskOverlay
{
    public static void UnsafeSetContinuationForAwait(Task self, IAsyncStateMachineBox stateMachineBox, bool continueOnCapturedContext)
    {
        if (continueOnCapturedContext && OnCurrentContext(stateMachineBox) is { } continuation)
        {
            if (!self.AddTaskContinuation(continuation, addBeforeOthers: false))
                continuation.Run(self, canInlineContinuationTask: false);
        }
        else if (!self.AddTaskContinuation(stateMachineBox, addBeforeOthers: false))
        {
            ThreadPool.UnsafeQueueUserWorkItemInternal(stateMachineBox, preferLocal: true);
        }
    }

    /// <summary>Null when the box may resume anywhere.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static TaskContinuation? OnCurrentContext(IAsyncStateMachineBox box)
    {
        if (SynchronizationContext.Current is { } context && context.GetType() != typeof(SynchronizationContext))
            return new ResumptionOnContext(context, box);
        if (TaskScheduler.InternalCurrent is { } scheduler && scheduler != TaskScheduler.Default)
            return new TaskSchedulerAwaitTaskContinuation(scheduler, box.MoveNextAction, flowExecutionContext: false);
        return null;
    }
}

/// <summary>Resumes a box directly if its task completes on the same context. Only posting it takes a delegate.</summary>
internal sealed class ResumptionOnContext(SynchronizationContext context, IAsyncStateMachineBox box) : TaskContinuation
{
    public override void Run(Task completedTask, bool canInlineContinuationTask)
    {
        if (!canInlineContinuationTask || context != SynchronizationContext.Current)
        {
            new SynchronizationContextAwaitTaskContinuation(context, box.MoveNextAction, flowExecutionContext: false)
                .Run(completedTask, canInlineContinuationTask: false);
            return;
        }
        Task current = Task.t_currentTask;
        Task.t_currentTask = null!;
        try
        {
            box.MoveNext();
        }
        catch (Exception exception)
        {
            Task.ThrowAsync(exception, targetContext: null!);
        }
        finally
        {
            Task.t_currentTask = current;
        }
    }

    public override Delegate[] GetDelegateContinuationsForDebugger() => [box.MoveNextAction];
}
