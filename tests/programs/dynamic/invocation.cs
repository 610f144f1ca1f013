// Calling methods and constructors, using fields and binding delegates by reflection, with the errors of each.
using System.Diagnostics;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Yard;

enum Gear : sbyte { Reverse = -1, First = 1 }
record struct Pair(float A, int B);
record struct Hollow;
record struct Wide(string Text, long A, double B, byte C);
interface ICounter { int Next(); string Name() => "counter"; static virtual int Seed() => 5; }
struct Counter : ICounter { public int N; public Counter() => N = 10; public Counter(int n) => N = n; public int Next() => ++N; public override string ToString() => $"counter {N}"; }
ref struct Stacked { public int Get() => 1; }
abstract class Vehicle { public abstract string Kind(); public virtual string Carry<T>(T load) => "vehicle " + load; public string Plain() => this is null ? "nobody" : "somebody"; }
class Van : Vehicle { public override string Kind() => "van"; public override string Carry<T>(T load) => "van " + load; }
class Bus : Van { public override string Kind() => "bus"; public static string Own(int n) => "bus " + n; }
class Broken { public static int Value = int.Parse("x"); static Broken() { } public static int Get() => 1; }
class Noisy { public static readonly int Fixed; static Noisy() { Console.WriteLine("static constructor"); typeof(Noisy).GetField("Fixed")!.SetValue(null, 4); } public int Field = 1; }
class Hidden { Hidden() { } }
class Needy(int n) { public Needy(string text, params int[] rest) : this(text.Length + rest.Length) { } public override string ToString() => $"needy {n}"; }
class Thrower { public Thrower() => throw new FormatException("made"); }
class Slot<T> { public static T? Shared; [ThreadStatic] public static T? Local; public T? Own; public static string Describe(T value) => $"{typeof(T).Name} {value}"; }
delegate int ByReference(ref Counter counter);
delegate void Swapper(ref int a, out string b);

unsafe class Store
{
    public static readonly string Constant = "c";
    public static Wide Big;
    public static int? Maybe;
    public static Gear StaticGear;
    public static int* StaticPointer;
    public const Gear Literal = Gear.Reverse;
    public readonly long Count = 1;
    public Wide Wide;
    public Pair? Optional;
    public Gear Gear;
    public IComparable? Thing;
    public byte* Pointer;
    public delegate*<void> Function;
    public double Ratio { get; set; }
    public DateTime When { get; set; }
    public short? Little { get; set; }
    public string this[int row, char column] { get => $"{row}{column}"; set => Thing = value + row; }
    public int OnlyGet => throw new InvalidOperationException("got");
}

static unsafe class Calls
{
    static int cell = 8;
    public static string Small(sbyte a, byte b, short c, ushort d, bool e) => $"{a + 0L} {b + 0L} {c + 0L} {d + 0L} {e}";
    public static string Many(int a, double b, string c, float d, long e, Pair f, Wide g, Gear h, decimal i, char j, object? k, int? l) => $"{a} {b} {c} {d} {e} {f} {g} {h} {i} {(int)j} {k} {l}";
    public static string Mixed(int a, double b, string c, Wide d, long e, Pair f) => $"{a} {b} {c} {d} {e} {f}";
    public static string Filling(int a, double b, string c, Wide d, Guid e) => $"{a} {b} {c} {d} {e}";
    public static T Echo<T>(T value) => value;
    public static void Swap(ref int a, out string b) { b = $"was {a}"; a *= 2; }
    public static void Change<T>(ref T a, T b) => a = b;
    public static string Defaults(int a = 1, string b = "b", Gear c = Gear.First, decimal d = 1.5m, Pair e = default, int? f = 3) => $"{a} {b} {c} {d} {e} {f}";
    public static ref int Cell() => ref cell;
    public static ref string Nowhere() => ref Unsafe.NullRef<string>();
    public static int* Advance(int* pointer) => pointer + 1;
    public static delegate*<void> Function(delegate*<void> pointer) => pointer;
    public static int Length(ReadOnlySpan<char> text) => text.Length;
    public static Span<int> Span() => default;
    public static void Fail(string message) => throw new FormatException(message);
    public static string Extend(string text, int n) => $"{text ?? "null"}+{n}";
    public static string Loose(object value) => $"loose {value}";
    public static int Twice(int n) => 2 * n;
    [UnmanagedCallersOnly] public static int Native(int n) => n + 1;
}

