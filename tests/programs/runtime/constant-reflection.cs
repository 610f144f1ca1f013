// Reflection with constant operands keeps a program closed: members, their order, invocation, conversions and attributes.
using System.ComponentModel;
using System.Diagnostics.CodeAnalysis;
using System.Reflection;

namespace Farm;

enum Size : byte { [Description("a few")] Small = 1, Large = 9 }

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
class LabelAttribute(string text, params int[] codes) : Attribute
{
    public Type? Kind { get; set; }
    public Size Size;
    public override string ToString() => $"{text}[{string.Join(",", codes)}] {Kind} {Size}";
}

sealed class LoudAttribute() : LabelAttribute("loud", 0);

interface IFed { int Meals { get; } }

abstract class Animal : IFed
{
    public const string Realm = "earth";
    public static int Born;
    public int Legs = 4;
    protected string mood = "calm";
    private int secret = 1;
    public virtual string Name { get; set; } = "anon";
    public int Meals { get; private set; }
    protected double Weight { get; set; } = 1.5;
    public abstract string Sound();
    public int Reveal() => secret;
    protected virtual void Rest() { }
    internal void Tag() { }
}

[Label("sheep", 1, 2, Kind = typeof(List<>), Size = Farm.Size.Large), Loud]
sealed class Sheep : Animal, IComparable<Sheep>
{
    [ThreadStatic] public static int Counted = 0;
    public const long Flock = 1L << 40;
    public static readonly string Breed = "merino";
    [Label("wool", 7)] public readonly float Wool = 2;
    private Size? size;
    public Sheep() => Born++;
    public Sheep(string name, Size size) => (Name, this.size) = (name, size);
    private Sheep(int legs) => Legs = legs;
    public override string Name { get => base.Name + "!"; set => base.Name = value; }
    [Label("size", 3), Label("again", 4)] public Size? Size { get => size; set => size = value; }
    public static string Keeper { get; set; } = "Bo";
    public string this[int index, string suffix] { get => Name[index] + suffix; set => Name = value + index + suffix; }
    public int Hidden { set => Legs = value; }
    public override string Sound() => "baa";
    [Loud] public long Feed(long kilograms, ref int meals, out string note) { meals++; note = "fed"; return kilograms * 2; }
    public static string Mix(Size size, double share, int? count, object? extra) => $"{size} {share} {count} {extra}";
    public void Bolt() => throw new FormatException("bolted");
    public int Count(int first) => first;
    public int Count(int first, int second) => first + second;
    public int CompareTo(Sheep? other) => 0;
}

record struct Pen(int Width) { public string? Owner = null; public void Widen() => Width++; }

class Barn<T> { public T? Content { get; set; } public override string ToString() => $"barn of {typeof(T).Name}"; }

static class Program
{
    const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

    static void Try(string label, Func<object?> action)
    {
        try { Console.WriteLine($"{label}: {action() ?? "null"}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name} {e.Message} {e.InnerException?.Message}"); }
    }

    static void List(string label, MemberInfo[] members)
    {
        Console.WriteLine(label);
        foreach (MemberInfo member in members) Console.WriteLine($"  {member} {member.MemberType} in {member.DeclaringType} of {member.ReflectedType}");
    }

    static string Dump<T>(T value) =>
        string.Join(" ", typeof(T).GetProperties().Where(p => p.CanRead && p.GetIndexParameters().Length == 0).Select(p => $"{p.Name}={p.GetValue(value)}"));

    static object? Make([DynamicallyAccessedMembers(DynamicallyAccessedMemberTypes.PublicParameterlessConstructor)] Type type) => Activator.CreateInstance(type);

    static string Names([DynamicallyAccessedMembers(DynamicallyAccessedMemberTypes.All)] Type type) =>
        Make(type) + " " + string.Join(",", type.GetFields().Select(field => field.Name));

