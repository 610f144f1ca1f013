// Stack traces name C# methods, files and lines, end at the catching method, and grow when an exception is thrown again.
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace Traced;

class Box<T>
{
    public class Lid { [MethodImpl(NoInlining)] public void Open<U>(T item, List<U>? rest, ref int count, int[,]? grid) => Program.Fail(count); }
}

class Fragile { [MethodImpl(NoInlining)] public Fragile() { Program.Fail(0); Program.Sink++; } }

static class Program
{
    public static int Sink;

    // What is inlined in the class library differs between compilers, so only this program's frames are shown.
    static void Show(string label, string? trace)
    {
        Console.WriteLine(label + (trace is null ? ": none" : ":"));
        foreach (string line in (trace ?? "").Split('\n'))
        {
            if (line.StartsWith("   at Traced.") || line.StartsWith("---")) Console.WriteLine(line);
        }
    }

    [MethodImpl(NoInlining)] public static void Fail(int depth) { if (depth == 0) throw new FormatException(); Fail(depth - 1); Sink++; }
    [MethodImpl(NoInlining)] static void Generic() { int count = 0; new Box<string>.Lid().Open<long>("", null, ref count, null); Sink++; }
    [MethodImpl(NoInlining)] static void Constructs() { GC.KeepAlive(new Fragile()); Sink++; }
    [MethodImpl(NoInlining)] static void Dereferences(int[]? array) => Sink += array!.Length;
    [MethodImpl(NoInlining)] static void Rethrows() { try { Fail(0); } catch { Sink++; throw; } }
    [MethodImpl(NoInlining)] static void ThrowsAgain() { try { Fail(0); } catch (Exception e) { Exception same = e; throw same; } }
    [MethodImpl(NoInlining), StackTraceHidden] static void Hidden() { Fail(0); Sink++; }
    [MethodImpl(NoInlining)] static Exception Caught() { try { Fail(1); return null!; } catch (Exception e) { return e; } }
    [MethodImpl(NoInlining)] static void Continues(ExceptionDispatchInfo captured) { captured.Throw(); Sink++; }
    [MethodImpl(NoInlining)] static string Here() => Environment.StackTrace + "\n";
    [MethodImpl(NoInlining)] static string Skipping() => new StackTrace(1).ToString() + "\n";
    [MethodImpl(NoInlining)] static bool Look(Exception e) { Show("in a filter", e.StackTrace); return false; }
    [MethodImpl(NoInlining)] static void Declines() { try { Fail(0); } catch (Exception e) when (Look(e)) { } }

    static async Task Later(int depth) { await Task.Yield(); if (depth == 0) Fail(0); else await Later(depth - 1); }
    static int Halved(int number) => number % 2 == 0 ? number / 2 : throw new ArgumentException("odd");
    static int Quartered(int number) => Halved(Halved(number));
    static T Element<T>(T[] items, int index) => items[index];
    static IEnumerable<int> Items(int count) { yield return count; Fail(0); }

    [MethodImpl(NoInlining)]
    static void Main()
    {
        Show("never thrown", new Exception().StackTrace);
        try { Fail(2); } catch (Exception e) { Show("recursion", e.StackTrace); Console.WriteLine(e.Source); }
        try { Generic(); } catch (Exception e) { Show("generics", e.StackTrace); }
        try { Constructs(); } catch (Exception e) { Show("constructor", e.StackTrace); }
        try { Dereferences(null); } catch (Exception e) { Show("implicit", e.StackTrace); }
        try { Rethrows(); } catch (Exception e) { Show("rethrow", e.StackTrace); }
        try { ThrowsAgain(); } catch (Exception e) { Show("throw again", e.StackTrace); }
        try { Hidden(); } catch (Exception e) { Show("hidden", e.StackTrace); }
        try { Declines(); } catch (Exception e) { Show("after the filter", e.StackTrace); }
        Show("ends at its catch", Caught().StackTrace);

        var captured = ExceptionDispatchInfo.Capture(Caught());
        for (int i = 0; i < 2; i++) try { Continues(captured); } catch (Exception e) { Show("dispatch info", e.StackTrace); }
        try { Later(1).GetAwaiter().GetResult(); } catch (Exception e) { Show("async", e.StackTrace); }
        try { foreach (int item in Items(1)) Sink += item; } catch (Exception e) { Show("iterator", e.StackTrace); }
        try { Sink += Quartered(Sink * 4 + 2); } catch (Exception e) { Show("inlined throw", e.StackTrace); }
        try { Sink += Element<int>([], Sink); } catch (Exception e) { Show("inlined check", e.StackTrace); }
        Show("current", Here());
        Show("skipped", Skipping());
    }
}
