// What reflection says about types and their members: order, flags, generics, constraints, modifiers and interface maps.
using System.Collections;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Shop;

interface IPriced { const int Free = 0; static int Count; decimal Price { get; } string Tag() => "priced"; event Action Changed; T As<T>(); }
interface ISale : IPriced { string IPriced.Tag() => "sale"; static abstract int Rate(); static virtual int Floor() => 1; }
interface IHolder<in TIn, out TOut> { TOut Take(TIn value); }
enum Size : short { Small = -1, Large = 9 }
delegate ref T Picker<T>(T[] items, in int index, out bool found);

abstract class Item : IPriced
{
    [ThreadStatic] static int perThread;
    public static int Made;
    const string Secret = "s";
    protected internal volatile int stock;
    private protected readonly string name = "";
    int hidden;
    static Item() { }
    protected Item() { }
    public abstract decimal Price { get; }
    public virtual string Label { get => name; set { } }
    public virtual int this[int index, string key] => 0;
    public string Shadowed { get; init; } = "";
    public virtual event Action? Changed { add { } remove { } }
    public virtual Item Copy() => this;
    public virtual T As<T>() => default!;
    protected virtual void Pack(int count = 3, params string[] notes) { }
    void Private() { }
    internal static void Shared() { }
    public class Inner<T> { public class Deeper<U> { } }
}

class Book : Item, ISale, IHolder<string, object>, IComparable
{
    public Book(int pages) { }
    Book() { }
    public override decimal Price => 1;
    public override string Label { set { } }
    public new int Shadowed => 0;
    public sealed override event Action? Changed { add { } remove { } }
    public override Book Copy() => this;
    public override T As<T>() => default!;
    protected new virtual void Pack(int count = 4, params string[] notes) { }
    public static int Rate() => 2;
    object IHolder<string, object>.Take(string value) => value;
    public int CompareTo(object? other) => 0;
}

sealed class Atlas() : Book(1) { public override Atlas Copy() => this; protected override void Pack(int count, string[] notes) { } ~Atlas() { } }

[StructLayout(LayoutKind.Explicit, Size = 16, Pack = 2)]
struct Coin : IEquatable<Coin>, IDisposable
{
    [FieldOffset(4)] public int Value;
    public bool Equals(Coin other) => true;
    void IDisposable.Dispose() { }
    public override string ToString() => "coin";
}

class Shelf<TKey, TValue> : Dictionary<TKey, List<TValue>>, IHolder<TKey, TValue[]> where TKey : class, IComparable<TKey>, new() where TValue : struct
{
    public static TValue? Spare;
    public TValue[] Take(TKey value) => [];
    public TOut Map<TIn, TOut>(TIn value, Func<TIn, TKey, TOut> map) where TIn : TKey where TOut : Item, IHolder<TIn, TOut> => null!;
}

unsafe class Odd
{
    public delegate*<int, ref string, void> Managed;
    public delegate* unmanaged[Cdecl]<int*, long> Native;
    public delegate* unmanaged[Stdcall, SuppressGCTransition]<delegate*<in int, out int, void>[], void> Nested;
    public static volatile int* Pointer;
    public fixed_ Buffer;
    public struct fixed_ { public fixed byte Bytes[3]; }
    public virtual ref readonly int Read(in int a, out int b, ref readonly int c) { b = 0; return ref a; }
    public static void Rules<A, B, C, D, E, F>() where A : unmanaged where B : Enum where C : Delegate where D : allows ref struct where E : class where F : INumber<F> { }
    public static int Guarded(int[] items)
    {
        try { fixed (int* first = items) return *first; }
        catch (FormatException) when (items is null) { return 1; }
        catch (ArgumentException) { return 2; }
        finally { Console.Write(""); }
    }
    [DllImport("libc")] public static extern int getpid();
}

[Guid("01234567-89ab-cdef-0123-456789abcdef")] class Marked;
interface IEmpty;
class NeedsNew<T> where T : new();
class NeedsRate<T> where T : ISale;
class Chain<T, U> where T : U;

static class Program
{
    const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

    static string Join<T>(IEnumerable<T> items) => "[" + string.Join("; ", items) + "]";
    static string Of(MemberInfo? member) => member is null ? "none" : $"{member.DeclaringType?.Name}>{member.ReflectedType?.Name}:{member}";
    static void Show(string label, Func<object?> value)
    {
        try { Console.WriteLine($"{label}: {value() ?? "null"}"); }
        catch (Exception e) { Console.WriteLine($"{label}! {e.GetType().Name} {e.Message} / {e.InnerException?.GetType().Name} {e.InnerException?.Message}"); }
    }

