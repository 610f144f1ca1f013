// Sixteen threads allocate, lock, throw and await for the given number of seconds. Exits 1 on a wrong result or growing memory.
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Runtime.CompilerServices;

const int Threads = 16, Periods = 10;
TimeSpan period = TimeSpan.FromSeconds(int.Parse(args[0])) / Periods;
Worker[] workers = [.. Enumerable.Range(0, Threads).Select(id => new Worker(id))];
Thread[] threads = [.. workers.Select(worker => new Thread(worker.Run))];
Array.ForEach(threads, thread => thread.Start());

var peaks = new long[Periods];
for (int index = 0; index < Periods; index++)
{
    long roundsBefore = workers.Sum(worker => worker.Rounds);
    for (var clock = Stopwatch.StartNew(); clock.Elapsed < period; Thread.Sleep(50))
    {
        peaks[index] = Math.Max(peaks[index], Environment.WorkingSet >> 20);
    }
    long rounds = workers.Sum(worker => worker.Rounds) - roundsBefore;
    Console.WriteLine($"{rounds,10} rounds {peaks[index],6} MB {GC.CollectionCount(0),8} collections, {GC.CollectionCount(2)} full");
}
Worker.IsDone = true;
Array.ForEach(threads, thread => thread.Join());

Worker.Require(workers.All(worker => worker.Rounds > 0), "every thread made progress");
Worker.Require(Worker.Accounts.Sum(account => account.Balance) == 0, "transfers keep the total");
Worker.Require(Worker.Accounts.Sum(account => account.Transfers) == workers.Sum(worker => worker.Rounds), "no transfer is lost");
Worker.Require(peaks[(Periods / 2)..].Max() <= (peaks[..(Periods / 2)].Max() * 5 / 4) + 8, "memory stays flat");
GC.Collect();
GC.WaitForPendingFinalizers();
Worker.Require(Finalized.Count > 0, "finalizers run");
Console.WriteLine($"Right results in {workers.Sum(worker => worker.Rounds)} rounds");

sealed class Worker(int id)
{
    public static readonly Account[] Accounts = [.. Enumerable.Range(0, 8).Select(_ => new Account())];
    public static volatile bool IsDone;

    // Old objects that come to refer to young ones, which other threads then read.
    static readonly Tree?[] Forest = new Tree?[4096];
    static readonly ConcurrentDictionary<int, string> Names = new();
    static readonly ConditionalWeakTable<Tree, string> Labels = [];
    static readonly SemaphoreSlim Permits = new(4);
    static readonly AsyncLocal<int> Owner = new();

    readonly Random random = new(id);
    long rounds;

    public long Rounds => Volatile.Read(ref rounds);

    public static void Require(bool holds, string what)
    {
        if (!holds)
        {
            Console.Error.WriteLine($"It is not true that {what}");
            Environment.Exit(1);
        }
    }

    public void Run()
    {
        while (!IsDone)
        {
            int seed = random.Next(1 << 20);
            Allocate(seed);
            Transfer(seed);
            Throw(seed);
            Require(Await(seed).GetAwaiter().GetResult() == (3 * seed) + 1, "awaits give their results");
            Volatile.Write(ref rounds, rounds + 1);
        }
    }

    void Allocate(int seed)
    {
        var tree = new Tree(seed, random.Next(7));
        Require(Interlocked.Exchange(ref Forest[random.Next(Forest.Length)], tree)?.IsWhole() != false, "an old tree is whole");
        Volatile.Read(ref Forest[random.Next(Forest.Length)])?.Regrow();
        Require(Names.AddOrUpdate(seed % 1000, key => $"{key}", (_, old) => $"{int.Parse(old)}") == $"{seed % 1000}", "names last");
        if (seed % 64 == 0)
        {
            Labels.Add(tree, $"{seed}");
            var weak = new WeakReference<Tree>(tree);
            _ = new Finalized(new Tree(seed, 2));
            byte[] large = GC.AllocateArray<byte>(random.Next(300_000), pinned: seed % 128 == 0);
            Require(!large.AsSpan().ContainsAnyExcept((byte)0), "new memory is zero");
            large.AsSpan().Fill(0xFF);
            Require(weak.TryGetTarget(out Tree? same) && same == tree, "a weak reference follows its target");
            Require(Labels.TryGetValue(tree, out string? label) && label == $"{seed}", "a weak table keeps its values");
        }
        if (seed % 4096 == 0)
        {
            var visitor = new Thread(() => Require(tree.IsWhole(), "a new thread sees a whole tree"));
            visitor.Start();
            visitor.Join();
        }
    }

    void Transfer(int amount)
    {
        int first = random.Next(Accounts.Length - 1);
        Account from = Accounts[first], to = Accounts[random.Next(first + 1, Accounts.Length)];
        lock (from)
        {
            from.Balance -= amount;
            lock (to)
            {
                to.Balance += long.Parse($"{amount}");
            }
            from.Transfers++;
        }
    }

    static void Throw(int seed)
    {
        int unwound = 0;
        try
        {
            Descend(seed % 8);
        }
        catch (Failure failure) when (unwound == 0 && failure.Tree.IsWhole())
        {
            Require(unwound == (seed % 8) + 1 && failure.Tree.Seed == seed, "each finally block runs once");
        }

        void Descend(int depth)
        {
            try
            {
                if (depth == 0)
                {
                    throw new Failure(new Tree(seed, 2));
                }
                Descend(depth - 1);
            }
            finally
            {
                unwound++;
            }
        }
    }

    async Task<int> Await(int seed)
    {
        Owner.Value = id;
        var tree = new Tree(seed, 3);
        await Permits.WaitAsync();
        try
        {
            int[] parts = await Task.WhenAll(Task.Run(() => tree.Seed), Recover(seed));
            Require(Owner.Value == id && tree.IsWhole(), "an async method keeps its context and variables");
            return parts.Sum() + seed;
        }
        finally
        {
            Permits.Release();
        }
    }

    static async Task<int> Recover(int seed)
    {
        try
        {
            return await Fail();
        }
        catch (Failure failure)
        {
            return failure.Tree.Seed + 1;
        }

        async Task<int> Fail()
        {
            await Task.Yield();
            await Task.Delay(seed % 512 == 0 ? 1 : 0);
            throw new Failure(new Tree(seed, 1));
        }
    }
}

/// <summary>Everything in it follows from its seed and depth.</summary>
sealed class Tree(int seed, int depth)
{
    readonly int[] copies = [seed, ~seed];
    readonly Tree? left = depth > 0 ? new(seed + 1, depth - 1) : null;
    volatile Tree? right = depth > 0 ? new(seed + 2, depth - 1) : null;

    public int Seed => seed;

    public void Regrow() => right = depth > 0 ? new(seed + 2, depth - 1) : null;

    public bool IsWhole() =>
        copies[0] == seed && copies[1] == ~seed
        && (depth == 0 || (left!.Seed == seed + 1 && right!.Seed == seed + 2 && left.IsWhole() && right.IsWhole()));
}

sealed class Account
{
    public long Balance, Transfers;
}

sealed class Failure(Tree tree) : Exception
{
    public Tree Tree => tree;
}

sealed class Finalized(Tree tree)
{
    static int count;

    public static int Count => count;

    ~Finalized()
    {
        Worker.Require(tree.IsWhole(), "a finalizer sees a whole tree");
        Interlocked.Increment(ref count);
    }
}