    static void Main()
    {
        Lookups();
        Calls();
        Variables();
        Attributes();
        Try("type by name", () => Type.GetType("Farm.Sheep") + " " + Type.GetType("System.Int32", true));
        Try("generic type", () => Activator.CreateInstance(typeof(Barn<>).MakeGenericType(typeof(Pen))));
        Try("annotated", () => Names(typeof(Pen)) + "; " + Names(typeof(Sheep)));
        Try("abstract", () => Make(typeof(Animal)));
        Try("generic caller", () => Dump(new Sheep()) + "; " + Dump(new Pen(3)) + "; " + Dump(new { A = 1, B = "b" }) + "; " + Dump(new Barn<int>()));
    }

    static void Lookups()
    {
        Type type = typeof(Sheep);
        List("fields", type.GetFields());
        List("all fields", type.GetFields(All));
        List("enum fields", typeof(Size).GetFields());
        List("properties", type.GetProperties());
        List("all properties", type.GetProperties(All));
        List("declared properties", type.GetProperties(BindingFlags.DeclaredOnly | BindingFlags.Instance | BindingFlags.Public));
        List("methods", type.GetMethods());
        List("hidden methods", type.GetMethods(BindingFlags.NonPublic | BindingFlags.Instance));
        List("constructors", type.GetConstructors(BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance));
        List("interfaces", type.GetInterfaces());
        List("interface members", typeof(IFed).GetMethods());
        foreach (PropertyInfo property in type.GetProperties(All))
        {
            Console.WriteLine($"{property.Name} {property.CanRead} {property.CanWrite} {property.GetSetMethod()} {property.GetAccessors(true).Length}");
        }
        foreach (ParameterInfo parameter in type.GetMethod("Feed")!.GetParameters())
        {
            Console.WriteLine($"{parameter} {parameter.Position} {parameter.IsOut} {parameter.Member.Name} {parameter.HasDefaultValue}");
        }
        Console.WriteLine($"{type.GetMethod("Absent") is null} {type.GetField("secret", All) is null} {type.GetConstructor([typeof(int)]) is null}");
        Console.WriteLine($"{ReferenceEquals(type.GetMethod("Bolt"), type.GetMethod("Bolt"))} {type.GetField("Legs") == typeof(Animal).GetField("Legs")}");
        foreach (string? name in new[] { "Meals", "meals", null }) Try("by a variable name", () => typeof(Animal).GetProperty(name!));
    }

    static void Calls()
    {
        var sheep = new Sheep();
        MethodInfo feed = typeof(Sheep).GetMethod(nameof(Sheep.Feed))!, mix = typeof(Sheep).GetMethod(nameof(Sheep.Mix))!;
        object?[] arguments = [21, 1, null];
        Try("references", () => $"{feed.Invoke(sheep, arguments)} {arguments[0]} {arguments[1]} {arguments[2]}");
        Try("no target", () => feed.Invoke(null, arguments));
        Try("wrong target", () => feed.Invoke("text", arguments));
        Try("wrong count", () => feed.Invoke(sheep, null));
        Try("no widening by reference", () => feed.Invoke(sheep, [1, (short)1, null]));
        object?[][] lists =
        [
            [Size.Large, 1.5, 2, "x"], [(byte)1, 2f, null, null], [null, 'a', 3, 4], [9, 1.0, 1, 1], [DayOfWeek.Friday, 1.0, 1, 1],
            [Size.Small, Size.Large, 1, 1], [Size.Small, 1m, 1, 1], [Size.Small, 1.0, (short)1, 1], [Size.Small, true, 1, 1], [Size.Small, Type.Missing, 1, 1],
        ];
        foreach (object?[] list in lists) Try("conversions", () => mix.Invoke(null, list));
        Try("virtual", () => typeof(Animal).GetMethod("Sound")!.Invoke(sheep, null));
        Try("interface", () => typeof(IFed).GetProperty("Meals")!.GetValue(sheep));
        Try("throws", () => typeof(Sheep).GetMethod("Bolt")!.Invoke(sheep, null));
        Try("unwrapped", () => typeof(Sheep).GetMethod("Bolt")!.Invoke(sheep, BindingFlags.DoNotWrapExceptions, null, null, null));
        Try("overload", () => typeof(Sheep).GetMethod("Count", [typeof(int), typeof(int)])!.Invoke(sheep, [2, 3]));
        Try("constructor", () => ((Sheep)typeof(Sheep).GetConstructor([typeof(string), typeof(Size)])!.Invoke(["Dolly", Size.Small])).Name);
        Try("private constructor", () => ((Sheep)typeof(Sheep).GetConstructor(BindingFlags.NonPublic | BindingFlags.Instance, [typeof(int)])!.Invoke([3])).Legs);
        Try("default constructor", () => typeof(Sheep).GetConstructor(Type.EmptyTypes)!.Invoke(null));
        object pen = typeof(Pen).GetConstructor([typeof(int)])!.Invoke([4]);
        typeof(Pen).GetMethod("Widen")!.Invoke(pen, null);
        typeof(Pen).GetField("Owner")!.SetValue(pen, "Bo");
        Console.WriteLine(pen);
    }