static class Later
{
    public static async Task Fail(bool yields)
    {
        if (yields) await Task.Yield();
        throw new FormatException();
    }
}

static unsafe class Program
{
    static string Text(object? value) => value is null ? "null" : value is Array array ? $"{value} {array.Length}" : $"{value} ({value.GetType().Name})";

    /// <summary>Three times, since later calls take another path than the first.</summary>
    static void Show(string label, Func<object?> value)
    {
        var results = new List<string>();
        for (int i = 0; i < 3; i++)
        {
            try { results.Add(Text(value())); }
            catch (Exception e) { results.Add($"! {e.GetType().Name} {e.Message} / {e.InnerException?.GetType().Name} {e.InnerException?.Message}"); }
        }
        Console.WriteLine($"{label}: {string.Join(" then ", results.Distinct())}");
    }

    static MethodInfo Method(string name) => typeof(Calls).GetMethod(name)!;
    static void Call(string name, params object?[] arguments) => Call(Method(name), null, arguments);
    static void Call(MethodBase method, object? target, params object?[] arguments) => Show(method.Name, () =>
    {
        object?[] copy = [.. arguments];
        return $"{Text(method.Invoke(target, copy))} <- {string.Join(", ", copy.Select(Text))}";
    });

    static void Main()
    {
        Methods();
        Targets();
        Constructors();
        Fields();
        Delegates();
        Frames();
    }

    static void Methods()
    {
        var wide = new Wide("w", -1, 2.5, 200);
        Call("Small", (sbyte)-1, (byte)255, (short)-2, (ushort)65535, true);
        Call("Small", null, null, (sbyte)-3, 'A', null);
        Call("Many", 1, 2.5, "c", 4.5f, 5L, new Pair(6, 7), wide, Gear.Reverse, 9.9m, 'j', 11, 12);
        Call("Many", (short)1, 2f, null, 4, 5, null, null, (sbyte)1, null, null, null, null);
        foreach (object value in new object[] { (sbyte)-5, (ushort)60000, true, 'c', -7, 1L << 40, 1.5f, -2.25, 3.5m, (nint)(-1), Gear.Reverse, "text", new Pair(1, 2), wide, Guid.Empty, new Vector4(1, 2, 3, 4), (Int128)5, (1.0, 2.0), ("a", 1), ((byte)1, (short)2, 3, 4), TimeSpan.MaxValue, new Hollow() })
        {
            Call(Method("Echo").MakeGenericMethod(value.GetType()), null, value);
            Call(Method("Change").MakeGenericMethod(value.GetType()), null, null, value);
        }
        Call(Method("Echo").MakeGenericMethod(typeof(int?)), null, 4);
        Call(Method("Echo").MakeGenericMethod(typeof(Wide?)), null, [null]);
        Call(Method("Echo").MakeGenericMethod(typeof(object)), null, Type.Missing);
        Call(Method("Change").MakeGenericMethod(typeof(int?)), null, 1, null);
        Call(Method("Change").MakeGenericMethod(typeof(Wide?)), null, null, wide);
        Call("Swap", 4, "old");
        Call("Swap", 4L, null);
        Call("Defaults", [.. Enumerable.Repeat(Type.Missing, 6)]);
        Call("Cell");
        Call("Nowhere");
        Call("Twice", Gear.First);
        Call("Twice", 1.0);
        Call("Twice", "1");
        Call("Twice");
        Call("Echo", 1);
        Call("Length", "abc");
        Call("Length", [null]);
        Call("Span");
        Call("Fail", "wrapped");
        Show("unwrapped", () => Method("Fail").Invoke(null, BindingFlags.DoNotWrapExceptions, null, ["bare"], null));
        Show("pointer", () => (nint)Pointer.Unbox(Method("Advance").Invoke(null, [Pointer.Box((void*)16, typeof(int*))])!));
        Show("pointer from a number", () => (nint)Pointer.Unbox(Method("Advance").Invoke(null, [(nint)32])!));
        Call("Function", (nint)64);
        Show("invoker", () => MethodInvoker.Create(Method("Extend")).Invoke(null, "a", 1));
        var small = MethodInvoker.Create(Method("Twice"));
        Show("kept invoker", () => small.Invoke(null, (short)-4));
        Show("invoker with references", () => { object?[] a = [1, null]; MethodInvoker.Create(Method("Swap")).Invoke(null, a.AsSpan()); return $"{a[0]} {a[1]}"; });
        Show("by name", () => typeof(Calls).InvokeMember("Extend", BindingFlags.InvokeMethod, null, null, [2, "named"], null, null, ["n", "text"]));
        Show("function pointer", () => ((delegate*<int, int>)Method("Twice").MethodHandle.GetFunctionPointer())(21));
        Show("native pointer", () => ((delegate* unmanaged<int, int>)Method("Native").MethodHandle.GetFunctionPointer())(21));
        Show("open pointer", () => Method("Echo").MethodHandle.GetFunctionPointer() != 0);
        Show("prepare", () => { RuntimeHelpers.PrepareMethod(Method("Twice").MethodHandle); RuntimeHelpers.PrepareMethod(typeof(Vehicle).GetMethod("Kind")!.MethodHandle); return 0; });
        Show("prepare open", () => { RuntimeHelpers.PrepareMethod(Method("Echo").MethodHandle, [typeof(int).TypeHandle]); RuntimeHelpers.PrepareMethod(Method("Echo").MethodHandle); return 0; });
    }

