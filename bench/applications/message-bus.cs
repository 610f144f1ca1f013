// A message bus: generic publish and subscribe, observer chains with filters and maps, and struct and class messages.
readonly record struct Moved(int Unit, int X, int Y);
readonly record struct Damaged(int Unit, int Amount);
sealed record Spoke(int Unit, string Line);

interface IBus
{
    void Publish<T>(T message);
    IObservable<T> Of<T>();
}

sealed class Bus : IBus
{
    readonly Dictionary<Type, object> topics = [];

    public void Publish<T>(T message)
    {
        if (topics.TryGetValue(typeof(T), out object? topic)) ((Topic<T>)topic).OnNext(message);
    }

    public IObservable<T> Of<T>() => (Topic<T>)(topics.GetValueOrDefault(typeof(T)) ?? (topics[typeof(T)] = new Topic<T>()));
}

sealed class Topic<T> : IObservable<T>
{
    readonly List<IObserver<T>> observers = [];

    public void OnNext(T message)
    {
        foreach (IObserver<T> observer in observers) observer.OnNext(message);
    }

    public IDisposable Subscribe(IObserver<T> observer)
    {
        observers.Add(observer);
        return new Cleanup(() => observers.Remove(observer));
    }
}

sealed class Cleanup(Action undo) : IDisposable { public void Dispose() => undo(); }
sealed class Source<T>(Func<IObserver<T>, IDisposable> subscribe) : IObservable<T> { public IDisposable Subscribe(IObserver<T> observer) => subscribe(observer); }

sealed class Listener<T>(Action<T> next) : IObserver<T>
{
    public void OnNext(T value) => next(value);
    public void OnError(Exception error) => throw error;
    public void OnCompleted() { }
}

static class Streams
{
    public static IDisposable Listen<T>(this IObservable<T> source, Action<T> next) => source.Subscribe(new Listener<T>(next));

    public static IObservable<T> Where<T>(this IObservable<T> source, Func<T, bool> keep) =>
        new Source<T>(observer => source.Listen(value => { if (keep(value)) observer.OnNext(value); }));

    public static IObservable<U> Select<T, U>(this IObservable<T> source, Func<T, U> map) =>
        new Source<U>(observer => source.Listen(value => observer.OnNext(map(value))));
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed) => () =>
    {
        var (rng, sum, health) = (new Rng(seed), new Checksum(), new int[64]);
        IBus bus = new Bus();
        using IDisposable traps = bus.Of<Moved>().Where(move => (move.X + move.Y) % 5 == 0).Select(move => new Damaged(move.Unit, move.X % 7)).Listen(bus.Publish);
        using IDisposable distance = bus.Of<Moved>().Select(move => Math.Abs(move.X) + Math.Abs(move.Y)).Listen(steps => sum.Add(steps));
        using IDisposable wounds = bus.Of<Damaged>().Listen(hit => health[hit.Unit] -= hit.Amount);
        using IDisposable cries = bus.Of<Damaged>().Where(hit => hit.Amount > 4).Listen(hit => bus.Publish(new Spoke(hit.Unit, "ouch")));
        using IDisposable chat = bus.Of<Spoke>().Select(said => said.Line.Length * said.Unit).Listen(weight => sum.Add(weight));
        for (int i = 0; i < 300_000; i++)
        {
            if (i % 8 == 0) bus.Publish(new Damaged(rng.Next(64), rng.Next(9)));
            else bus.Publish(new Moved(rng.Next(64), rng.Next(-50, 50), rng.Next(-50, 50)));
        }
        foreach (int points in health) sum.Add(points);
        return sum.Value;
    };
}
