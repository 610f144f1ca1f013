// Calls that are dispatched, generic or async allocate nothing, and the counter still sees what is allocated.
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

interface IRanked { int Rank { get; set; } }
sealed class Bid : IRanked { public int Rank { get; set; } }
interface IPicker { T Pick<T>(T a, T b) where T : IRanked => a.Rank > b.Rank ? a : b; }
sealed class Highest : IPicker { }
struct Lowest : IPicker { public T Pick<T>(T a, T b) where T : IRanked => a.Rank < b.Rank ? a : b; }
static class Auction { public static IReadOnlyList<Bid> Bids = null!; }
static class Squares { public static readonly int[] Table = [0, 1, 4, 9]; }

static class Program
{
    static object? kept;

    static T Make<T>(int rank) where T : IRanked, new() => new() { Rank = rank };
    static T PickWith<T>(IPicker picker, T a, T b) where T : IRanked => picker.Pick(a, b);

    // ir-lacks: call
    [MethodImpl(NoInlining)]
    static int GenericVirtual(int x) => PickWith(x % 2 == 0 ? new Highest() : new Lowest(), Make<Bid>(x), Make<Bid>(2)).Rank;

    static int Guarded(int x) { try { return x * 3; } catch (ArithmeticException) { return -1; } }
    static int Dividing(int x) { try { return 12 / x; } catch (ArithmeticException) { return -1; } }

    // ir-lacks: call
    // ir-lacks: enter_try
    [MethodImpl(NoInlining)]
    static int IdleHandler(int x) => Guarded(x) + 1;

    // ir-has: Dividing
    [MethodImpl(NoInlining)]
    static int LiveHandler(int x) => Dividing(x) + 1;

    static async Task<int> TwiceAsync(int x) => x < 0 ? await Task.Run(() => 0) : 2000 * x;
    static async ValueTask<long> SumAsync(int x) => await TwiceAsync(x) + await TwiceAsync(x + 1).ConfigureAwait(false);

    [MethodImpl(NoInlining)] static int Async(int x) => (int)SumAsync(x).GetAwaiter().GetResult();
    [MethodImpl(NoInlining)] static int Static(int x) => Squares.Table[x % 4];
    [MethodImpl(NoInlining)] static int Enumerated(int x) { foreach (Bid bid in Auction.Bids) x += bid.Rank; return x + Auction.Bids.Sum(bid => bid.Rank); }
    [MethodImpl(NoInlining)] static int Kept(int x) { kept = new Bid { Rank = x }; return x; }

    [MethodImpl(NoInlining)]
    static void Report(string name, int expectedBytes, Func<int, int> run)
    {
        int total = run(0);
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int x = 1; x <= 100; x++) total += run(x);
        long bytes = GC.GetAllocatedBytesForCurrentThread() - before;
        // CoreCLR allocates for some of these.
        bool isAsExpected = RuntimeFeature.IsDynamicCodeCompiled || bytes == 100 * expectedBytes;
        Console.WriteLine($"{name}: {total}{(isAsExpected ? "" : $" but allocated {bytes} bytes")}");
    }

    static void Main()
    {
        Report("generic virtual", 0, GenericVirtual);
        Report("idle handler", 0, IdleHandler);
        Report("live handler", 0, LiveHandler);
        Report("async", 0, Async);
        Report("static table", 0, Static);
        Auction.Bids = new List<Bid> { Make<Bid>(3), Make<Bid>(4) };
        Report("list behind an interface", 0, Enumerated);
        Report("kept", 16, Kept);
        Console.WriteLine(kept is Bid { Rank: 100 });
    }
}
