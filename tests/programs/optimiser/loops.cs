// Loops that run without their checks for as long as those would pass, and then fail in the same turn as before.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

sealed class Grid
{
    public int[]? Cells, Weights;
    public int[][]? Rows;
    public int Count;
}

sealed class Holder { public int[] Cells = [1, 2, 3]; }

static class Noisy
{
    public static int Factor = 3;
    static Noisy() => Console.Write("(initialised) ");
}

static class Program
{
    const int Long = 40_000;

    // ir-has: 16383
    [MethodImpl(NoInlining)]
    static void Shifted(int[] a, int[] b, int from, int to) { for (int i = from; i < to; i++) a[i] += b[i - 2] + 1; }

    // ir-has: 16383
    [MethodImpl(NoInlining)]
    static void Backwards(int[] a, int[] b, int from, int to) { for (int i = to; i >= from; i -= 3) a[i] += b[to - i] + 1; }

    // ir-has: 16383
    [MethodImpl(NoInlining)]
    static void FromTheEnd(int[] a, int[] b, int from, int to)
    {
        var best = new int[100];
        for (int i = 99; i >= from; i--) best[i] = Math.Max(best[i], best[i - from] + to);
        best.CopyTo(a, 0);
    }

    // ir-has: 16383
    [MethodImpl(NoInlining)]
    static void Inclusive(int[] a, int[] b, int from, int to) { for (int i = from; i <= to; i += 2) a[i - from] += b[2 * i] + 1; }

    // ir-has: 16383
    [MethodImpl(NoInlining)]
    static void Unsigned(int[] a, int[] b, int from, int to) { for (uint i = (uint)from; i != (uint)to; i++) a[i + 3] += 1; }

    // ir-has: 16383
    [MethodImpl(NoInlining)]
    static void Wide(int[] a, int[] b, int from, int to) { for (long i = from; i < to; i++) a[i] += b[(int)i]; }

    // ir-has: 16383
    [MethodImpl(NoInlining)]
    static void Strided(int[] a, int[] b, int from, int to) { for (int i = 0; i < a.Length; i++) a[i] += b[i * from + to] + 1; }

    // ir-has: 16383
    [MethodImpl(NoInlining)]
    static void Sometimes(int[] a, int[] b, int from, int to)
    {
        for (int i = 0; i < a.Length; i++)
        {
            if (i > from) a[i] += a[i - from] + 1;
            if (i == to) a[i] = b[i];
        }
    }

    // ir-has: 16383
    [MethodImpl(NoInlining)]
    static void Spans(int[] a, int[] b, int from, int to)
    {
        Span<int> target = a, source = b;
        int i = from;
        do { target[i] += source[i] + 1; } while (++i < to);
    }

    // ir-has: 16383
    [MethodImpl(NoInlining)]
    static void Caught(int[] a, int[] b, int from, int to)
    {
        int i = from, sum = 0;
        try { for (; i < to; i++) a[i] = sum += b[i + 1]; }
        catch (IndexOutOfRangeException) { Console.Write($"{i}/{sum}/"); }
    }

    [MethodImpl(NoInlining)]
    static void Resumed(int[] a, int[] b, int from, int to)
    {
        for (int i = -2; i < 12; i++)
            try { a[i + from] += b[i] + 1; }
            catch (IndexOutOfRangeException) { a[0]--; }
    }

    // ir-has: 16383
    [MethodImpl(NoInlining)]
    static void Fields(Grid grid, int from)
    {
        for (int i = from; i < grid.Count; i++) grid.Cells![i] += i > 4 ? grid.Weights![i] + grid.Rows![from][i] : 1;
    }

    [MethodImpl(NoInlining)]
    static void Swapping(Grid grid, Grid same)
    {
        for (int i = 0; i < grid.Count; i++) { grid.Cells![i]++; if (i == 5) same.Cells = new int[8]; }
    }

    // ir-has: 16383
    [MethodImpl(NoInlining)]
    static int Diagonal(int[,] m, int from, int to) { int sum = 0; for (int i = from; i < to; i++) sum = sum * 3 + m[i, i + 1] + m[from, i]; return sum; }

    [MethodImpl(NoInlining)]
    static int OnlyIfHolder(object thing, int[] a)
    {
        int sum = thing.GetHashCode() & 0;
        for (int i = 0; i < 20; i++) sum += thing is Holder holder ? holder.Cells[i % 3] + holder.Cells[2] : a[i];
        return sum;
    }

    [MethodImpl(NoInlining)]
    static void Initialising(int[] a, int to) { for (int i = 0; i < to; i++) { a[i] = 1; a[i] += Noisy.Factor; } }

    // ir-has: 16383
    // ir-has: "poll"
    [MethodImpl(NoInlining)]
    static long Counting(long from, long to) { long sum = 0; for (long i = from; i < to; i++) sum = sum * 3 + i; return sum; }

