using System;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Threading;

namespace Kiln;

/// <summary>Switches contexts around a direct call, where the library hands a delegate to the execution context.</summary>
[Replaces(typeof(AsyncTaskMethodBuilder<>.AsyncStateMachineBox<>))]
public static class Resumption<T, TMachine> where TMachine : IAsyncStateMachine
{
    /// <summary>It only made that delegate.</summary>
    [Named(".cctor")]
    public static void Initialize() { }

    /// <summary>A thread of the pool has no contexts between its items, so it needs no case of its own.</summary>
    public static void MoveNext(AsyncTaskMethodBuilder<T>.AsyncStateMachineBox<TMachine> self, Thread threadPoolThread)
    {
        if (Unsafe.As<ExecutionContext?>(self.m_stateObject) is not { } context)
        {
            self.StateMachine.MoveNext();
        }
        else
        {
            Contexts saved = Helpers.SaveContexts();
            ExecutionContext? wanted = Contexts.UsesExecution && !context.m_isDefault ? context : null;
            if (wanted != saved.Execution)
                Contexts.SwitchExecution(wanted);
            try
            {
                self.StateMachine.MoveNext();
            }
            catch (Exception exception)
            {
                // No filter of a caller may see the machine's contexts.
                Helpers.RestoreContexts(saved);
                ExceptionDispatchInfo.Throw(exception);
            }
            Helpers.RestoreContexts(saved);
        }
        if (self.IsCompleted)
            self.ClearStateUponCompletion();
    }
}
