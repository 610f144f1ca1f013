using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Kiln;

/// <summary>A thread's execution and synchronization contexts. Each is always null in a program that cannot set it.</summary>
public struct Contexts
{
    [ThreadStatic] internal static Contexts Current;

    internal ExecutionContext? Execution;
    internal SynchronizationContext? Synchronization;

    internal static bool UsesExecution
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => Intrinsics.Exists<IAsyncLocal>() | Intrinsics.Exists<FlowSuppression>();
    }

    internal static bool UsesSynchronization => Intrinsics.Exists<SynchronizationContext>();

    internal static bool AreUsed
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => UsesExecution | UsesSynchronization;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    internal static void Switch(Contexts next)
    {
        Current.Synchronization = next.Synchronization;
        if (UsesExecution && Current.Execution != next.Execution)
            SwitchExecution(next.Execution);
    }

    /// <summary>An observer of an AsyncLocal that throws ends the process. The catch shows that to the optimiser.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    internal static void SwitchExecution(ExecutionContext? next)
    {
        try
        {
            ExecutionContext.RestoreChangedContextToThread(Thread.CurrentThread, next!, Current.Execution!);
        }
        catch
        {
            Failure.Abort();
        }
    }
}

public static partial class Helpers
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static Contexts SaveContexts() => new()
    {
        Execution = Contexts.UsesExecution ? Contexts.Current.Execution : null,
        Synchronization = Contexts.UsesSynchronization ? Contexts.Current.Synchronization : null,
    };

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void RestoreContexts(Contexts saved)
    {
        // Storing nothing lets the C++ compiler drop the test on the paths that make no call.
        Contexts now = SaveContexts();
        if (now.Synchronization != saved.Synchronization | now.Execution != saved.Execution)
        {
            Intrinsics.Unlikely();
            Contexts.Switch(saved);
        }
    }
}

/// <summary>The library only ever touches the contexts of the current thread, which are one load away as thread statics.</summary>
[Replaces(typeof(Thread))]
public static class ThreadContextsOverlay
{
    [Field]
    public static ref ExecutionContext? _executionContext(Thread self) => ref Contexts.Current.Execution;

    [Field]
    public static ref SynchronizationContext? _synchronizationContext(Thread self) => ref Contexts.Current.Synchronization;
}

[Replaces(typeof(SynchronizationContext))]
public static class SynchronizationContextOverlay
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static SynchronizationContext? get_Current() => Helpers.SaveContexts().Synchronization;
}

[Replaces(typeof(ExecutionContext))]
public static class ExecutionContextOverlay
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ExecutionContext? Capture() =>
        Helpers.SaveContexts().Execution is not { } current ? ExecutionContext.Default : current.m_isFlowSuppressed ? null : current;
}

/// <summary>Counts as created in a program that can suppress the flow of its execution context.</summary>
internal sealed class FlowSuppression;

[Replaces(typeof(AsyncFlowControl))]
public static unsafe class AsyncFlowControlOverlay
{
    public static void Initialize(ref AsyncFlowControl self, Thread currentThread)
    {
        Intrinsics.Constructed<FlowSuppression>();
        self._thread = currentThread;
    }
}