    // The enumerator's index becomes a counter, and its empty `finally` goes.
    // ir-has: 16383
    // ir-lacks: switch
    [MethodImpl(NoInlining)]
    static long Listed(List<int> list) { long sum = 0; foreach (int x in list) sum += x; return sum; }

    // ir-has: too few of its tests can be made ahead
    [MethodImpl(NoInlining)]
    static long Gathered(List<int> list, int[] a) { long sum = 0; foreach (int x in list) sum += a[x]; return sum; }

    // The row is found where nothing collects, and indexed where something does.
    // ir-has: "root"
    [MethodImpl(NoInlining)]
    static int FoundRow(Grid grid)
    {
        int[] row;
        int at = 0, sum = 0;
        do row = grid.Rows![at++]; while (row.Length < 5);
        grid.Rows = null;
        for (int i = 100; i < 105; i++) { GC.Collect(); sum += row[i - 100]; }
        return sum;
    }

    // ir-lacks: "root"
    [MethodImpl(NoInlining)]
    static int NothingCollects(Grid grid, int at) => at > 2 ? grid.Cells![at] : grid.Cells![at + 1];

    [MethodImpl(NoInlining)]
    static int Prefix(ReadOnlySpan<int> span, int from) { int sum = 0; for (int i = from; i < span.Length; i++) sum += span[i]; return sum; }

    // ir-lacks: "poll"
    [MethodImpl(NoInlining)]
    static int OnePass(int[] a) { int hash = 0; foreach (int x in a) hash = hash * 31 + x; return hash; }

    // ir-has: the loop keeps its bounds checks: each turn makes a call
    [MethodImpl(NoInlining)]
    static int Calling(int[] a, int to) { int sum = 0; for (int i = 0; i < to; i++) sum += a[i] + OnePass(a); return sum; }

    static int[] Numbers(int length) { var a = new int[length]; for (int i = 0; i < length; i++) a[i] = i * 7 % 11; return a; }

    static void Show(int[] a, Action body)
    {
        try { body(); }
        catch (Exception error) { Console.Write(error.GetType().Name[0]); }
        Console.Write($"{OnePass(a):x} ");
    }

    static void Main()
    {
        Action<int[], int[], int, int>[] loops = [Shifted, Backwards, FromTheEnd, Inclusive, Unsigned, Wide, Strided, Sometimes, Spans, Caught, Resumed];
        int[] ends = [int.MinValue, -3, -1, 0, 2, 9, 16_386, Long - 1, Long, int.MaxValue - 1, int.MaxValue];
        foreach (var loop in loops)
            foreach (int[]? b in new[] { null, Numbers(10), Numbers(Long + 5) })
            {
                foreach (int from in ends)
                    foreach (int to in ends)
                    {
                        int[] a = Numbers(Long);
                        Show(a, () => loop(a, b!, from, to));
                    }
                Console.WriteLine();
            }

        foreach (int count in new[] { 0, 5, 9, 12 })
            foreach (int from in new[] { -1, 0, 1, 2, 3 })
            {
                int[] a = Numbers(10);
                Show(a, () => Fields(new Grid { Count = count, Cells = a }, from));
                Show(a, () => Fields(new Grid { Count = count, Cells = a, Weights = a, Rows = [a, Numbers(7), null!] }, from));
                var grid = new Grid { Count = count, Cells = a };
                Show(a, () => Swapping(grid, grid));
                var shifted = (int[,])Array.CreateInstance(typeof(int), [9, 9], [-1, 1]);
                shifted[2, 3] = 5;
                Show(a, () => Console.Write(Diagonal(shifted, from, count)));
                Show(a, () => Console.Write(Diagonal(new int[,] { { 1, 2, 3, 4 }, { 5, 6, 7, 8 }, { 9, 1, 2, 3 } }, from, count / 3)));
                Console.WriteLine();
            }

        int[] few = Numbers(20);
        Console.WriteLine($"{OnlyIfHolder(new Holder(), null!)} {OnlyIfHolder(12345L, few)} {Calling(few, 3)}");
        Console.WriteLine($"{Listed([.. Numbers(Long)])} {Listed([])} {Gathered([3, 1], few)}");
        Console.WriteLine($"{FoundRow(new Grid { Rows = [Numbers(2), Numbers(6)] })} {NothingCollects(new Grid { Cells = few }, 2)}");
        for (int from = 0; from < 4; from++)
            Show(few, () => Console.Write(Prefix(few, from) + Prefix(MemoryMarshal.CreateSpan(ref Unsafe.NullRef<int>(), 3), from)));
        Show(few, () => Initialising(few, 0));
        Show(few, () => Initialising([], 1));
        Show(few, () => Initialising(few, 21));
        Console.WriteLine($"{Counting(5, 5)} {Counting(-Long, Long)} {Counting(long.MaxValue - Long, long.MaxValue)} {Counting(long.MaxValue, long.MinValue)}");
    }
}
