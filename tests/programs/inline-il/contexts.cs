// Inline IL: in every kind of method, amid C# expressions, and with every form of operand.
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using static Assembler;

Console.WriteLine($"top level: {il<int>(ldc.i4_3)}");
static int Triple(int n) => n * 3;
il(ldc.i4_5);
il(call, Triple);
Console.WriteLine("local function: " + il<int>(nop));
Console.WriteLine("another name: " + asm<int>(ldc.i4_6) + Assembler.asm<int>(ldc.i4_7));

Stacks.Run();
Functions.Run();
await Functions.Suspend(20L);
Operands.Run();
Pointers.Run();

static class Assembler
{
    [CompilerIntrinsic] public static extern void asm(params object[] arguments);
    [CompilerIntrinsic] public static extern T asm<T>(params object[] arguments);
}

static class Stacks
{
    static int next;
    static int Next() => ++next;
    static int Digits(int a, int b, int c) => a * 100 + b * 10 + c;

    public static void Run()
    {
        // Roslyn keeps these locals on the real stack, under and over the inline values.
        int under = Next();
        il(ldc.i4_7);
        Console.WriteLine(under);
        int over = Next();
        il(ldc.i4_2);
        Console.WriteLine(Digits(over, il<int>(sub), Next()));

        int[] cells = [1, 2];
        il(ldc.i4_3);
        il(ldc.i4_4);
        cells[1] += il<int>(mul);
        Console.WriteLine($"compound assignment: {cells[1]}");

        il(ldc.i4_0);
        for (int i = 1; i <= 4; i++) { il(ldloc, i); il(add); }
        Console.WriteLine("kept through a loop: " + il<int>(nop));

        if (next > 100) il(ldstr, "large"); else il(newobj, new StringBuilder());
        Console.WriteLine("joined references: " + il<object>(nop).GetType().Name);

        il(ldc.r4, 16777216);
        if (next > 100) next = 0;
        il(ldc.r4, 1);
        Console.WriteLine("a float stays a float: " + il<double>(add));

        Guid id = Guid.AllBitsSet;
        il(ldloc, id);
        il(ldloca, under);
        if (next > 0) GC.Collect();
        Console.WriteLine($"a pointer and a struct wait: {il<int>(ldind.i4)} {il<Guid>(nop)}");

        il(ldc.i4, 0x1FF);
        byte cut;
        il(stloc, cut);
        Console.WriteLine($"narrowed: {(int)cut} {(int)il<sbyte>(ldc.i4, 0xFF)}");

        il(ldc.i4_8);
        il(dup);
        Console.WriteLine("stored and given: " + il<int>(stloc, over) + over);
        Console.WriteLine($"conditional: {(next > 100 ? il<int>(ldc.i4_1) : il<int>(ldc.i4_2))} {next switch { 0 => 0, _ => il<int>(ldc.i4_3) }}");
        Console.WriteLine($"out of a loop: {FirstOver([1, 5, 9], 4)} {FirstOver([], 4)}");
    }

    static int FirstOver(List<int> items, int limit)
    {
        int found = -1;
        foreach (int item in items)
        {
            found = item;
            il(ldloc, item); il(ldarg, limit); il(bgt, done);
        }
    done:
        il(ldloc, found);
        return il<int>(ret);
    }
}

class Functions(int seed)
{
    static readonly int Initialised = il<int>(@sizeof, decimal);
    readonly int doubled;

    Functions() : this(il<int>(ldc.i4_4)) { il(ldarg_0); il(ldc.i4_8); il(stfld, doubled); }

    int Seed => il<int>(ldarg, seed);
    int this[int index] { get { il(ldarg, this); il(ldfld, doubled); il(ldarg_1); return il<int>(add); } }

    struct Counter
    {
        int count;
        public int Step() { il(ldarg, this); il(dup); il(ldfld, count); il(ldc.i4_1); il(add); il(stfld, count); return count; }
    }

    class Outer<TOuter>
    {
        public static Func<int> Sizes<TInner>(TInner captured) => () =>
        {
            int Local<TLocal>() => il<int>(@sizeof, (TOuter, TInner, TLocal));
            il(ldarg, captured);
            il(box, TInner);
            il(callvirt, object.GetHashCode);
            return il<int>(nop) + 10 * il<int>(@sizeof, TInner) + 100 * il<int>(@sizeof, TOuter) + 1000 * Local<long>();
        };