    static void Facts(Type t)
    {
        Console.WriteLine($"== {t} | {t.Name} | {t.FullName} | {t.Namespace} | {t.MetadataToken >> 24} | {t.Attributes} | {t.MemberType} | {t.DeclaringType} | {t.BaseType}");
        bool[] kinds = [t.IsClass, t.IsValueType, t.IsEnum, t.IsInterface, t.IsPrimitive, t.IsVisible, t.IsByRefLike, t.IsTypeDefinition, t.IsGenericType,
            t.ContainsGenericParameters, t.IsGenericMethodParameter, t.IsGenericTypeParameter, t.IsUnmanagedFunctionPointer, t.IsVariableBoundArray, t.IsCollectible];
        Console.WriteLine($"{string.Concat(kinds.Select(kind => kind ? 1 : 0))} {Type.GetTypeCode(t)} {t.Module.ScopeName} {t.TypeInitializer} {t.StructLayoutAttribute?.Size} {Join(t.GetInterfaces())}");
        if (t.IsGenericParameter)
        {
            Console.WriteLine($"{t.GenericParameterPosition} {t.GenericParameterAttributes} {Join(t.GetGenericParameterConstraints())} {Of(t.DeclaringMethod)} {t.GetMembers().Length}");
        }
    }

    static void Members(Type t, BindingFlags flags)
    {
        Facts(t);
        foreach (MemberInfo member in t.GetMembers(flags).Where(member => member.DeclaringType != typeof(object)))
        {
            Console.WriteLine("  " + Of(member) + " " + member switch
            {
                MethodInfo m => $"{(int)m.Attributes:X} {m.MethodImplementationFlags} {m.CallingConvention} {m.GetBaseDefinition().DeclaringType?.Name} {m.ContainsGenericParameters} {Join(m.GetParameters().Select(p => $"{p.Name} {p.Attributes} {p.DefaultValue}"))}",
                ConstructorInfo c => $"{(int)c.Attributes:X} {c.CallingConvention}",
                FieldInfo f => $"{f.Attributes} {Join(f.GetRequiredCustomModifiers())}",
                PropertyInfo p => $"{Of(p.GetMethod)} {Of(p.SetMethod)} {p.GetIndexParameters().Length}",
                EventInfo e => Of(e.AddMethod),
                _ => "",
            });
        }
    }

    static string Modified(Type t) => $"{t}{Join(t.GetRequiredCustomModifiers())}{Join(t.GetOptionalCustomModifiers())}" + (
        t.IsFunctionPointer ? $"<{Join(t.GetFunctionPointerCallingConventions())} {Modified(t.GetFunctionPointerReturnType())} {Join(t.GetFunctionPointerParameterTypes().Select(Modified))}>"
        : t.HasElementType ? $"({Modified(t.GetElementType()!)})" : "");

    static void Main()
    {
        Type[] types = [typeof(IPriced), typeof(ISale), typeof(Size), typeof(Picker<>), typeof(Item), typeof(Book), typeof(Atlas), typeof(Coin), typeof(Odd)];
        foreach (Type type in types) Members(type, type.IsEnum || type.IsSubclassOf(typeof(Delegate)) ? All | BindingFlags.DeclaredOnly : All | BindingFlags.FlattenHierarchy);
        foreach (Type type in new[] { typeof(Shelf<,>), typeof(Shelf<Version, Coin>), typeof(int[]), typeof(string[,]), typeof(long[][][]), typeof(Coin?), typeof(KeyValuePair<int, string>) })
        {
            Members(type, All | BindingFlags.DeclaredOnly);
        }
        Console.WriteLine(Join(typeof(List<int>).GetMembers().Select(member => member.Name)));
        Console.WriteLine(Join(typeof(TimeSpan).GetMembers().Select(member => member.Name)));
        Console.WriteLine(Join(typeof(MemoryStream).GetProperties(All).Select(Of)));

        MethodInfo map = typeof(Shelf<,>).GetMethod("Map")!, rules = typeof(Odd).GetMethod("Rules")!;
        Type[] parameters = [.. typeof(Shelf<,>).GetGenericArguments(), .. map.GetGenericArguments(), .. rules.GetGenericArguments(), .. typeof(IHolder<,>).GetGenericArguments()];
        Type[] others = [typeof(void), typeof(int).MakeByRefType(), typeof(Item).MakePointerType(), typeof(int*[]), typeof(Span<int>), typeof(Item.Inner<int>.Deeper<Size>),
            typeof(Shelf<,>).BaseType!, parameters[0].MakeArrayType(), parameters[2].MakeArrayType(2).MakeByRefType(), typeof(Odd).GetField("Managed")!.FieldType, typeof(Odd).GetField("Nested")!.FieldType];
        foreach (Type type in parameters.Concat(others)) Facts(type);
        Type[] related = [.. parameters, typeof(object), typeof(ValueType), typeof(Enum), typeof(Item), typeof(IPriced), typeof(object[]), parameters[0].MakeArrayType(), parameters[1].MakeArrayType(),
            typeof(IEnumerable<object>), typeof(IEnumerable<>).MakeGenericType(parameters[3]), typeof(int*), typeof(uint*), typeof(int?), typeof(int), typeof(List<>), typeof(IList), typeof(Shelf<,>)];
        foreach (Type target in related)
        {
            Console.WriteLine($"{target} {string.Concat(related.Select(source => (target.IsAssignableFrom(source) ? 1 : 0) + (source.IsSubclassOf(target) ? 2 : 0)))}");
        }

        Generics(map, rules);
        Maps();
        Signatures();
        Lookups();
    }