    static void Targets()
    {
        MethodInfo kind = typeof(Vehicle).GetMethod("Kind")!;
        foreach (object? target in new object?[] { new Van(), new Bus(), new Van(), null, "text" }) Call(kind, target);
        Call(typeof(Vehicle).GetMethod("Carry")!.MakeGenericMethod(typeof(Pair)), new Bus(), new Pair(1, 2));
        object counter = new Counter();
        Call(typeof(Counter).GetMethod("Next")!, counter);
        Call(typeof(ICounter).GetMethod("Next")!, counter);
        Call(typeof(ICounter).GetMethod("Name")!, counter);
        Call(typeof(ICounter).GetMethod("Seed")!, null);
        Call(typeof(object).GetMethod("ToString")!, counter);
        Call(typeof(object).GetMethod("GetType")!, Gear.First);
        Call(typeof(Enum).GetMethod("HasFlag")!, Gear.First, Gear.Reverse);
        Call(typeof(int).GetMethod("CompareTo", [typeof(int)])!, 3, 4);
        Call(typeof(int?).GetMethod("get_Value")!, 3);
        Call(typeof(int?).GetMethod("ToString")!, 3);
        Call(typeof(Stacked).GetMethod("Get")!, null);
        Call(typeof(Slot<>).GetMethod("Describe")!, null, 1);
        Call(typeof(Broken).GetMethod("Get")!, null);
        Call(typeof(IList<string>).GetMethod("IndexOf")!, new[] { "a", "b" }, "b");
        Call(typeof(Func<int, int>).GetMethod("Invoke")!, new Func<int, int>(Calls.Twice), 4);
        Call(typeof(string).GetMethod("get_Chars")!, "abc", 5);
        var grid = new string[2, 3];
        Call(typeof(string[,]).GetMethod("Set")!, grid, 1, 2, "set");
        Call(typeof(string[,]).GetMethod("Get")!, grid, 1, 2);
        Call(typeof(string[,]).GetMethod("Get")!, grid, 2, 2);
        Call(typeof(Pair[]).GetMethod("Get")!, new Pair[1], 0);

        var store = new Store();
        foreach (var (name, value) in new (string, object?)[] { ("Ratio", 0.5), ("Ratio", 2), ("Ratio", null), ("Ratio", "x"), ("When", DateTime.MinValue.AddDays(1)), ("Little", (short)4), ("Little", null), ("OnlyGet", 1) })
        {
            PropertyInfo property = typeof(Store).GetProperty(name)!;
            Show("set " + name, () => { property.SetValue(store, value); return 0; });
            Show("get " + name, () => property.GetValue(store) is DateTime time ? time.Ticks : property.GetValue(store));
        }
        PropertyInfo indexer = typeof(Store).GetProperty("Item")!;
        Show("indexer", () => { indexer.SetValue(store, "v", [1, 'a']); return $"{indexer.GetValue(store, [2, 'b'])} {store.Thing}"; });
        Show("indexer without index", () => indexer.GetValue(store));
    }

