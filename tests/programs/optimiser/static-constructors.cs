// Static constructors that run at compile time, beside those that must wait for run time.
using System.Collections.Immutable;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;

interface IShape { int Sides(); }
sealed class Square : IShape { public int Sides() => 4; }
sealed class Polygon(int sides) : IShape { public readonly int Count = sides; public int Sides() => Count; }
sealed class Node { public Node? Next; public string? Name; }
sealed class Patched { public readonly int Value = 1; }
sealed class Finalized { ~Finalized() { } }
readonly record struct Point(int X, double Y, string Name);
enum Suit : byte { Clubs, Hearts }

static class Tables
{
    public static readonly int Limit = UpTo(4).Aggregate((a, b) => a * b);
    public static readonly uint[] Crc = BuildCrc();
    public static readonly long[] Zeros = new long[100_000];
    public static readonly int[,] Grid = { { 1, 2, 3 }, { 4, 5, 6 } };
    public static readonly string[][] Jagged = [["a", "b" + Limit.CompareTo(3).Equals(1)], []];
    public static readonly IShape Shape = new Square();
    public static readonly Polygon Hexagon = new(6);
    public static readonly Patched Patched = new();
    public static readonly Func<int, int> Triple = x => 3 * x;
    public static readonly Func<int> Bound = Hexagon.Sides;
    public static readonly Point Origin = new(-1, Math.Sqrt(2), "origin");
    public static readonly object Gate = new(), Boxed = Suit.Hearts;
    public static readonly Type Kind = typeof(Node);
    public static readonly Node Ring = new() { Name = new string('r', 40) };
    public static readonly object?[] Slots = new object?[3];
    public static readonly Vector128<short> Lanes = Vector128.Create((short)-3);
    public static readonly Vector256<short> Rearranged = Vector256.Create(Lanes.WithElement(2, (short)9), Vector256.Create((short)4).WithElement(9, (short)5).GetUpper());
    public static readonly (sbyte, ushort, float, ulong) Narrow = (-5, 65_535, 1f / 3, (ulong)1e19);
    public static readonly int Drawn = new Random(42).Next(1000) + Vector128.Create(1, 2, 3, 4)[2];
    public static int Counter = 7, NeverWritten = 11;

    static Tables() => Ring.Next = Ring;

    static IEnumerable<int> UpTo(int last)
    {
        for (int i = 1; i <= last; i++) yield return i;
    }

    static uint[] BuildCrc()
    {
        var table = new uint[256];
        for (uint i = 0; i < table.Length; i++)
        {
            uint value = i;
            for (int bit = 0; bit < 8; bit++) value = (value & 1) != 0 ? 0xEDB88320 ^ (value >> 1) : value >> 1;
            table[i] = value;
        }
        return table;
    }
}

static class Collections
{
    public static readonly Dictionary<string, int> Numbers = new() { ["one"] = 1, ["two"] = 2, ["three"] = 3 };
    public static readonly List<string> Words = ["x", "y"];
    public static readonly HashSet<int> Primes = [2, 3, 5, 7];
    public static readonly ImmutableArray<int> Squares = [1, 4, 9];
    public static readonly List<Node> Nodes = new();
    public static readonly int Derived = Tables.Limit + Tables.Crc.Length + Tables.Hexagon.Count + BitOperations.Log2(1000u);
}

static class PerType<T> { public static readonly int Size = Unsafe.SizeOf<T>(); public static readonly T[] Pair = new T[2]; }

static class Prints { public static readonly int Value = 1; static Prints() => Console.WriteLine("now"); }
static class ReadsMutable { public static readonly int Value = Tables.Counter; static ReadsMutable() { } }
static class ReadsElement { public static readonly uint Value = Tables.Crc[1]; static ReadsElement() { } }
static class WritesOther { public static readonly int Value = 2; static WritesOther() => Tables.Counter += 100; }
static class Throws { public static readonly int Value = Tables.Limit / (Tables.Limit - 24); }
static class Hashes { public static readonly int Value = Tables.Gate.GetHashCode(); }
static class Addresses { public static readonly nint Value = typeof(Node).TypeHandle.Value / 8; }
static class Finalizes { public static readonly Finalized Value = new(); }
static class PerThread { [ThreadStatic] public static int Value; static PerThread() => Value = 5; }
static class KeepsThread { public static readonly int Value = Environment.CurrentManagedThreadId; }
static class TestsThread { public static readonly bool Value = Environment.CurrentManagedThreadId > 0; }
static class Ping { public static readonly int Value = Pong.Value + 1; static Ping() { } }
static class Pong { public static readonly int Value = Ping.Value + 10; static Pong() { } }
static class Replaceable { public static Node? Value = new(); }

static class Slow
{
    public static readonly long Value;
    static Slow() { for (int i = 0; i < 3_000_000; i++) Value += i; }
}