    static void Generics(MethodInfo map, MethodInfo rules)
    {
        Type[] candidates = [typeof(int), typeof(int?), typeof(string), typeof(Version), typeof(Item), typeof(Book), typeof(Atlas), typeof(ISale), typeof(Span<int>), typeof(int[]),
            .. map.DeclaringType!.GetGenericArguments(), .. rules.GetGenericArguments()];
        foreach (Type generic in new[] { typeof(Nullable<>), typeof(WeakReference<>), typeof(NeedsNew<>), typeof(NeedsRate<>), typeof(List<>), typeof(Action<>), typeof(INumber<>) })
        {
            Console.WriteLine(generic + " " + string.Concat(candidates.Select(argument => { try { generic.MakeGenericType(argument); return 1; } catch (ArgumentException) { return 0; } })));
        }
        Show("violation", () => typeof(Nullable<>).MakeGenericType(typeof(string)));
        Show("chain", () => typeof(Chain<,>).MakeGenericType(typeof(string), typeof(IComparable)));
        Show("broken chain", () => typeof(Chain<,>).MakeGenericType(typeof(int), typeof(int?)));
        foreach (Type argument in new[] { typeof(void), typeof(int*), typeof(int).MakeByRefType(), typeof(TypedReference), null! })
        {
            Show("argument", () => typeof(List<>).MakeGenericType(argument));
        }
        Show("arity", () => typeof(List<>).MakeGenericType(typeof(int), typeof(int)));
        Show("not generic", () => typeof(List<int>).MakeGenericType(typeof(int)));
        Show("own parameters", () => typeof(List<>).MakeGenericType(typeof(List<>).GetGenericArguments()) == typeof(List<>));
        Show("reference to reference", () => typeof(int).MakeByRefType().MakeByRefType());
        Show("pointer to reference", () => typeof(int).MakeByRefType().MakePointerType());
        Show("array of references", () => typeof(int).MakeByRefType().MakeArrayType());
        Show("array of spans", () => typeof(Span<int>).MakeArrayType(2));
        Show("array of nothing", () => typeof(void).MakeArrayType());
        Show("rank", () => typeof(int).MakeArrayType(33));

        Type[] good = [typeof(int), typeof(Size), typeof(Action), typeof(Span<int>), typeof(string), typeof(double)];
        MethodInfo made = rules.MakeGenericMethod(good);
        Show("made", () => $"{made} {made.IsConstructedGenericMethod} {made == rules.MakeGenericMethod(good)} {made.GetGenericMethodDefinition() == rules} {made.HasSameMetadataDefinitionAs(rules)}");
        Show("method violation", () => rules.MakeGenericMethod([.. good[..5], typeof(string)]));
        Show("made again", () => made.MakeGenericMethod(good));
        Show("over itself", () => rules.MakeGenericMethod(rules.GetGenericArguments()) == rules);
        Show("nested arguments", () => typeof(Item).GetMethod("As")!.MakeGenericMethod(typeof(Item.Inner<int[]>)));
        MethodInfo closedMap = typeof(Shelf<Version, Coin>).GetMethod("Map")!;
        Show("shared parameters", () => $"{closedMap.GetGenericArguments()[0] == map.GetGenericArguments()[0]} {typeof(Item).GetMethod("As")!.ReturnType == typeof(Book).GetMethod("As")!.ReturnType}");
        Show("by handle", () => Of(MethodBase.GetMethodFromHandle(map.MethodHandle, typeof(Shelf<Version, Coin>).TypeHandle)));
        Show("by handle alone", () => Of(MethodBase.GetMethodFromHandle(typeof(Queue<int>).GetMethod("Peek")!.MethodHandle)));
        Show("by handle of a stranger", () => Of(MethodBase.GetMethodFromHandle(rules.MethodHandle, typeof(Book).TypeHandle)));
        Show("inherited by handle", () => Of(MethodBase.GetMethodFromHandle(typeof(Item).GetMethod("Shared", All)!.MethodHandle, typeof(Atlas).TypeHandle)));
        Show("field by handle", () => Of(FieldInfo.GetFieldFromHandle(typeof(Coin).GetField("Value")!.FieldHandle)));
        Show("same definition", () => Of(typeof(Shelf<Version, Coin>).GetMemberWithSameMetadataDefinitionAs(typeof(Shelf<,>).GetField("Spare")!)));
        Show("current", () => Of(Here<int>.Now<string>()));
    }