        public static int ThroughLocal<TInner>()
        {
            static int Size<TLocal>() => Unsafe.SizeOf<(TOuter, TInner, TLocal)>();
            return il<int>(call, Size<int>);
        }
    }

    static IEnumerable<T> Twice<T>(T item)
    {
        T copy = item;
        yield return il<T>(ldarg, item);
        il(ldloca, copy);
        yield return il<T>(ldobj, T);
        il(ret);
    }

    public static async Task Suspend<T>(T amount)
    {
        int before = il<int>(@sizeof, T);
        await Task.Yield();
        il(ldloc, before); il(ldc.i4_1); il(add); il(stloc, before);
        Console.WriteLine($"async: {before} {il<T>(ldarg, amount)} {await Result()}");
        static async ValueTask<string> Result() { await Task.Yield(); il(ldstr, "ret"); il(ret); }
    }

    static void Assign(out int result, in int source) { il(ldarg, result); il(ldarg, source); il(ldind.i4); il(stind.i4); }
    static ref TTo As<TFrom, TTo>(ref TFrom value) { il(ldarg, value); il(ret); }
    static ref int First(int[] items) { il(ldarg, items); il(ldc.i4_0); return ref il<int>(ldelema, int); }
    static T Sum<T>(T a, T b) where T : struct { il(ldarg, a); il(ldarg, b); return il<T>(add); }
    static T Cast<T>(object value) where T : class => il<T>(ldarg, value);

    public static void Run()
    {
        var made = new Functions();
        Console.WriteLine($"members: {Initialised} {made.Seed} {made[1]}");
        var counter = new Counter();
        Console.WriteLine($"struct: {counter.Step()} {counter.Step()}");
        Console.WriteLine($"type parameters: {Outer<byte>.Sizes((short)3)()} {Outer<int>.ThroughLocal<int>()}");
        Console.WriteLine("iterator: " + string.Join(' ', Twice("it")));

        var total = il<long>(ldc.i8, 40);
        Action<int> add = amount => { il(ldloc, total); il(ldarg, amount); il(conv.i8); il(add); il(stloc, total); };
        add(2);
        Func<int, int> negate = n => { il(ldarg_0); il(neg); il(ret); };
        var sizes = new[] { 1, 2 }.Select(n => il<int>(ldarg, n)).Select(n => { il(ldarg, n); il(dup); return il<int>(mul); });
        Console.WriteLine($"lambdas: {total} {negate(4)} {sizes.Sum()}");

        Assign(out int assigned, 0x3F800000);
        int[] items = [1];
        First(items) = 6;
        ref int alias = ref assigned;
        il(ldloc, items); il(ldc.i4_0); il(ldelema, int); il(stloc, alias);
        Console.WriteLine($"references: {As<int, float>(ref assigned)} {alias} {Sum(1.5, 2.0)} {Sum(1, 2)} {Cast<string>("cast")}");
    }
}

static class Operands
{
    sealed class Cell<T>
    {
        public static T? Shared;
        public volatile int Flag;
        public T? Value { get; init; }
        public event Action? Changed;
        public void Raise() => Changed?.Invoke();
        public TResult Map<TResult>(Func<T?, TResult> map) => map(Value);
    }

    static string Shout(this string text) => text + "!";
    static void Changed() => Console.WriteLine("event");
    static T Zero<T>() where T : INumberBase<T> { il(constrained, T); return il<T>(call, T.Zero); }

