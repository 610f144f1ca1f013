// Compiled and interpreted code call each other with every shape of argument, and share exceptions, traces and the heap.
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

struct Empty;
record struct Bytes(byte A, sbyte B, byte C);
record struct Floats(float A, float B, float C);
record struct Mixed(float A, int B, double C);
record struct Reversed(double A, string B);
record struct Large(string A, long B, double C);
record struct Nested(Floats A, float B);
record struct Wrapped(Vector128<float> A);
record struct WideWrapped(Vector256<int> A);
[StructLayout(LayoutKind.Sequential, Pack = 1)] record struct Packed(byte A, double B);
[StructLayout(LayoutKind.Sequential, Size = 16)] record struct Padded(float A);
[StructLayout(LayoutKind.Explicit)] record struct Gapped([field: FieldOffset(0)] float A, [field: FieldOffset(8)] double B);
[StructLayout(LayoutKind.Explicit)] record struct Union([field: FieldOffset(0)] double A, [field: FieldOffset(0)] float B);
[InlineArray(4)] struct Four { float first; public override readonly string ToString() => string.Join(",", ((ReadOnlySpan<float>)this).ToArray()); }

interface IEcho<T>
{
    T One(T value);
    T Crowded(long a, long b, long c, T value, double d, double e, double f, double g, double h, double i, double j, T again, sbyte last);
}

class Echo<T> : IEcho<T>
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public T One(T value) => value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public T Crowded(long a, long b, long c, T value, double d, double e, double f, double g, double h, double i, double j, T again, sbyte last)
    {
        Console.Write($"{a + b + c} {value} {d + e + f + g + h + i + j} {last} ");
        return again;
    }
}

/// <summary>No code names an instantiation of these, so they are interpreted.</summary>
class Relay<T, TUnseen>(IEcho<T> next) : IEcho<T>
{
    public T One(T value) => next.One(value);

    public T Crowded(long a, long b, long c, T value, double d, double e, double f, double g, double h, double i, double j, T again, sbyte last) =>
        next.Crowded(a, b, c, value, d, e, f, g, h, i, j, again, last);
}

interface IFirst { int First(); }
interface ISecond { int Second(); }
class OnlyFirst : IFirst { public int First() => 1; }
class OnlySecond : ISecond { public int Second() => 2; }

abstract class Work : IFirst, ISecond
{
    public abstract void Guard(Action action, Func<bool> filter);
    public abstract void Fail();
    public abstract string Collect(int depth);
    public abstract int Count();
    public abstract long Spin(ref bool stop);
    public abstract Task<int> Wait();
    public abstract string Lanes(Vector128<int> lanes);
    public abstract string Literal();
    public abstract int First();
    public abstract int Second();
}

class Work<TUnseen> : Work
{
    [ThreadStatic] static int count;
    static readonly List<string> Log = ["initialised"];