    static void Constructors()
    {
        Type[] types = [typeof(Van), typeof(Counter), typeof(Pair), typeof(int), typeof(int?), typeof(Gear), typeof(Vehicle), typeof(ICounter), typeof(Calls), typeof(Hidden), typeof(Needy), typeof(Thrower),
            typeof(Broken), typeof(string), typeof(int[]), typeof(int*), typeof(void), typeof(Action), typeof(Slot<>), typeof(Slot<Wide>), typeof(Stacked), typeof(int).MakeByRefType(), typeof(Slot<>).GetGenericArguments()[0]];
        foreach (Type type in types)
        {
            Show($"create {type}", () => Activator.CreateInstance(type));
            Show($"uninitialised {type}", () => RuntimeHelpers.GetUninitializedObject(type));
        }
        foreach (Type type in new[] { typeof(void), typeof(int*), typeof(List<>), typeof(Stacked), typeof(int?), typeof(Pair) })
        {
            Show($"box {type}", () => { Guid zeroes = default; return RuntimeHelpers.Box(ref *(byte*)&zeroes, type.TypeHandle); });
        }
        Show("memory", () => *(long*)RuntimeHelpers.AllocateTypeAssociatedMemory(typeof(Van), 16));
        Show("private", () => Activator.CreateInstance(typeof(Hidden), nonPublic: true));
        Show("with arguments", () => Activator.CreateInstance(typeof(Needy), "ab", 1, 2, 3));
        Show("with the wrong ones", () => Activator.CreateInstance(typeof(Needy), 1.5));
        Show("struct", () => Activator.CreateInstance(typeof(Counter), 3));
        Show("nullable", () => Activator.CreateInstance(typeof(int?), 3));
        Show("string", () => Activator.CreateInstance(typeof(string), 'z', 3));
        Show("array", () => Activator.CreateInstance(typeof(Pair[]), 3));
        Show("negative array", () => Activator.CreateInstance(typeof(Pair[]), -3));
        Show("jagged", () => ((int[][])Activator.CreateInstance(typeof(int[][]), 2, 5)!)[1]);
        Show("grid", () => Activator.CreateInstance(typeof(Gear[,]), 2, 5));
        Show("bounds", () => ((Array)Activator.CreateInstance(typeof(Gear[,]), 7, 2, 8, 5)!).GetUpperBound(1));
        Show("delegate", () => ((Func<int, int>)Activator.CreateInstance(typeof(Func<int, int>), null, Method("Twice").MethodHandle.GetFunctionPointer())!)(4));
        Show("abstract", () => typeof(Vehicle).GetConstructors(BindingFlags.NonPublic | BindingFlags.Instance)[0].Invoke(null));
        Show("invoker", () => ConstructorInvoker.Create(typeof(Needy).GetConstructor([typeof(int)])!).Invoke(6));
        Show("elements", () => { var counters = new Counter[2, 2]; counters.Initialize(); new Pair[1].Initialize(); return counters[1, 1]; });
        object existing = new Needy(1);
        Show("again", () => typeof(Needy).GetConstructor([typeof(int)])!.Invoke(existing, [2]) + " " + existing);
        Show("static", () => typeof(Noisy).TypeInitializer!.Invoke(null, null) + " " + Noisy.Fixed);
    }