    public static void Run()
    {
        il(ldstr, "abc"); il(ldc.i4_1);
        il(callvirt, string.Substring(default(int)));
        il(call, default(string).Shout());
        Console.WriteLine($"instance, extension, property: {il<string>(dup)} {il<int>(callvirt, string.Length)}");

        int parsed;
        il(ldstr, "12"); il(ldloca, parsed); il(call, int.TryParse(default(string), out _)); il(pop);
        il(ldloc, parsed); il(call, (BigInteger)default(int)); il(dup);
        Console.WriteLine($"out, conversion, operator: {il<BigInteger>(call, default(BigInteger) * default(BigInteger))} {Zero<double>()}");

        il(ldstr, "a"); il(dup);
        Console.WriteLine("built-in operator: " + il<bool>(call, default(string) == default(string)));

        var cell = il<Cell<string>>(newobj, Cell<string>);
        il(ldloc, cell); il(ldstr, "set"); il(callvirt, default(Cell<string>).Value = default);
        il(ldloc, cell); il(ldc.i4_1); il(stfld, Cell<string>.Flag);
        il(ldc.i4_2); il(stsfld, Cell<int>.Shared);
        il(ldloc, cell); il(ldnull); il(ldftn, Changed); il(newobj, Action); il(callvirt, cell.Changed += null);
        cell.Raise();
        Func<string?, int> length = text => text!.Length;
        il(ldloc, cell); il(ldloc, length);
        Console.WriteLine($"generic members: {il<int>(callvirt, Cell<string>.Map<int>)} {cell.Flag} {Cell<int>.Shared}");

        var table = il<Dictionary<string, int>>(newobj, new Dictionary<string, int>());
        il(ldloc, table); il(ldstr, "key"); il(ldc.i4_3); il(callvirt, table[""] = 0);
        il(ldloc, table);
        var entries = il<Dictionary<string, int>.Enumerator>(callvirt, table.GetEnumerator());
        il(ldloca, entries); il(call, entries.MoveNext); il(pop);
        (int Left, string Right) tuple = (4, "four");
        il(ldloc, tuple);
        Console.WriteLine($"indexer, nested type, tuple: {entries.Current} {il<string>(ldfld, tuple.Right)} {il<string>(ldsfld, string.Empty)}.");

        il(ldc.i4_2); il(ldc.i4_3);
        var grid = il<int[,]>(newobj, new int[0, 0]);
        il(ldloc, grid); il(ldc.i4_1); il(ldc.i4_2); il(ldc.i4_5); il(call, grid[0, 0] = 0);
        il(ldloc, grid); il(ldc.i4_1); il(ldc.i4_2); il(call, ref grid[0, 0]); il(ldind.i4);
        il(ldloc, grid); il(ldc.i4_1); il(ldc.i4_2); il(call, grid[0, 0]);
        Console.WriteLine($"two dimensions: {grid.Length} {il<int>(add)}");

        il(ldc.i4_7); il(newobj, new int?(0)); il(box, int?);
        il(ldtoken, typeof(Dictionary<,>)); il(call, Type.GetTypeFromHandle);
        il(ldtoken, int[][]); il(call, Type.GetTypeFromHandle);
        Console.WriteLine($"types: {il<Type>(nop)} {il<Type>(nop).Name} {il<object>(nop)} {il<int>(@sizeof, void*)} {il<int>(@sizeof, typeof(char))}");
        Console.WriteLine($"constants: {il<char>(ldc.i4, 'k')} {il<DayOfWeek>(ldc.i4, DayOfWeek.Monday)} {il<string>(ldstr, nameof(Run))} {il<int>(ldc.i4.8)}");
    }
}

static unsafe class Pointers
{
    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])]
    static int Native(int n) => n + 1;
    static int Square(int n) => n * n;
    static void Advance(ref int* cursor) { il(ldarg, cursor); il(dup); il(ldind.i); il(ldc.i4_4); il(add); il(stind.i); }

    public static void Run()
    {
        int* cells = stackalloc int[] { 1, 2, 3 };
        int* cursor;
        il(ldloc, cells); il(ldc.i4_4); il(add); il(stloc, cursor);
        Advance(ref cursor);
        il(ldloca, cursor); il(ldind.i);
        Console.WriteLine("pointers: " + il<int>(ldind.i4));

        delegate*<int, int> square;
        il(ldftn, Square); il(stloc, square);
        il(ldc.i4_3); il(ldloc, square); il(calli, square);
        il(ldftn, Native);
        Console.WriteLine("function pointers: " + il<int>(calli, delegate* unmanaged[Cdecl]<int, int>));

        Span<int> span = new(cells, 3), copy;
        il(ldloc, span); il(stloc, copy);
        il(ldloca, copy); il(ldc.i4_1); il(call, copy[0]);
        Console.WriteLine("spans: " + il<int>(ldind.i4));

        int held = Square(2);
        il(ldc.i4_8);
        Console.WriteLine("localloc in an expression: " + Math.Max(held, *il<int*>(localloc)));
    }
}
