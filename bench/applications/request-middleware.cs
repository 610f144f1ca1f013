// A web-style pipeline: async middleware behind interfaces and delegates, scopes with `await using`, and a store that
// sometimes has to wait.
sealed class Exchange(int user, string path)
{
    public int User => user;
    public string Path => path;
    public int Status { get; set; } = 200;
    public long Body { get; set; }
}

interface IMiddleware { Task InvokeAsync(Exchange exchange, Func<Exchange, Task> next); }

sealed class Store
{
    readonly Queue<TaskCompletionSource> waiting = new();
    int reads;

    public async ValueTask<int> ReadAsync(int key)
    {
        if (++reads % 200 == 0)
        {
            var disk = new TaskCompletionSource();
            waiting.Enqueue(disk);
            await disk.Task.ConfigureAwait(false);
        }
        return key * 7919 % 1009;
    }

    public void Flush()
    {
        while (waiting.TryDequeue(out TaskCompletionSource? disk)) disk.SetResult();
    }
}

sealed class Transaction(Checksum journal) : IAsyncDisposable
{
    public int Writes { get; set; }

    public ValueTask DisposeAsync()
    {
        journal.Add(Writes);
        return ValueTask.CompletedTask;
    }
}

sealed class Authentication(Store store) : IMiddleware
{
    public async Task InvokeAsync(Exchange exchange, Func<Exchange, Task> next)
    {
        if (await store.ReadAsync(exchange.User) % 10 == 0) exchange.Status = 401;
        else await next(exchange);
    }
}

sealed class Logging(Checksum journal) : IMiddleware
{
    public async Task InvokeAsync(Exchange exchange, Func<Exchange, Task> next)
    {
        try { await next(exchange); }
        finally { journal.Add(exchange.Status); }
    }
}

sealed class Controller(Store store, Checksum journal)
{
    async Task<long> PriceAsync(int item) => await store.ReadAsync(item) + await store.ReadAsync(item + 1);

    public async Task HandleAsync(Exchange exchange)
    {
        await using var transaction = new Transaction(journal);
        if (!exchange.Path.StartsWith("/cart", StringComparison.Ordinal))
        {
            exchange.Body = await PriceAsync(exchange.Path.Length);
            return;
        }
        for (; transaction.Writes < exchange.User % 4; transaction.Writes++) exchange.Body += await PriceAsync(exchange.User + transaction.Writes);
    }
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed) => () =>
    {
        var (rng, journal, store) = (new Rng(seed), new Checksum(), new Store());
        string[] paths = ["/cart", "/cart/items", "/price", "/search/all"];
        Func<Exchange, Task> pipeline = new Controller(store, journal).HandleAsync;
        foreach (IMiddleware middleware in new IMiddleware[] { new Authentication(store), new Logging(journal) })
        {
            Func<Exchange, Task> next = pipeline;
            pipeline = exchange => middleware.InvokeAsync(exchange, next);
        }
        for (int i = 0; i < 80_000; i++)
        {
            var exchange = new Exchange(rng.Next(5000), rng.Pick(paths));
            for (Task served = pipeline(exchange); !served.IsCompleted;) store.Flush();
            journal.Add(exchange.Body);
        }
        return journal.Value;
    };
}
