// Collections stop threads that allocate, spin, recurse, hold monitors or sleep, and lose nothing of theirs.
using System.Runtime.CompilerServices;

record Link(int Value, Link? Next);

static class Program
{
    static volatile bool done;
    static Link? shared;

    static long Sum(Link? link) { long sum = 0; for (; link != null; link = link.Next) sum += link.Value; return sum; }
    static Link? Chain(int length) { Link? link = null; for (int i = 1; i <= length; i++) link = new Link(i, link); return link; }
    static Thread Start(Action body) { var thread = new Thread(() => body()); thread.Start(); return thread; }

    // It has no loop, and would not end in a lifetime, so only a poll in the recursion can stop it.
    [MethodImpl(MethodImplOptions.NoInlining)] static int Branch(int depth) => done || depth == 0 ? 1 : Branch(depth - 1) ^ Branch(depth - 1);

    static void Main()
    {
        var sums = new long[3];
        Thread[] bystanders =
        [
            Start(() => { Link? mine = Chain(100); while (!done) { } sums[0] = Sum(mine); }),
            Start(() => { Link? mine = Chain(200); Branch(100); sums[1] = Sum(mine); }),
            Start(() => { Link? mine = Chain(300); while (!done) Thread.Sleep(1); sums[2] = Sum(mine); }),
        ];
        for (int i = 0; i < 10; i++) GC.Collect(i % 3);
        done = true;
        foreach (Thread thread in bystanders) thread.Join();
        Console.WriteLine("bystanders: " + string.Join(" ", sums));

        StrongBox<int>[] counters = Enumerable.Range(0, 64).Select(_ => new StrongBox<int>()).ToArray();
        int[] hashes = counters.Select(RuntimeHelpers.GetHashCode).ToArray();
        Thread[] workers = Enumerable.Range(0, 4).Select(id => Start(() =>
        {
            for (int i = 0; i < 20000; i++)
            {
                Link? head;
                do head = shared; while (Interlocked.CompareExchange(ref shared, new Link(i, head), head) != (object?)head);
                StrongBox<int> counter = counters[(i + id) % counters.Length];
                lock (counter) counter.Value += (int)Sum(Chain(4));
                if (i % 4000 == 0) GC.Collect(id % 3);
            }
        })).ToArray();
        foreach (Thread thread in workers) thread.Join();
        Console.WriteLine("shared stack: " + Sum(shared));
        Console.WriteLine("locked counters: " + counters.Sum(counter => counter.Value));
        Console.WriteLine("hash codes are stable: " + hashes.SequenceEqual(counters.Select(RuntimeHelpers.GetHashCode)));
    }
}
