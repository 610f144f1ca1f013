// Stack traces have every frame of the program with its line, whatever is inlined, merged or rewritten.
using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Traced;

interface IShape { int Area(int scale); }

struct Square(int side) : IShape
{
    public int Area(int scale) => Program.Positive(side * scale);
}

sealed class Order
{
    public Order? Next;
    public int Price { get => field; set => field = Program.Positive(value); }

    public int NextPrice()
    {
        return Next!.Price;
    }
}

static class Settings
{
    public static readonly int Limit;

    static Settings()
    {
        Limit = Program.Positive(Program.Zero);
    }
}

static class Program
{
    public static int Zero = Environment.ProcessorCount >> 20, Sink;

    static void Show(string label, string? trace)
    {
        Console.WriteLine(label);
        foreach (string line in trace!.Split('\n'))
        {
            if (line.StartsWith("   at Traced.") || line.StartsWith("---")) Console.WriteLine(line);
        }
    }

    static void Try(string label, Action action)
    {
        try { action(); }
        catch (Exception e) { Show(label, (e.InnerException ?? e).StackTrace); }
    }

    public static int Positive(int number)
    {
        if (number <= 0)
            throw new ArgumentOutOfRangeException(nameof(number));
        return number;
    }

    static int Third(int number) => Positive(number) + 1;
    static int Second(int number) => Third(number) * 2;

    static int Twice(int first, int second)
    {
        Sink += Second(first);
        Sink += Second(second);
        return Sink;
    }

    // Both sides make the same call, and both the same check.
    static int Either(bool left, int number)
    {
        if (left)
            return Long(number) + 1;
        else
            return Long(number) + 2;
    }

    static int Larger(Order? order, int number)
    {
        if (number > 3)
            return order!.Price + number;
        else
            return order!.Price - number;
    }

    // Too long for kiln to inline outside a loop, and short enough for a C++ compiler.
    static int Long(int number)
    {
        for (int i = 0; i < Zero; i++)
            Sink = Sink * 31 + (number ^ i) / (i + 7) + (Sink >> 3) * (number | 5) - (Sink << i) % (i + 9) + (Sink & number) * i;
        Sink = (Sink * 17 + number) ^ (Sink >> 5) ^ (Sink << 7) ^ (number * number + 3) ^ (Sink * Sink - 11);
        return Positive(number);
    }

    static int Depth(int depth)
    {
        if (depth == 0)
            return Positive(Zero);
        return Depth(depth - 1) + 1;
    }

    static void Guarded(Order? first, Order? second)
    {
        try
        {
            Sink += first!.Price;
            Sink += second!.Price;
        }
        catch (NullReferenceException e) { Show("in one try block", e.StackTrace); }
    }

    static void Cleans()
    {
        try
        {
            Second(Zero);
        }
        finally
        {
            Positive(Zero);
        }
    }

    static void Rethrows()
    {
        try
        {
            Second(Zero);
        }
        catch (ArgumentException)
        {
            Sink++;
            throw;
        }
    }

    // Each of these is inlined into its caller along with its handlers, since it is passed a closure.
    static void Declines(Action action)
    {
        try { action(); }
        catch (FormatException) { Sink++; }
        catch (ArgumentException e) when (Shows("in a filter", e)) { }
    }

    static void PassesOn(Action action)
    {
        try { Declines(action); }
        catch (ArgumentException e)
        {
            Show(e.ParamName!, e.StackTrace);
            throw;
        }
    }

    static bool Shows(string label, Exception e)
    {
        Show(label, e.StackTrace);
        return false;
    }

    static void Nested(int number) => Try("nested handlers", () => PassesOn(() => Second(number)));

    static async ValueTask<int> Ready(int number) => Second(number);

    static async Task<int> Awaits(Task first)
    {
        await first;
        for (int i = 2; i >= Zero; i--)
            Sink += await Ready(i);
        return Sink;
    }

    static async Task<string> AsyncTrace() => Environment.StackTrace;

    static IEnumerable<int> Items()
    {
        yield return 1;
        yield return Second(Zero);
    }

    static async IAsyncEnumerable<int> Stream()
    {
        yield return 1;
        yield return Second(Zero);
    }

    static async Task Drains()
    {
        await foreach (int item in Stream())
            Sink += item;
    }

    static string Swallows()
    {
        try { return Here(); }
        catch { return ""; }
    }

    static string Here() => Environment.StackTrace;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static int Eager(int number) => Positive(number);

    static StackFrame Caller(int skipped) => new(skipped, true);

    static string Place(StackFrame? frame) =>
        $"{Path.GetFileName(frame!.GetFileName())}:{frame.GetFileLineNumber()}:{frame.GetFileColumnNumber()}";

    static void Elsewhere()
    {
#line 70 "größe ??/ */ %s.cs"
        Positive(Zero);
#line default
    }

    static void Main()
    {
        Try("first of two calls", () => Twice(Zero, 1));
        Try("second of two calls", () => Twice(1, Zero));
        foreach (int number in new[] { Zero, Zero + 9 })
        {
            Try("equal calls", () => Either(number == 0, Zero));
            Try("equal checks", () => Sink += Larger(Zero == 0 ? null : new(), number));
        }
        Guarded(null, new Order());
        Guarded(new Order(), null);
        Try("recursion", () => Depth(Zero + 3));
        Try("property", () => _ = new Order { Price = Zero });
        Try("null", () => Sink += new Order().NextPrice());
        Try("boxed", () => Sink += new List<IShape> { new Square(2) }[Zero].Area(Zero));
        Try("query", () => Sink += new[] { 2, 1, Zero }.Where(x => x < 5).Select(x => Second(x)).Sum());
        Try("comparer", () => new List<int> { 1, Zero }.Sort((x, y) => Positive(x * y)));
        Try("library", () => Sink += new Dictionary<int, int>()[Zero]);
        Try("static constructor", () => Sink += Settings.Limit);
        Try("finally", Cleans);
        Try("rethrow", Rethrows);
        Nested(Zero);
        Try("no suspension", () => Awaits(Task.CompletedTask).GetAwaiter().GetResult());
        var gate = new TaskCompletionSource();
        Task<int> suspended = Awaits(gate.Task);
        gate.SetResult();
        Try("after a suspension", () => suspended.GetAwaiter().GetResult());
        Try("iterator", () => { foreach (int item in Items()) Sink += item; });
        Try("async iterator", () => Drains().GetAwaiter().GetResult());
        Try("line directive", Elsewhere);
        Show("inside an async method", AsyncTrace().Result);
        Show("below a catch", Swallows());
        Show("without files", new StackTrace().ToString());
        Show("with files", new StackTrace(true).ToString());

        Console.WriteLine($"{Place(Caller(0))} {Place(Caller(1))} {Place(new StackFrame())} {Place(new StackFrame("a.cs", 1, 2))}");
        try { Sink += Eager(Zero); }
        catch (Exception e)
        {
            Show("a hidden frame", e.StackTrace);
            Console.WriteLine(string.Join(" < ", new StackTrace(e, true).GetFrames().Select(Place)));
            Console.WriteLine(string.Join(" < ", new StackTrace(e, 1).GetFrames().Select(Place)));
        }
    }
}
