// Objects that do not escape are never allocated; those that do keep their identity and their contents.
using System.Runtime.CompilerServices;

sealed class Point(int x, int y) { public int X = x, Y = y; public Point Plus(Point other) => new(X + other.X, Y + other.Y); }
sealed class Link { public Link? Next; public int Value; }
interface IArea { int Area(); }
struct Square(int side) : IArea { public readonly int Area() => side * side; }
sealed class Counter : IDisposable { public int Count; public void Dispose() => Program.Log += Count; }

static class Program
{
    const MethodImplOptions Own = MethodImplOptions.NoInlining;
    public static string Log = "";
    static object? sink;

    static IEnumerable<int> UpTo(int n) { for (int i = 0; i < n; i++) yield return i; }
    static IEnumerable<int> Doubled(IEnumerable<int> source) { foreach (int x in source) yield return 2 * x; }
    static IEnumerable<T> Kept<T>(IEnumerable<T> source, Func<T, bool> keep) { foreach (T x in source) if (keep(x)) yield return x; }
    static IEnumerable<int> Guarded(int n) { try { for (; ; n--) yield return 12 / n; } finally { Log += "finally" + n; } }
    static int Total(params int[] numbers) { int total = 0; foreach (int x in numbers) total += x; return total; }
    [MethodImpl(Own)] static int Reads(Point point) => point.X - point.Y;
    [MethodImpl(Own)] static int Keeps(Point point) { sink = point; return point.X; }

    // ir-lacks: new
    [MethodImpl(Own)]
    static int Temporaries(int n)
    {
        var sum = new Point(0, 0);
        for (int i = 0; i < n; i++) sum = sum.Plus(new Point(i, 1));
        return sum.X + sum.Y;
    }

    // ir-lacks: box
    // ir-lacks: call
    [MethodImpl(Own)]
    static int Boxed(int n) { IArea shape = new Square(n); return shape.Area(); }

    // ir-lacks: new
    // ir-lacks: call
    [MethodImpl(Own)]
    static int Closure(int n) { int total = 0; Action<int> add = x => total += x * n; add(1); add(2); return total; }

    // ir-lacks: new
    // ir-lacks: call
    // ir-lacks: switch
    [MethodImpl(Own)]
    static int Iterators(int n) { int total = 0; foreach (int x in Kept(Doubled(UpTo(n)), x => x % n != 1)) total += x; return total; }

    // ir-lacks: new
    [MethodImpl(Own)]
    static int ThroughInterface(List<int> list) { int total = 0; foreach (int x in (IEnumerable<int>)list) total += x; return total; }

    [MethodImpl(Own)] static int QueryArray(int[] items, int limit) => items.Where(x => x > limit).Select(x => x * limit).Sum();
    [MethodImpl(Own)] static int QueryList(List<int> items, int limit) => items.Select(x => x + limit).Count(x => x % 2 == 0);
    [MethodImpl(Own)] static int AnyAndFirst(int[] items, int limit) => items.Any(x => x > limit) ? items.First(x => x > limit) : -1;

    // ir-lacks: new_array
    [MethodImpl(Own)] static int Parameters(int n) => Total(n, n + 1, n + 2);

    // ir-has: in_frame
    [MethodImpl(Own)] static int InFrame(int n) => Reads(new Point(n, 1));

    // ir-has: on the heap: Point: it is passed to Program.Keeps
    // ir-lacks: in_frame
    [MethodImpl(Own)] static int OnHeap(int n) => Keeps(new Point(n, 1));

    [MethodImpl(Own)]
    static int Rarely(int n)
    {
        var point = new Point(n, 2);
        if (n < 0) sink = point;
        point.Y += 5;
        return point.X + point.Y;
    }

    [MethodImpl(Own)]
    static int Identity(int n)
    {
        Link first = new() { Value = n }, second = new() { Next = first };
        first.Next = second;
        Link chosen = n > 0 ? first : second;
        if (n % 2 == 0) sink = second;
        chosen.Value += 10;
        return first.Value * 100 + second.Value + (ReferenceEquals(chosen, first) ? 1000 : 0) + (ReferenceEquals(sink, first.Next) ? 5000 : 0);
    }

    [MethodImpl(Own)]
    static int Growing(int n)
    {
        Link? head = null;
        for (int i = 0; i < n; i++) head = new Link { Next = head, Value = i };
        int total = 0;
        for (; head != null; head = head.Next) total = total * 3 + head.Value;
        return total;
    }

    [MethodImpl(Own)]
    static int Previous(int n)
    {
        Point? previous = null;
        int total = 0;
        for (int i = 0; i < n; i++)
        {
            var current = new Point(i, -i);
            if (previous != null) total += Reads(previous) * Reads(current);
            previous = current;
        }
        return total;
    }

    [MethodImpl(Own)]
    static int Throwing(int n)
    {
        using var counter = new Counter();
        try { foreach (int x in Guarded(n)) counter.Count += x; }
        catch (DivideByZeroException) when ((Log += "filter") != "") { counter.Count += 1000; }
        return counter.Count;
    }

    static void Report(string name, bool mayAllocate, Func<int> run)
    {
        int result = run();
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int i = 0; i < 10; i++) run();
        long bytes = GC.GetAllocatedBytesForCurrentThread() - before;
        // CoreCLR allocates for most of these, and compiles code at run time.
        bool isAsExpected = RuntimeFeature.IsDynamicCodeCompiled || bytes > 0 == mayAllocate;
        Console.WriteLine($"{name}: {result}{(isAsExpected ? "" : $" but allocated {bytes} bytes")}");
    }

    static void Main()
    {
        int[] array = [4, 8, 15, 16, 23, 42];
        List<int> list = [.. array];
        Report("temporaries", false, () => Temporaries(9));
        Report("box", false, () => Boxed(9));
        Report("closure", false, () => Closure(9));
        Report("iterators", false, () => Iterators(9));
        Report("enumerator", false, () => ThroughInterface(list));
        Report("query over an array", false, () => QueryArray(array, 9));
        Report("query over a list", false, () => QueryList(list, 9));
        Report("any and first", false, () => AnyAndFirst(array, 9));
        Report("params", false, () => Parameters(9));
        Report("in the frame", false, () => InFrame(9));
        Report("kept by the callee", true, () => OnHeap(9));
        Report("path without escape", false, () => Rarely(9));
        Report("path with escape", true, () => Rarely(-9));
        Console.WriteLine($"escaped object sees the later store: {((Point)sink!).Y}");
        Console.WriteLine($"identity: {Identity(1)} {Identity(2)} {Identity(-1)} {Identity(-2)}");
        Console.WriteLine($"growing: {Growing(0)} {Growing(7)}; previous: {Previous(6)}");
        Console.WriteLine($"throwing: {Throwing(3)} {Log}");
    }
}
