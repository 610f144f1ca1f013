using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Kiln;

public static unsafe partial class Helpers
{
    /// <summary>Returns once the constructor has run, or at once where waiting for it would never end.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void RunClassInitializer(ClassInitializer* initializer) => ClassInitializers.Ensure(initializer);
}

/// <summary>
/// Runs static constructors as ECMA-335 II.10.5.3.3 asks. An initializer's state is the number of the thread that
/// runs it, or one of the constants. Nothing used here may have a static constructor itself.
/// </summary>
internal static unsafe class ClassInitializers
{
    private const uint Idle = 0;
    private const uint Succeeded = uint.MaxValue - 1;
    private const uint Failed = uint.MaxValue;

    /// <summary>Most constructors are short, so a waiting thread yields this often before it starts to sleep.</summary>
    private const int YieldsBeforeSleeping = 100;

    [ThreadStatic]
    private static uint threadNumber;
    private static uint lastThreadNumber;

    /// <summary>A spin lock for the two lists.</summary>
    private static uint locked;
    private static Waiter? waiters;
    private static Fault? faults;

    internal static void Ensure(ClassInitializer* initializer)
    {
        if (threadNumber == 0)
        {
            threadNumber = Interlocked.Increment(ref lastThreadNumber);
        }

        uint state = Interlocked.CompareExchange(ref initializer->State, threadNumber, Idle);
        if (state == Idle)
        {
            Run(initializer);
        }
        else if (state != threadNumber && state < Succeeded)
        {
            Wait(initializer);
        }

        if (Volatile.Read(ref initializer->State) == Failed)
        {
            Fault fault = faults!;
            while (fault.Initializer != initializer)
            {
                fault = fault.Next!;
            }
            throw fault.Exception;
        }
    }

    private static void Run(ClassInitializer* initializer)
    {
        try
        {
            ((delegate*<void>)initializer->Run)();
            Volatile.Write(ref initializer->Done, 1);
            Volatile.Write(ref initializer->State, Succeeded);
        }
        catch (Exception cause)
        {
            string name = TypeNames.Unnested(initializer->Descriptor);
            string message = "The type initializer for '" + name + "' threw an exception.";
            var fault = new Fault(initializer, new TypeInitializationException(name, message, cause));
            Lock();
            fault.Next = faults;
            Volatile.Write(ref faults, fault);
            Unlock();
            Volatile.Write(ref initializer->State, Failed);
        }
    }

    private static void Wait(ClassInitializer* initializer)
    {
        var waiter = new Waiter(threadNumber, initializer);
        Lock();
        bool deadlocks = WaitsForThisThread(initializer);
        if (!deadlocks)
        {
            waiter.Next = waiters;
            waiters = waiter;
        }
        Unlock();
        if (deadlocks)
        {
            return;
        }

        PollUntilFinished(initializer);

        Lock();
        ref Waiter? link = ref waiters;
        while (link != waiter)
        {
            link = ref link!.Next;
        }
        link = waiter.Next;
        Unlock();
    }

    /// <summary>This wait cannot be interrupted, so an interrupt is kept for the thread's next one.</summary>
    private static void PollUntilFinished(ClassInitializer* initializer)
    {
        bool interrupted = false;
        for (long round = 0; Volatile.Read(ref initializer->State) < Succeeded; round++)
        {
            if (round < YieldsBeforeSleeping)
            {
                Thread.YieldInternal();
            }
            else
            {
                interrupted |= ThreadRecord.Sleep(ThreadRecord.Current, 1) == WaitOutcome.Interrupted;
            }
        }
        if (interrupted)
        {
            ThreadRecord.Interrupt(ThreadRecord.Current);
        }
    }

    /// <summary>The walk ends, since a thread that would close a cycle never joins the list.</summary>
    private static bool WaitsForThisThread(ClassInitializer* initializer)
    {
        uint owner = Volatile.Read(ref initializer->State);
        if (owner == threadNumber)
        {
            return true;
        }
        for (Waiter? waiter = waiters; waiter is not null; waiter = waiter.Next)
        {
            if (waiter.Thread == owner)
            {
                return WaitsForThisThread(waiter.Awaited);
            }
        }
        return false;
    }

    private static void Lock()
    {
        while (Interlocked.Exchange(ref locked, 1) != 0)
        {
            Thread.YieldInternal();
        }
    }

    private static void Unlock() => Volatile.Write(ref locked, 0);

    private sealed class Waiter(uint thread, ClassInitializer* awaited)
    {
        internal readonly uint Thread = thread;
        internal readonly ClassInitializer* Awaited = awaited;
        internal Waiter? Next;
    }

    private sealed class Fault(ClassInitializer* initializer, Exception exception)
    {
        internal readonly ClassInitializer* Initializer = initializer;
        internal readonly Exception Exception = exception;
        internal Fault? Next;
    }
}

[Replaces(typeof(RuntimeHelpers))]
public static unsafe class RunClassConstructorOverlay
{
    public static void RunClassConstructor(RuntimeTypeHandle type)
    {
        RuntimeType named = type.m_type ?? throw new ArgumentException(SR.InvalidOperation_HandleIsNotInitialized, nameof(type));
        if (Intrinsics.IsOpen)
        {
            Vm.Initialize(Descriptor.Of(named));
            return;
        }
        Table* table = Intrinsics.ClassInitializers();
        var items = (NamedInitializer*)table->Items;
        for (NamedInitializer* item = items; item < items + table->Count; item++)
        {
            if (item->Descriptor == Descriptor.Of(named))
            {
                Helpers.RunClassInitializer(item->Initializer);
            }
        }
    }
}