    static class Here<T> { public static MethodBase Now<U>() => MethodBase.GetCurrentMethod()!; }

    static void Maps()
    {
        foreach (Type type in new[] { typeof(Item), typeof(Book), typeof(Atlas), typeof(Coin), typeof(Queue<int>), typeof(Size), typeof(int[]) })
        {
            foreach (Type wanted in type.GetInterfaces().Take(type == typeof(Size) ? 1 : 7))
            {
                Show($"{type.Name} as {wanted.Name}", () => { var m = type.GetInterfaceMap(wanted); return Join(m.InterfaceMethods.Zip(m.TargetMethods, (a, b) => $"{a.Name}={Of(b)}")); });
            }
        }
        Show("variant", () => Of(typeof(Queue<string>).GetInterfaceMap(typeof(IEnumerable<object>)).TargetMethods[0]));
        Show("open", () => Of(typeof(Shelf<,>).GetInterfaceMap(typeof(Shelf<,>).GetInterface("IHolder`2")!).TargetMethods[0]));
        Show("not implemented", () => typeof(Item).GetInterfaceMap(typeof(IDisposable)));
        Show("not an interface", () => typeof(Book).GetInterfaceMap(typeof(Item)));
        Show("of an interface", () => typeof(ISale).GetInterfaceMap(typeof(IPriced)));
        Show("of a pointer", () => typeof(int*).GetInterfaceMap(typeof(IPriced)));
    }

    static void Signatures()
    {
        foreach (FieldInfo field in typeof(Odd).GetFields()) Show(field.Name, () => Modified(field.GetModifiedFieldType()));
        MethodInfo read = typeof(Odd).GetMethod("Read")!;
        foreach (ParameterInfo p in read.GetParameters().Append(read.ReturnParameter)) Show($"{p.Position}", () => $"{Join(p.GetRequiredCustomModifiers())} {Modified(p.GetModifiedParameterType())}");
        Show("init", () => Join(typeof(Item).GetProperty("Shadowed")!.SetMethod!.ReturnParameter.GetRequiredCustomModifiers()));
        Show("property", () => Modified(typeof(Item).GetProperty("Item")!.GetModifiedPropertyType()));

        MethodBody body = typeof(Odd).GetMethod("Guarded")!.GetMethodBody()!;
        Show("body", () => $"{body.MaxStackSize} {body.InitLocals} {body.GetILAsByteArray()!.Length} {Join(body.LocalVariables)} {Join(body.ExceptionHandlingClauses)}");
        Show("no body", () => $"{typeof(Odd).GetMethod("getpid")!.GetMethodBody()} {typeof(Item).GetMethod("get_Price")!.GetMethodBody()} {typeof(int[]).GetMethod("Get")!.GetMethodBody()}");
        Show("identifiers", () => $"{typeof(Marked).GUID} {typeof(int[]).GUID} {typeof(int).GUID} {typeof(Dictionary<int, int>.KeyCollection).GUID} {typeof(Uri).GUID} {typeof(IEmpty).GUID}");
    }

    static void Lookups()
    {
        Show("ignoring case", () => Of(typeof(Atlas).GetMethod("COMPARETO", All | BindingFlags.IgnoreCase)));
        Show("prefix", () => Join(typeof(Book).GetMember("get_*").Select(Of)));
        Show("ambiguous", () => typeof(Atlas).GetProperty("Shadowed"));
        Show("covariant", () => Of(typeof(Atlas).GetMethod("Copy")));
        Show("by types", () => Of(typeof(Math).GetMethod("Max", [typeof(short), typeof(int)])));
        Show("by arity", () => Of(typeof(Array).GetMethod("IndexOf", 1, [Type.MakeGenericMethodParameter(0).MakeArrayType(), Type.MakeGenericMethodParameter(0)])));
        Show("default members", () => Join(typeof(Book).GetDefaultMembers().Select(Of)));
        Show("nested", () => $"{typeof(Item).GetNestedType("Inner`1")} {Join(typeof(Item.Inner<int>).GetNestedTypes())}");
        Show("interface by name", () => typeof(string[]).GetInterface("ilist`1", ignoreCase: true));
        Show("runtime members", () => Join(typeof(Atlas).GetRuntimeFields().Select(field => field.Name)));
    }
}
