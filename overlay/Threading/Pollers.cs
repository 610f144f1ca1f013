using System.Threading;

namespace Kiln;

/// <summary>A source of work that the pool's idle workers look at while they spin.</summary>
internal abstract class Poller
{
    private static Poller? s_first;
    private Poller? _next;

    /// <summary>Queues what is ready, and says whether there was any.</summary>
    protected abstract bool Poll();

    /// <summary>No worker is looking any more.</summary>
    protected abstract void HandBack();

    protected void Register()
    {
        do _next = s_first;
        while (Interlocked.CompareExchange(ref s_first, this, _next) != _next);
    }

    internal static bool PollAll()
    {
        bool hasQueued = false;
        for (Poller? poller = s_first; poller is not null; poller = poller._next)
            hasQueued |= poller.Poll();
        return hasQueued;
    }

    internal static void HandAllBack()
    {
        for (Poller? poller = s_first; poller is not null; poller = poller._next)
            poller.HandBack();
    }
}

[Replaces(typeof(LowLevelSpinWaiter))]
public static class SpinningWorkers
{
    /// <summary>Only the pool's semaphore passes this. A thread that waits for a lock may hold others, and must not poll.</summary>
    private const int PoolThreshold = 10;

    [ShortCut]
    public static bool Wait(int spinIndex, int sleep0Threshold, bool isSingleProcessor) =>
        sleep0Threshold == PoolThreshold && spinIndex % 2 == 0 && Poller.PollAll();
}

[Replaces(typeof(LowLevelLifoSemaphore))]
public static class SleepingWorkers
{
    [ShortCut]
    public static bool WaitForSignal(LowLevelLifoSemaphore self, int timeoutMs, out bool wasSignalled)
    {
        if (self._separated._counts.SpinnerCount == 0)
            Poller.HandAllBack();
        return wasSignalled = false;
    }
}