    static void Fields()
    {
        var store = new Store();
        var wide = new Wide("w", 1, 2, 3);
        (string, object?)[] writes = [("Count", 5), ("Count", 6L), ("Count", "x"), ("Count", null), ("Wide", wide), ("Wide", null), ("Optional", new Pair(1, 2)), ("Optional", null), ("Gear", Gear.Reverse),
            ("Gear", (sbyte)1), ("Gear", 1), ("Thing", 5), ("Thing", wide), ("Function", (nint)8), ("Big", wide), ("Maybe", 7), ("Maybe", null), ("StaticGear", Gear.First), ("Constant", "d"), ("Literal", Gear.First)];
        foreach (var (name, value) in writes)
        {
            FieldInfo field = typeof(Store).GetField(name)!;
            Show("set " + name, () => { field.SetValue(store, value); GC.Collect(); return 0; });
            Show("get " + name, () => field.GetValue(store));
        }
        Console.WriteLine($"{store.Gear} {store.Thing} {Store.Big} {Store.StaticGear}");
        foreach (string name in new[] { "Pointer", "StaticPointer" })
        {
            FieldInfo field = typeof(Store).GetField(name)!;
            Show(name, () => { field.SetValue(store, Pointer.Box((void*)24, field.FieldType)); return (nint)Pointer.Unbox(field.GetValue(store)!); });
        }
        FieldInfo count = typeof(Store).GetField("Count")!;
        Show("no target", () => count.GetValue(null));
        Show("wrong target", () => count.GetValue("x"));
        Show("open", () => typeof(Slot<>).GetField("Shared")!.GetValue(null));
        Show("broken", () => typeof(Broken).GetField("Value")!.GetValue(null));
        Show("of a nullable", () => typeof(int?).GetField("value", BindingFlags.NonPublic | BindingFlags.Instance)!.GetValue(4));
        Show("of an enum", () => typeof(Gear).GetField("value__")!.GetValue(Gear.Reverse));
        Show("of the library", () => $"{typeof(string).GetField("Empty")!.GetValue(null)}|{typeof(TimeSpan).GetField("MaxValue")!.GetValue(null)}|{typeof(BitConverter).GetField("IsLittleEndian")!.GetValue(null)}");
        foreach (object value in new object[] { "text", wide, 5 })
        {
            Type slot = typeof(Slot<>).MakeGenericType(value.GetType());
            object target = Activator.CreateInstance(slot)!;
            foreach (FieldInfo field in slot.GetFields())
            {
                field.SetValue(target, value);
                object? elsewhere = null;
                var thread = new Thread(() => { GC.Collect(); elsewhere = field.GetValue(target); });
                thread.Start();
                thread.Join();
                Console.WriteLine($"{field} {field.GetValue(target)} {elsewhere}");
            }
        }
        Console.WriteLine($"{Slot<string>.Shared} {Slot<string>.Local} {Slot<int>.Local}");

        var counter = new Counter();
        FieldInfo number = typeof(Counter).GetField("N")!;
        number.SetValueDirect(__makeref(counter), 40);
        count.SetValueDirect(__makeref(store), 41L);
        Console.WriteLine($"{counter} {number.GetValueDirect(__makeref(counter))} {count.GetValueDirect(__makeref(store))}");
        store.Wide = wide;
        Console.WriteLine(TypedReference.ToObject(TypedReference.MakeTypedReference(store, [typeof(Store).GetField("Wide")!, typeof(Wide).GetFields(BindingFlags.NonPublic | BindingFlags.Instance)[2]])));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Callers() => $"{new StackFrame().GetMethod()} / {new StackFrame(1).GetMethod()} / {new StackTrace().GetFrame(1)!.GetMethod()!.DeclaringType}";

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Calling<T>(T value) => Callers() + " " + value;

    static int Failing(int n) => n > 0 ? throw new FormatException() : n;

    static MethodBase? Site(Action action)
    {
        try { action(); return null; }
        catch (Exception e) { return (e.InnerException ?? e).TargetSite; }
    }

    static void Frames()
    {
        Console.WriteLine(Calling(1));
        Console.WriteLine(typeof(Program).GetMethod("Calling", BindingFlags.NonPublic | BindingFlags.Static)!.MakeGenericMethod(typeof(Gear)).Invoke(null, [Gear.First]));
        Console.WriteLine($"{Site(() => Failing(Environment.ProcessorCount))} / {Site(() => Method("Fail").Invoke(null, ["x"]))} / {Site(() => new Thrower())} / {new Exception().TargetSite}");
        Console.WriteLine($"{Site(() => Later.Fail(false).Wait())} / {Site(() => Later.Fail(true).Wait())?.DeclaringType!.Name[..6]}");
        Console.WriteLine(DiagnosticMethodInfo.Create(Calls.Twice)!.DeclaringTypeName);
    }

    static void Bind<T>(MethodInfo method, object? target, params object?[] arguments) where T : Delegate => Show($"{typeof(T).Name} to {method.Name}", () =>
    {
        Delegate bound = Delegate.CreateDelegate(typeof(T), target, method);
        return $"{bound.DynamicInvoke(arguments)} {bound.Target} {bound.Method.DeclaringType?.Name} {bound.Method} {bound.Equals(Delegate.CreateDelegate(typeof(T), target, method))}";
    });

    static void Delegates()
    {
        MethodInfo kind = typeof(Vehicle).GetMethod("Kind")!, plain = typeof(Vehicle).GetMethod("Plain")!, carry = typeof(Vehicle).GetMethod("Carry")!, next = typeof(Counter).GetMethod("Next")!;
        Bind<Func<string>>(kind, new Bus());
        Bind<Func<object>>(kind, new Van());
        Bind<Func<string>>(kind, "text");
        Bind<Func<Bus, string>>(kind, null, new Bus());
        Bind<Func<Vehicle, string>>(kind, null, [null]);
        Bind<Func<object, string>>(kind, null, new Bus());
        Bind<Func<string>>(plain, null);
        Bind<Func<Van, string>>(plain, null, [null]);
        Bind<Func<int, string>>(carry.MakeGenericMethod(typeof(int)), new Bus(), 3);
        Bind<Func<Van, int, string>>(carry.MakeGenericMethod(typeof(int)), null, new Bus(), 3);
        Bind<Func<int, string>>(carry, new Bus(), 3);
        Bind<Func<int>>(next, new Counter());
        Bind<ByReference>(next, null, new Counter());
        Bind<Func<Counter, int>>(next, null, new Counter());
        Bind<Func<int>>(typeof(ICounter).GetMethod("Next")!, new Counter(1));
        Bind<Func<ICounter, string>>(typeof(ICounter).GetMethod("Name")!, null, new Counter());
        Bind<Func<string, int>>(typeof(string).GetMethod("get_Length")!, null, "four");
        Bind<Func<string, int>>(typeof(string).GetMethod("get_Length")!, null, [null]);
        Bind<Func<int, string>>(Method("Extend"), "closed", 1);
        Bind<Func<int, string>>(Method("Extend"), null, 1);
        Bind<Func<string, int, object>>(Method("Extend"), null, "open", 1);
        Bind<Func<string>>(Method("Loose"), 5);
        Bind<Func<int, string>>(Method("Loose"), null, 5);
        Bind<Func<int>>(Method("Twice"), 5);
        Bind<Func<int, object>>(Method("Twice"), null, 5);
        Bind<Func<DayOfWeek, DayOfWeek>>(Method("Twice"), null, DayOfWeek.Tuesday);
        Bind<Func<uint, int>>(Method("Twice"), null, 5u);
        Bind<Swapper>(Method("Swap"), null, 1, null);
        Bind<Func<Wide, Wide>>(Method("Echo").MakeGenericMethod(typeof(Wide)), null, new Wide("w", 1, 2, 3));
        Bind<Func<sbyte, byte, short, ushort, bool, string>>(Method("Small"), null, (sbyte)0, (byte)2, (short)-3, (ushort)4, true);
        Bind<Func<int, double, string, Wide, long, Pair, string>>(Method("Mixed"), null, 0, 1.5, "c", new Wide("w", 1, 2, 3), 5L, new Pair(6, 7));
        Bind<Func<int, double, string, Wide, Guid, string>>(Method("Filling"), null, 1, 1.5, "c", new Wide("w", 1, 2, 3), Guid.AllBitsSet);
        Bind<Func<Store, double>>(typeof(Store).GetMethod("get_Ratio")!, null, new Store { Ratio = 0.25 });
        Bind<Func<Store, double>>(typeof(Store).GetMethod("get_Ratio")!, null, [null]);
        Show("open only", () => Delegate.CreateDelegate(typeof(Func<string>), kind, throwOnBindFailure: false));
        Show("by name", () => Delegate.CreateDelegate(typeof(Func<string>), new Bus(), "plain", ignoreCase: true).DynamicInvoke());
        Show("virtual by name", () => Delegate.CreateDelegate(typeof(Func<string>), new Bus(), "Kind").DynamicInvoke());
        Show("static by name", () => Delegate.CreateDelegate(typeof(Func<int, string>), typeof(Bus), "Own").DynamicInvoke(2));
        Show("inexact by name", () => Delegate.CreateDelegate(typeof(Func<object>), new Bus(), "Kind"));
        var bus = new Bus();
        Show("equal to compiled", () => $"{Method("Twice").CreateDelegate<Func<int, int>>() == Calls.Twice} {kind.CreateDelegate<Func<string>>(bus) == bus.Kind}");
        Func<string> both = bus.Kind;
        both += bus.Plain;
        Show("multicast", () => $"{both.Method} {both.DynamicInvoke()}");
        Show("lambda", () => ((Func<int, int>)(n => n)).Method.GetParameters()[0].Name);
        Show("generic", () => new Func<string, string>(Slot<string>.Describe).Method.DeclaringType + " " + new Func<Pair, string>(bus.Carry).Method);
        Show("wrong arguments", () => both.DynamicInvoke(1));
    }
}