static class Program
{
    // ir-has: return(339)
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Constants() =>
        Tables.Limit + Tables.Crc.Length + Tables.Shape.Sides() + Tables.Hexagon.Count + Tables.Triple(10) + Tables.Bound()
        + Tables.Origin.X + Tables.NeverWritten + PerType<short>.Size - PerType<Node>.Pair.Length + Tables.Grid.GetLength(1);

    // ir-lacks: initialize
    // ir-lacks: check
    // ir-has: load
    [MethodImpl(MethodImplOptions.NoInlining)]
    static uint Element(int index) => Tables.Crc[index & 255];

    // ir-lacks: initialize
    // ir-has: load
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Counter() => Tables.Counter;

    // ir-has: load
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Patched() => Tables.Patched.Value;

    // ir-lacks: initialize
    [MethodImpl(MethodImplOptions.NoInlining)]
    static Dictionary<string, int> Numbers() => Collections.Numbers;

    // ir-has: initialize "Prints"
    // ir-has: initialize "ReadsMutable"
    // ir-has: initialize "ReadsElement"
    // ir-has: initialize "WritesOther"
    // ir-has: initialize "Hashes"
    // ir-has: initialize "Addresses"
    // ir-has: initialize "Finalizes"
    // ir-has: initialize "PerThread"
    // ir-has: initialize "KeepsThread"
    // ir-has: initialize "TestsThread"
    // ir-has: initialize "Ping"
    // ir-has: initialize "Pong"
    // ir-has: initialize "Slow"
    // ir-has: initialize "Throws"
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void AtRunTime()
    {
        Console.WriteLine($"{Prints.Value} {ReadsMutable.Value} {ReadsElement.Value} {WritesOther.Value} {Counter()}");
        Console.WriteLine($"{Hashes.Value == Tables.Gate.GetHashCode()} {Addresses.Value == typeof(Node).TypeHandle.Value / 8}");
        Console.WriteLine($"{Finalizes.Value} {PerThread.Value} {Pong.Value} {Ping.Value} {Slow.Value}");
        Console.WriteLine($"{KeepsThread.Value == Environment.CurrentManagedThreadId} {TestsThread.Value}");
        try { Console.WriteLine(Throws.Value); }
        catch (TypeInitializationException error) { Console.WriteLine(error.InnerException!.GetType()); }
    }

    // ir-has: initialize "Replaceable"
    [MethodImpl(MethodImplOptions.NoInlining)]
    static object? Droppable() => Replaceable.Value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void StoreYoungObjects()
    {
        Tables.Slots[2] = new Node { Name = "slot " + Counter() };
        Tables.Ring.Next = new Node { Name = "next " + Counter() };
        Collections.Nodes.Add(new Node { Name = "listed " + Counter() });
        Collections.Words[0] = "word " + Counter();
        Numbers()["key " + Counter()] = 4;
    }

    static void Main()
    {
        Console.WriteLine($"{Constants()} {Element(255):X} {Tables.Zeros.Length} {Tables.Zeros[^1]} {Tables.Grid[1, 2]} {Tables.Jagged[0][1]}");
        Console.WriteLine($"{Tables.Origin} {Tables.Boxed} {Tables.Kind} {Tables.Lanes[7]} {Tables.Narrow} {Tables.Ring.Next!.Next!.Name}");
        Console.WriteLine($"{Numbers()["two"]} {Collections.Primes.Contains(5)} {Collections.Squares[2]} {Collections.Derived} {Tables.Drawn}");
        Console.WriteLine($"{Tables.Rearranged} {Tables.Rearranged.GetLower()}");
        Console.WriteLine(string.IsInterned(Tables.Ring.Name!) is null);
        Tables.Counter++;
        Tables.Crc[1] = 99;
        Unsafe.AsRef(in Tables.Patched.Value) = 2;
        Console.WriteLine($"{Counter()} {Element(1)} {Patched()} {Droppable()}");
        RuntimeHelpers.RunClassConstructor(typeof(Tables).TypeHandle);
        AtRunTime();

        StoreYoungObjects();
        var attached = new ConditionalWeakTable<object, string> { { Tables.Gate, "attached " + Counter() } };
        var weak = new WeakReference(Tables.Hexagon);
        GC.SuppressFinalize(Tables.Hexagon);
        int hash = Tables.Ring.GetHashCode();
        for (int round = 0; round < 3; round++)
        {
            GC.Collect();
            for (int i = 0; i < 1000; i++) Tables.Slots[0] = new string('x', i % 50);
        }
        Console.WriteLine($"{((Node)Tables.Slots[2]!).Name} {Tables.Ring.Next.Name} {Collections.Nodes[0].Name} {Collections.Words[0]}");
        Console.WriteLine($"{attached.GetOrAdd(Tables.Gate, "lost")} {weak.IsAlive}");
        lock (Tables.Gate) Console.WriteLine($"{string.Join(",", Numbers().Keys)} {hash == Tables.Ring.GetHashCode()} {Monitor.IsEntered(Tables.Gate)}");
    }
}
