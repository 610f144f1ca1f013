// The edges of threads, monitors and wait handles: states, misuse, interrupts, abandonment and deep recursion.
using System.Runtime.CompilerServices;

static class Program
{
    static void Show(string label, object? value) => Console.WriteLine(label + ": " + value);

    static void Try(string label, Action action)
    {
        try { action(); Show(label, "returned"); }
        catch (Exception e) { Show(label, e.GetType().Name + " " + e.Message); }
    }

    static Thread Start(Action action)
    {
        var thread = new Thread(() => action());
        thread.Start();
        return thread;
    }

    static void UntilWaiting(Thread thread)
    {
        while ((thread.ThreadState & ThreadState.WaitSleepJoin) == 0) Thread.Yield();
    }

    static void Interrupt(string label, Action wait)
    {
        Thread thread = Start(() => Try("interrupt " + label, wait));
        UntilWaiting(thread);
        thread.Interrupt();
        thread.Join();
    }

    static int Descend() => RuntimeHelpers.TryEnsureSufficientExecutionStack() ? Descend() + Descend(stop: true) : 0;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Descend(bool stop) => 1;

    static void States()
    {
        Thread main = Thread.CurrentThread;
        Show("main", $"{Environment.CurrentManagedThreadId} {main.ManagedThreadId} {main.ThreadState} {main.Priority} {main.Name is null}");
        using var go = new ManualResetEvent(false);
        int seenId = 0;
        var thread = new Thread(() => { seenId = Environment.CurrentManagedThreadId; go.WaitOne(); }) { IsBackground = true };
        Show("new", $"{thread.ThreadState} {thread.IsAlive}");
        Try("join before start", thread.Join);
        Try("bad priority", () => thread.Priority = (ThreadPriority)9);
        thread.Priority = ThreadPriority.Lowest;
        thread.Start();
        UntilWaiting(thread);
        Show("waiting", $"{thread.ThreadState} {thread.IsAlive} {thread.Priority} {thread.Join(1)} {seenId == thread.ManagedThreadId}");
        Try("start twice", thread.Start);
        go.Set();
        thread.Join();
        Show("ended", $"{thread.ThreadState} {thread.IsAlive}");
        Try("priority when ended", () => thread.Priority = ThreadPriority.Normal);
        Try("background when ended", () => thread.IsBackground = false);
        var small = new Thread(() => Show("a small stack runs out", Descend() > 0), 512 * 1024);
        small.Start();
        small.Join();
    }

    static void Monitors()
    {
        foreach (object gate in new object[] { new(), "literal", typeof(Program), 5, new int[20_000] })
        {
            for (int i = 0; i < 1000; i++) Monitor.Enter(gate);
            GC.Collect();
            bool taken = true;
            Start(() => taken = Monitor.TryEnter(gate) || Monitor.TryEnter(gate, 1)).Join();
            bool pulsed = Monitor.Wait(gate, 1);
            for (int i = 0; i < 999; i++) Monitor.Exit(gate);
            bool held = Monitor.IsEntered(gate);
            Monitor.Exit(gate);
            Show("deep on " + gate.GetType().Name, $"{taken} {pulsed} {held} {Monitor.IsEntered(gate)}");
        }

        var gates = new object[500];
        for (int i = 0; i < gates.Length; i++) Monitor.Enter(gates[i] = new object());
        GC.Collect();
        Show("held while moved", Array.TrueForAll(gates, Monitor.IsEntered));

        object shared = new();
        Try("exit", () => Monitor.Exit(shared));
        Try("wait", () => Monitor.Wait(shared));
        Try("pulse", () => Monitor.Pulse(shared));
        Try("bad timeout", () => Monitor.TryEnter(shared, -2));
        lock (shared) Interrupt("enter", () => Monitor.Enter(shared));
        Interrupt("wait", () => { lock (shared) try { Monitor.Wait(shared); } finally { Show("held again", Monitor.IsEntered(shared)); } });

        string order = "";
        var waiters = new List<Thread>();
        foreach (char name in "abc")
        {
            waiters.Add(Start(() => { lock (shared) { Monitor.Wait(shared); order += name; } }));
            UntilWaiting(waiters[^1]);
        }
        foreach (Thread waiter in waiters)
        {
            lock (shared) Monitor.Pulse(shared);
            waiter.Join();
        }
        Show("pulsed in order", order);
    }

    static void Handles()
    {
        using var signal = new AutoResetEvent(false);
        using var slots = new Semaphore(1, 2);
        Interrupt("event", () => signal.WaitOne());
        Thread main = Thread.CurrentThread;
        Interrupt("join", main.Join);
        main.Interrupt();
        Try("pending interrupt", () => Thread.Sleep(0));
        Show("all or nothing", $"{WaitHandle.WaitAll([signal, slots], 1)} {WaitHandle.WaitAny([signal, slots], 1)} {WaitHandle.WaitAny([signal, slots], 1)}");
        Show("release", slots.Release(2));
        Try("release too many", () => slots.Release());
        Try("signal too many", () => WaitHandle.SignalAndWait(slots, signal, 0, false));
        Try("duplicates", () => WaitHandle.WaitAll([slots, slots], 0));
        Show("signal and wait", WaitHandle.SignalAndWait(signal, signal, 0, false));

        using var mutex = new Mutex();
        Try("release unowned", mutex.ReleaseMutex);
        Try("signal unowned", () => WaitHandle.SignalAndWait(mutex, signal, 0, false));
        Start(() => mutex.WaitOne()).Join();
        try { WaitHandle.WaitAny([signal, mutex]); }
        catch (AbandonedMutexException e) { Show("abandoned", e.MutexIndex); }
        Try("owned after that", mutex.ReleaseMutex);

        var closed = new ManualResetEvent(false);
        closed.Dispose();
        Try("set when closed", () => closed.Set());
        Interlocked.MemoryBarrierProcessWide();
    }

    static int Main()
    {
        States();
        Monitors();
        Handles();
        Thread main = Thread.CurrentThread;
        Start(() =>
        {
            while (main.IsAlive) Thread.Sleep(1);
            Show("after Main", Environment.ExitCode);
            Environment.ExitCode++;
        });
        return 6;
    }
}
