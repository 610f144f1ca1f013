extern alias System_Net_Sockets;

using System;
using System.Runtime.CompilerServices;
using System.Threading;
using Engine = System_Net_Sockets::System.Net.Sockets.SocketAsyncEngine;
using Native = System_Net_Sockets::Interop;

namespace Kiln;

/// <summary>
/// The library has a thread that waits for sockets and then wakes the pool, which under load costs a switch of threads for
/// every few events. Here a worker that spins for work looks for events itself, and while some do, that thread rests.
/// </summary>
[Replaces("System.Net.Sockets.SocketAsyncEngine", "System.Net.Sockets")]
public static class SocketEvents
{
    // Inline completions run the program's code, which a spinning worker must not.
    [ShortCut]
    public static bool EventLoop(Engine self) => !Engine.InlineSocketCompletionsEnabled && new SocketPoller(self).Run();
}

internal sealed unsafe class SocketPoller(Engine engine) : Poller
{
    private const int MostEvents = 256;

    /// <summary>How long events may wait when the workers stop looking because they are busy.</summary>
    private const int RestMilliseconds = 1;

    private const int WasPolled = 1, IsResting = 2;

    private readonly AutoResetEvent _handedBack = new(false);
    private int _state;

    public bool Run()
    {
        Native.Sys.SocketEvent* events = stackalloc Native.Sys.SocketEvent[MostEvents];
        Register();
        while (true)
        {
            int count = MostEvents;
            if (Native.Sys.WaitForSocketEvents(engine._port, events, &count) is not Native.Error.SUCCESS and var error)
                Environment.FailFast($"Waiting for sockets failed with {error}.");
            Queue(events, count);
            while (StartResting() && !_handedBack.WaitOne(RestMilliseconds)) { }
        }
    }

    private bool StartResting()
    {
        int seen = Interlocked.Exchange(ref _state, IsResting);
        if ((seen & WasPolled) == 0)
            Volatile.Write(ref _state, 0);
        return (seen & WasPolled) != 0;
    }

    [SkipLocalsInit]
    protected override bool Poll()
    {
        if ((_state & WasPolled) == 0)
            Interlocked.Or(ref _state, WasPolled);
        Native.Sys.SocketEvent* events = stackalloc Native.Sys.SocketEvent[MostEvents];
        int count = TakeReady(engine._port, events, MostEvents);
        return count > 0 && Queue(events, count);
    }

    protected override void HandBack()
    {
        if (_state != 0 && (Interlocked.Exchange(ref _state, 0) & IsResting) != 0)
            _handedBack.Set();
    }

    private bool Queue(Native.Sys.SocketEvent* events, int count)
    {
        lock (this)
        {
            new Span<Native.Sys.SocketEvent>(events, count).CopyTo(new(engine._buffer, count));
            if (!new Engine.SocketEventHandler(engine).HandleSocketEvents(count))
                return false;
        }
        engine.EnsureWorkerScheduled();
        return true;
    }

    [RuntimeImport("kiln_socket_events_ready", Leaf = true)]
    private static extern int TakeReady(nint port, void* events, int count);
}