    ~Work() => Program.Finalized++;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public override void Guard(Action action, Func<bool> filter)
    {
        try
        {
            try { action(); }
            finally { Console.WriteLine("interpreted finally"); }
        }
        catch (FormatException e) when (filter())
        {
            Console.WriteLine("interpreted catch: " + Program.Methods(e.StackTrace!));
            throw;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public override void Fail() => throw new FormatException();

    public override string Collect(int depth)
    {
        var (kept, array) = ($"kept {depth}", new long[] { 1, 2, depth });
        Span<long> stack = stackalloc long[depth + 1];
        ref long inside = ref array[2];
        stack[depth] = depth;
        Log.Add(kept);
        string deeper = depth == 0 ? "" : Collect(depth - 1);
        GC.Collect();
        return $"{deeper} {kept} {inside} {stack[depth]} {Log[^1]}";
    }

    public override int Count() => ++count;

    public override long Spin(ref bool stop)
    {
        long turns = 1;
        while (!Volatile.Read(ref stop)) turns++;
        return Math.Sign(turns);
    }

    public override async Task<int> Wait()
    {
        await Task.Yield();
        return await Task.Run(() => 41) + 1;
    }

    public override string Lanes(Vector128<int> lanes) => Sse2.IsSupported == (RuntimeInformation.ProcessArchitecture != Architecture.X64) ? "wrong processor"
        : Sse2.IsSupported ? $"{Sse2.Add(lanes, lanes)} {Sse2.ShiftLeftLogical(lanes, 2)} {lanes * lanes}"
        : $"{lanes + lanes} {lanes << 2} {lanes * lanes}";

    public override string Literal() => "shared literal";

    public override int First() => 10;

    public override int Second() => 20;
}

static class Program
{
    public static int Finalized;

    static object Make(Type definition, Type[] arguments, params object[] values) =>
        Activator.CreateInstance(definition.MakeGenericType([.. arguments, Type.GetType(string.Concat("System.", "Half".AsSpan()))!]), values)!;

    public static string Methods(string trace) => string.Join(" <", trace.Split('\n').Select(line => line.Trim()[2..line.Trim().IndexOf('(')]).Where(name => !name.Contains('<')));

    static void Pass<T>(T value)
    {
        var relay = (IEcho<T>)Make(typeof(Relay<,>), [typeof(T)], Make(typeof(Relay<,>), [typeof(T)], new Echo<T>()));
        Func<T, T> viaDelegate = relay.One;
        Console.WriteLine($"{relay.Crowded(1, 2, 3, value, 1, 2, 3, 4, 5, 6, 7, value, -8)} {relay.One(value)} {viaDelegate(value)}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Abandon() { for (int i = 0; i < 50; i++) Make(typeof(Work<>), []); }

    static bool Say(string text, bool answer) { Console.WriteLine(text); return answer; }

    static void Main()
    {
        Pass(true); Pass((sbyte)-3); Pass('x'); Pass((short)-300); Pass(uint.MaxValue); Pass(long.MinValue); Pass(1.5f); Pass(-2.5); Pass("text");
        Pass(new Empty()); Pass(new Bytes(1, -2, 3)); Pass(new Floats(1, 2, 3)); Pass(new Mixed(1, -2, 3)); Pass(new Reversed(1, "b"));
        Pass(new Large("a", 2, 3)); Pass(new Nested(new(1, 2, 3), 4)); Pass(new Packed(1, 2)); Pass(new Padded(1)); Pass(new Gapped(1, 2));
        Pass(new Union { A = 3 }); Pass(12.5m); Pass((int?)4); Pass((double?)4); Pass(Int128.MinValue); Pass((Half)1.5);
        Pass(Vector128.Create(1f, 2, 3, 4)); Pass(Vector256.Create(1L, 2, 3, 4)); Pass(new Wrapped(Vector128.Create(5f))); Pass(new WideWrapped(Vector256.Create(6)));
        Four four = default;
        four[3] = 4;
        Pass(four);

        var work = (Work)Make(typeof(Work<>), []);
        try { work.Guard(work.Fail, () => Say("filter of the interpreted method", true)); }
        catch (FormatException e) when (Say("compiled filter", true)) { Console.WriteLine($"{Methods(e.StackTrace!)} from {e.Source}"); }
        try { work.Guard(() => throw new FormatException(), () => Say("filter declines", false)); }
        catch (FormatException) when (Say("compiled filter", true)) { Console.WriteLine("compiled catch"); }
        work.Guard(() => Console.WriteLine(Methods(new StackTrace().ToString().TrimEnd())), () => false);

        Console.WriteLine(work.Collect(3));
        bool stop = false;
        var spinner = new Thread(() => Console.WriteLine($"{work.Spin(ref stop)} {work.Count()}"));
        Console.WriteLine(work.Count() + work.Count());
        spinner.Start();
        for (int i = 0; i < 3; i++) { Thread.Sleep(5); GC.Collect(); }
        Volatile.Write(ref stop, true);
        spinner.Join();
        Console.WriteLine($"{work.Wait().Result} {work.Lanes(Vector128.Create(1, 2, 3, 4))} {ReferenceEquals(work.Literal(), "shared literal")}");

        object[] both = [new OnlyFirst(), new OnlySecond(), work];
        foreach (object item in both.Concat(both)) Console.Write($"{(item as IFirst)?.First()}/{(item as ISecond)?.Second()} ");
        Abandon();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine(Finalized > 25);
    }
}
