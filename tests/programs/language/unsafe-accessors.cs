// [UnsafeAccessor] of every kind, over classes, structs, generics and types that only a string can name, and its misuses.
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.UnsafeAccessorKind;

namespace Vault;

class Safe
{
    static int opened = 3;
    readonly string label;
    Safe(string label, int times) => this.label = string.Concat(Enumerable.Repeat(label, times));
    public Safe() => label = "plain";
    protected virtual string Sound() => "clunk";
    int Add(int a, ref int b, out long c) { b++; c = a; return a + b; }
    string Add(string a) => a + label;
    static T Same<T>(T value) => value;
    static Part Make(Part? other) => new(other is null ? 1 : other.Size + 1);
    static void Swap(ref Part part) => part = new(part.Size * 10);
    public override string ToString() => $"{label} {opened}";
    sealed class Part(int size) { public int Size => size; }
}
class Loud : Safe { protected override string Sound() => "clang"; }
struct Dial { int turns; Dial(int turns) => this.turns = turns; void Turn() => turns++; public override string ToString() => $"dial {turns}"; }
class Drawer<T>
{
    static T? shared;
    T? item;
    string Mix<U>(T first, List<U> second) => $"{first} {second.Count} {item} {shared}";
    void Put(T value) => item = shared = value;
    void Put(int value) => Console.WriteLine("not generic");
}

static class Drawers<T>
{
    [UnsafeAccessor(Constructor)] public static extern Drawer<T> New();
    [UnsafeAccessor(Field)] public static extern ref T item(Drawer<T> drawer);
    [UnsafeAccessor(StaticField)] public static extern ref T shared(Drawer<T>? drawer);
    [UnsafeAccessor(Method)] public static extern string Mix<U>(Drawer<T> drawer, T first, List<U> second);
    [UnsafeAccessor(Method)] public static extern void Put(Drawer<T> drawer, T value);
    [UnsafeAccessor(Field)] public static extern ref T[] _items(List<T> list);
    [UnsafeAccessor(Field)] public static extern ref int _size([UnsafeAccessorType("System.Collections.Generic.List`1[[!0]]")] object list);
}

class Program
{
    [UnsafeAccessor(Constructor)] static extern Safe NewSafe(string label, int times);
    [UnsafeAccessor(Constructor)] static extern Dial NewDial(int turns);
    [UnsafeAccessor(Method, Name = ".ctor")] static extern void Again(Safe safe, string label, int times);
    [UnsafeAccessor(Field, Name = "label")] static extern ref string Label(Safe safe);
    [UnsafeAccessor(StaticField)] static extern ref int opened(Safe? safe);
    [UnsafeAccessor(Field)] static extern ref int turns(ref Dial dial);
    [UnsafeAccessor(Method)] static extern void Turn(ref Dial dial);
    [UnsafeAccessor(Method)] static extern string Sound(Safe safe);
    [UnsafeAccessor(Method)] static extern int Add(Safe safe, int a, ref int b, out long c);
    [UnsafeAccessor(Method)] static extern string Add(Safe safe, string a);
    [UnsafeAccessor(StaticMethod)] static extern T Same<T>(Safe? safe, T value);
    [UnsafeAccessor(StaticMethod)] [return: UnsafeAccessorType("Vault.Safe+Part")]
    static extern object Make([UnsafeAccessorType("Vault.Safe")] object? safe, [UnsafeAccessorType("Vault.Safe+Part")] object? other);
    [UnsafeAccessor(StaticMethod)] static extern void Swap(Safe? safe, [UnsafeAccessorType("Vault.Safe+Part&")] ref object part);
    [UnsafeAccessor(Method)] static extern int get_Size([UnsafeAccessorType("Vault.Safe+Part")] object part);

    [UnsafeAccessor(Method)] static extern void Absent(Safe safe);
    [UnsafeAccessor(Method, Name = "Sound")] static extern object WrongResult(Safe safe);
    [UnsafeAccessor(Field, Name = "label")] static extern ref string Inherited(Loud safe);
    [UnsafeAccessor(Field, Name = "label")] static extern ref object WrongType(Safe safe);
    [UnsafeAccessor(Field, Name = "item")] static extern ref int Closed(Drawer<int> drawer);
    [UnsafeAccessor(Field, Name = "label")] static extern string NoReference(Safe safe);
    [UnsafeAccessor(Field, Name = "turns")] static extern ref int ByValue(Dial dial);
    [UnsafeAccessor(Constructor, Name = "x")] static extern Safe Named();
    [UnsafeAccessor(Method)] static extern void NoTarget();
    [UnsafeAccessor((UnsafeAccessorKind)9)] static extern void NoKind(Safe safe);
    [UnsafeAccessor(Method, Name = "Turn")] static extern void Struct([UnsafeAccessorType("Vault.Dial")] object dial);
    [UnsafeAccessor(Method)] static extern void NoType([UnsafeAccessorType("Vault.Nothing")] object target);
    [UnsafeAccessor(Method, Name = "Sound")] static extern string NoObject([UnsafeAccessorType("Vault.Safe")] Safe safe);
    [UnsafeAccessor(Field, Name = "label")] [return: UnsafeAccessorType("System.String&")] static extern ref object NamedField(Safe safe);

    static void Try(string label, Func<object?> action)
    {
        try { Console.WriteLine($"{label}: {action()}"); }
        catch (TypeLoadException e) { Console.WriteLine($"{label}: {e.GetType().Name}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name} {e.Message}"); }
    }

    static void Try(string label, Action action) => Try(label, () => { action(); return "done"; });

    static void Main()
    {
        Safe safe = NewSafe("ab", 2);
        opened(null) += 4;
        Label(safe) += "!";
        int b = 1;
        Console.WriteLine($"{safe} {Sound(safe)} {Sound(new Loud())} {Add(safe, 5, ref b, out long c)} {b} {c} {Add(safe, ">")} {Same(null, 2.5)}");
        Again(safe, "z", 3);
        Dial dial = NewDial(7);
        Turn(ref dial);
        turns(ref dial) *= 2;
        Console.WriteLine($"{safe} {dial}");

        Drawer<int> drawer = Drawers<int>.New();
        Drawers<int>.Put(drawer, 5);
        Drawers<int>.item(drawer)++;
        Drawers<int>.shared(null) += 10;
        Console.WriteLine(Drawers<int>.Mix(drawer, 1, new List<string> { "x" }));
        var list = new List<string> { "p", "q" };
        Console.WriteLine($"{Drawers<string>._items(list).Length} {Drawers<string>._size(list)}");

        object part = Make(null, Make(null, null));
        Swap(null, ref part);
        Console.WriteLine(get_Size(part));

        Try("null field", () => Label(null!));
        Try("null method", () => Sound(null!));
        Try("wrong object", () => get_Size("text"));
        Try("wrong object by reference", () => { object text = "text"; Swap(null, ref text); });
        Try("absent", () => Absent(safe));
        Try("wrong result", () => WrongResult(safe));
        Try("inherited", () => Inherited(new Loud()));
        Try("wrong type", () => WrongType(safe));
        Try("closed", () => Closed(drawer));
        Try("no reference", () => NoReference(safe));
        Try("by value", () => ByValue(dial));
        Try("named", () => Named());
        Try("no target", NoTarget);
        Try("no kind", () => NoKind(safe));
        Try("struct", () => Struct(dial));
        Try("no type", () => NoType(safe));
        Try("no object", () => NoObject(safe));
        Try("named field", () => NamedField(safe));
    }
}
