// Loads that earlier loads and stores settle, beside those that another name for the same memory can change.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

sealed class Cell { public int Value, Other, Lent; public byte Small; }
sealed class Named(int id) { public readonly int Id = id; }
sealed class Mortal(int id) { public readonly int Id = id; ~Mortal() => Program.Shared.Other = Id; }
[StructLayout(LayoutKind.Explicit)]
sealed class Union { [FieldOffset(0)] public int Whole; [FieldOffset(1)] public byte Second; }

sealed class Published
{
    public static readonly SemaphoreSlim Seen = new(0), Finished = new(0);
    public readonly int Late;
    public Task<int> Watcher;

    [MethodImpl(NoInlining)]
    public Published()
    {
        Watcher = Task.Run(Watch);
        Seen.Wait();
        Late = 5;
        Finished.Release();
    }

    int Watch()
    {
        int before = Late;
        Seen.Release();
        Finished.Wait();
        return Late - before;
    }
}

static class Lazy
{
    public static int Ready;
    static Lazy() { Program.Shared.Value = Environment.GetCommandLineArgs().Length + 40; }
}

static class Program
{
    public static Cell Shared = new();
    static bool stop;

    [MethodImpl(NoInlining)] static void SetOther(Cell cell) => cell.Other++;
    [MethodImpl(NoInlining)] static void SetValue(Cell cell) => cell.Value++;
    [MethodImpl(NoInlining)] static bool Note(Cell cell) => ++cell.Value > 0;
    [MethodImpl(NoInlining)] static int Work(int x) => x * 3 + 1;
    [MethodImpl(NoInlining)] static void Fail() { if (Shared != null) throw new FormatException(); }

    // ir-lacks: load
    [MethodImpl(NoInlining)]
    static int PastOtherMemory(Cell cell, Cell other, int[] items, ref int any)
    {
        cell.Value = 7;
        other.Other = 1;
        items[0] = 2;
        any = 3;
        SetOther(other);
        return cell.Value;
    }

    // ir-lacks: load
    [MethodImpl(NoInlining)]
    static int Narrowed(Cell cell, int[] items, int number) { cell.Small = (byte)number; items[0] = 1; return cell.Small; }

    // ir-lacks: load
    [MethodImpl(NoInlining)]
    static int PastALoop(Cell cell, int[] items)
    {
        cell.Value = 7;
        for (int i = 0; i < items.Length; i++) items[i] = cell.Value;
        return cell.Value;
    }

    // ir-has: return(1)
    [MethodImpl(NoInlining)]
    static bool SetOnce(Named named, Action anything) { int id = named.Id; anything(); return named.Id == id; }

    // The second read keeps the object from being finalized meanwhile.
    // ir-lacks: return(1)
    [MethodImpl(NoInlining)]
    static bool WithFinalizer(Mortal mortal, Action anything) { int id = mortal.Id; anything(); return mortal.Id == id; }

    // ir-has: load
    [MethodImpl(NoInlining)]
    static int SameField(Cell cell, Cell other) { cell.Value = 7; other.Value = 8; return cell.Value; }

    // ir-has: load
    [MethodImpl(NoInlining)]
    static int InCallee(Cell cell, Cell other) { cell.Value = 7; SetValue(other); return cell.Value; }

    // ir-has: load
    [MethodImpl(NoInlining)]
    static int ThroughRef(Cell cell, ref int any) { cell.Lent = 7; any = 8; return cell.Lent; }

    // ir-has: load
    [MethodImpl(NoInlining)]
    static int PastAFence(Cell cell, int[] flags) { cell.Value = 7; Volatile.Write(ref flags[0], 1); return cell.Value; }

    [MethodImpl(NoInlining)]
    static int Reinterpreted(int[] items, Span<float> same) { items[0] = 7; same[0] = 1; return items[0]; }

    [MethodImpl(NoInlining)]
    static string Cleared(string[] items, Span<string> same) { items[0] = "kept"; same.Clear(); return items[0] ?? "cleared"; }

    [MethodImpl(NoInlining)]
    static int Overlapped(Union union, Union same) { union.Whole = 7; same.Second = 1; return union.Whole; }

    [MethodImpl(NoInlining)]
    static int InFilter(Cell cell, Cell same)
    {
        cell.Value = 7;
        try { Fail(); }
        catch (FormatException) when (Note(same)) { }
        return cell.Value;
    }

    [MethodImpl(NoInlining)]
    static int InStaticConstructor(Cell cell) { cell.Value = 7; Lazy.Ready++; return cell.Value; }

    [MethodImpl(NoInlining)]
    static int InLaterTurn(Cell cell, Cell same, int turns)
    {
        int total = cell.Value = 1;
        for (int i = 0; i < turns; i++) { total += cell.Value; if (i % 2 == 0) same.Value = total; }
        return total;
    }

    [MethodImpl(NoInlining)]
    static string Await(SemaphoreSlim started)
    {
        started.Release();
        int x = 0;
        if (!stop)
            while (!stop) x = Work(x);
        return "stopped";
    }

    static void Main()
    {
        var (cell, union, items, names) = (new Cell(), new Union(), new int[3], new string[2]);
        Console.WriteLine($"{PastOtherMemory(cell, cell, items, ref cell.Lent)} {Narrowed(cell, items, 300)} {PastALoop(cell, items)}");
        Console.WriteLine($"{SetOnce(new Named(3), GC.Collect)} {SameField(cell, cell)} {InCallee(cell, cell)}");
        Console.WriteLine($"{ThroughRef(cell, ref cell.Lent)} {PastAFence(cell, items)} {WithFinalizer(new Mortal(4), GC.Collect)}");
        Console.WriteLine($"{Reinterpreted(items, MemoryMarshal.Cast<int, float>(items.AsSpan()))} {Cleared(names, names)}");
        Console.WriteLine($"{Overlapped(union, union)} {InFilter(cell, cell)} {InStaticConstructor(Shared)}");
        Console.WriteLine($"{InLaterTurn(cell, cell, 5)} {new Published().Watcher.Result}");
        var started = new SemaphoreSlim(0);
        Task<string> waiting = Task.Run(() => Await(started));
        started.Wait();
        Thread.Sleep(20);
        stop = true;
        Console.WriteLine(waiting.Result);
    }
}
