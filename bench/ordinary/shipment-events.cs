// Abstractions: commands go through asynchronous handlers to shipments that are rebuilt from their events.
abstract record Event;
record Booked(int Grams) : Event;
record Scanned(int Depot, int Hour) : Event;
record Delayed(int Hours) : Event;
record Delivered(int Hour) : Event;

record Shipment(int Grams = 0, int Depot = 0, int DueHour = 48, bool IsDone = false)
{
    public Shipment After(Event happened) => happened switch
    {
        Booked booked => this with { Grams = booked.Grams },
        Scanned scanned => this with { Depot = scanned.Depot, DueHour = Math.Max(DueHour, scanned.Hour + 6) },
        Delayed delayed => this with { DueHour = DueHour + delayed.Hours },
        Delivered => this with { IsDone = true },
        _ => this,
    };
}

interface ICommand { int ShipmentId { get; } }
record Book(int ShipmentId, int Grams) : ICommand;
record Scan(int ShipmentId, int Depot, int Hour) : ICommand;
record Deliver(int ShipmentId, int Hour) : ICommand;

interface IEventStore
{
    IAsyncEnumerable<Event> ReadAsync(int shipmentId);
    ValueTask AppendAsync(int shipmentId, IEnumerable<Event> events, CancellationToken cancellation);
}

class MemoryStore : IEventStore
{
    readonly Dictionary<int, List<Event>> streams = [];

    public List<Func<Event, Task>> Subscribers { get; } = [];

    public async IAsyncEnumerable<Event> ReadAsync(int shipmentId)
    {
        await Task.CompletedTask;
        if (!streams.TryGetValue(shipmentId, out var stream)) yield break;
        foreach (var happened in stream) yield return happened;
    }

    public async ValueTask AppendAsync(int shipmentId, IEnumerable<Event> events, CancellationToken cancellation)
    {
        cancellation.ThrowIfCancellationRequested();
        if (!streams.TryGetValue(shipmentId, out var stream)) streams[shipmentId] = stream = [];
        foreach (var happened in events)
        {
            stream.Add(happened);
            foreach (var subscriber in Subscribers) await subscriber(happened);
        }
    }
}

class Dispatcher(IEventStore store)
{
    readonly Dictionary<Type, Func<Shipment, ICommand, IEnumerable<Event>>> handlers = [];

    public Dispatcher On<T>(Func<Shipment, T, IEnumerable<Event>> handler) where T : ICommand
    {
        handlers[typeof(T)] = (shipment, command) => handler(shipment, (T)command);
        return this;
    }

    public async Task<bool> SendAsync(ICommand command, CancellationToken cancellation = default)
    {
        var shipment = new Shipment();
        await foreach (var happened in store.ReadAsync(command.ShipmentId)) shipment = shipment.After(happened);
        if (shipment.IsDone) return false;
        await store.AppendAsync(command.ShipmentId, handlers[command.GetType()](shipment, command), cancellation);
        return true;
    }
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        const int Shipments = 3000;
        var rng = new Rng(seed);
        List<ICommand> commands = [.. Enumerable.Range(0, Shipments).Select(id => new Book(id, rng.Next(100, 20_000)))];
        for (int step = 0; step < 30_000; step++)
        {
            int id = rng.Next(Shipments), hour = step / 300;
            commands.Add(rng.Next(12) == 0 ? new Deliver(id, hour) : new Scan(id, rng.Next(40), hour));
        }
        return () => RunAsync(commands).GetAwaiter().GetResult();
    }

    static IEnumerable<Event> HandleScan(Shipment shipment, Scan scan)
    {
        if (scan.Depot != shipment.Depot) yield return new Scanned(scan.Depot, scan.Hour);
        if (scan.Hour > shipment.DueHour) yield return new Delayed(scan.Hour - shipment.DueHour);
    }

    static async Task<long> RunAsync(List<ICommand> commands)
    {
        var (store, checksum, scansByDepot) = (new MemoryStore(), new Checksum(), new int[40]);
        store.Subscribers.Add(happened =>
        {
            if (happened is Scanned scanned) scansByDepot[scanned.Depot]++;
            return Task.CompletedTask;
        });
        store.Subscribers.Add(async happened =>
        {
            if (happened is Delayed { Hours: > 3 } delayed) checksum.Add(await Task.FromResult(delayed.Hours));
        });
        var dispatcher = new Dispatcher(store)
            .On<Book>((_, book) => [new Booked(book.Grams)])
            .On<Scan>(HandleScan)
            .On<Deliver>((_, deliver) => [new Delivered(deliver.Hour)]);

        int refused = 0;
        foreach (var command in commands)
        {
            if (!await dispatcher.SendAsync(command)) refused++;
        }
        checksum.Add(refused);
        foreach (int scans in scansByDepot) checksum.Add(scans);
        return checksum.Value;
    }
}