    static void Variables()
    {
        var sheep = new Sheep();
        FieldInfo wool = typeof(Sheep).GetField("Wool")!, breed = typeof(Sheep).GetField("Breed")!, flock = typeof(Sheep).GetField("Flock")!;
        wool.SetValue(sheep, 7);
        Console.WriteLine($"{sheep.Wool} {breed.GetValue(null)} {flock.GetValue(null)} {typeof(Animal).GetField("Realm")!.GetValue(null)} {flock.IsLiteral}");
        typeof(Animal).GetField("secret", All)!.SetValue(sheep, 5);
        typeof(Animal).GetField("Born")!.SetValue(null, 50);
        Console.WriteLine($"{sheep.Reveal()} {Animal.Born}");
        Try("field without a target", () => wool.GetValue(null));
        Try("field of another class", () => wool.GetValue("text"));
        Try("field of another type", () => { wool.SetValue(sheep, "text"); return 0; });
        Try("constant", () => { flock.SetValue(null, 1L); return 0; });
        Try("read-only static", () => { breed.SetValue(null, "x"); return 0; });
        PropertyInfo item = typeof(Sheep).GetProperty("Item")!, size = typeof(Sheep).GetProperty("Size")!;
        item.SetValue(sheep, "Molly", [1, "?"]);
        size.SetValue(sheep, Size.Large);
        Console.WriteLine($"{item.GetValue(sheep, [0, "."])} {sheep.Name} {size.GetValue(sheep)}");
        Try("no getter", () => typeof(Sheep).GetProperty("Hidden")!.GetValue(sheep));
        Try("inherited private setter", () => { typeof(Sheep).GetProperty("Meals")!.SetValue(sheep, 1); return 0; });
        Try("private setter", () => { typeof(Animal).GetProperty("Meals")!.SetValue(sheep, 2); return sheep.Meals; });
    }

    static void Attributes()
    {
        Console.WriteLine(string.Join("; ", typeof(Sheep).GetCustomAttributes<LabelAttribute>()));
        Console.WriteLine($"{typeof(Sheep).IsDefined(typeof(LoudAttribute), false)} {Attribute.IsDefined(typeof(Pen), typeof(LoudAttribute))}");
        Console.WriteLine($"{new LabelAttribute("a", 1).Equals(new LabelAttribute("a", 1))} {new LabelAttribute("a", 1).Equals(new LabelAttribute("a", 2))}");
        Console.WriteLine(new LabelAttribute("a").GetHashCode() == "a".GetHashCode());
        Try("ambiguous", () => typeof(Sheep).GetCustomAttribute<LabelAttribute>());
        foreach (PropertyInfo property in typeof(Sheep).GetProperties()) Console.WriteLine(property.GetCustomAttributes(typeof(LabelAttribute), true).Length);
        foreach (FieldInfo field in typeof(Sheep).GetFields()) Console.WriteLine(field.GetCustomAttribute<LabelAttribute>());
        Console.WriteLine(typeof(Sheep).GetMethod("Feed")!.GetCustomAttribute<LoudAttribute>());
        foreach (Size size in Enum.GetValues<Size>())
        {
            Console.WriteLine(typeof(Size).GetField(size.ToString())!.GetCustomAttribute<DescriptionAttribute>()?.Description);
        }
    }
}
