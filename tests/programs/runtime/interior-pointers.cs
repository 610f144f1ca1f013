// A pointer into an object, or to the end of its data, is enough to keep it alive and its contents in place.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[InlineArray(4)] struct Four { long element; }
class Buffered { public Four Values; }
class Cell(int value) { public int Value = value; }
struct Bundle { public Cell A, B, C, D, E; }

static unsafe class Program
{
    static object? sink;
    [ThreadStatic] static Bundle perThread;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Churn()
    {
        GC.Collect();
        for (int i = 0; i < 3000; i++) { var filler = new long[i % 9]; Array.Fill(filler, -1); sink = filler; }
    }

    // Overwrites the dead part of the stack, where a copy of an object's own address may linger.
    [MethodImpl(MethodImplOptions.NoInlining)] static void Scrub() { Span<long> dead = stackalloc long[2000]; dead.Fill(1); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long[] Squares(int length) { var squares = new long[length]; for (int i = 0; i < length; i++) squares[i] = i * i; return squares; }

    [MethodImpl(MethodImplOptions.NoInlining)] static Span<long> EndOfArray(int length) => Squares(length).AsSpan(length);
    [MethodImpl(MethodImplOptions.NoInlining)] static ReadOnlySpan<char> EndOfString(int length) => new string('x', length).AsSpan(length);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Span<long> EndOfInlineArray() { Span<long> values = new Buffered().Values; values.Fill(7); return values[4..]; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Bundle NewBundle() => new() { A = new(1), B = new(2), C = new(3), D = new(4), E = new(5) };

    static T Before<T>(ReadOnlySpan<T> end) => Unsafe.Subtract(ref MemoryMarshal.GetReference(end), 1);

    // An optimiser would like to keep only `values - 100000` here, which points at nothing.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long SumWithOffset(int offset)
    {
        long[] values = Squares(20);
        long sum = 0;
        for (int i = offset; i < offset + 20; i++) { Scrub(); Churn(); sum += values[i - offset]; }
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Recurse(int depth)
    {
        var mine = new Cell(depth);
        if (depth == 0) { Churn(); return 0; }
        return Recurse(depth - 1) + mine.Value;
    }

    [UnmanagedCallersOnly]
    static int Descend(int* values, int count)
    {
        if (count == 0) { Churn(); return 0; }
        var kept = new Cell(*values);
        return ((delegate* unmanaged<int*, int, int>)&Descend)(values + 1, count - 1) + kept.Value + *values;
    }

    static void Main()
    {
        foreach (int length in new[] { 1, 2, 14, 4094, 8190 })
        {
            Span<long> end = EndOfArray(length);
            ReadOnlySpan<char> textEnd = EndOfString(length);
            Scrub(); Churn();
            Console.WriteLine($"end of {length}: {Before<long>(end)} {Before(textEnd)}");
        }
        Span<long> inlineEnd = EndOfInlineArray();
        Scrub(); Churn();
        Console.WriteLine("end of an inline array: " + Before<long>(inlineEnd));
        Console.WriteLine("offset index: " + SumWithOffset(100000));
        Console.WriteLine("deep stack: " + Recurse(3000));

        Bundle bundle = NewBundle();
        perThread = NewBundle();
        Scrub(); Churn();
        Console.WriteLine("structs: " + (bundle.A.Value + bundle.E.Value) + " " + (perThread.B.Value + perThread.D.Value));

        var outer = new Cell(42);
        fixed (int* first = new[] { 5, 3, 9, 1, 7 })
            Console.WriteLine("across unmanaged calls: " + ((delegate* unmanaged<int*, int, int>)&Descend)(first, 5) + " " + outer.Value);

        var pinned = new int[100][];
        var addresses = new nint[100];
        for (int i = 0; i < 100; i++)
        {
            pinned[i] = i % 2 == 0 ? GC.AllocateArray<int>(i + 1, pinned: true) : GC.AllocateUninitializedArray<int>(i * 200, pinned: true);
            addresses[i] = Marshal.UnsafeAddrOfPinnedArrayElement(pinned[i], 0);
        }
        Churn(); Churn();
        Console.WriteLine("pinned arrays stay: " + Enumerable.Range(0, 100).All(i => addresses[i] == Marshal.UnsafeAddrOfPinnedArrayElement(pinned[i], 0)));
    }
}
