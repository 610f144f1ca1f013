// What a Type object knows: its names, its kind, and how it relates to other types.
using System.Collections;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Space.Deep
{
    class Outer<T> { public class Inner<U> { public enum Choice { A } } public class Plain { } }
    public class Open { public class Nested { } internal class Hidden { } }
    class Größe名 { }
}

enum Colour : byte { Red }
interface IShape { }
abstract class Shape : IShape { }
sealed class Circle : Shape { }
struct Point : IShape { }
ref struct Window { }

class Argument { static Argument() => Console.WriteLine("constructor of a type that no typeof names"); }

class Pairs : IEnumerable<KeyValuePair<int, string>>
{
    IEnumerator<KeyValuePair<int, string>> IEnumerable<KeyValuePair<int, string>>.GetEnumerator() { yield break; }
    IEnumerator IEnumerable.GetEnumerator() => ((IEnumerable<KeyValuePair<int, string>>)this).GetEnumerator();
}

static unsafe class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)] static T Opaque<T>(T value) => value;

    static void Try(string label, Func<object?> action)
    {
        try { Console.WriteLine($"{label}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name} {e.Message}"); }
    }

    static void Describe(Type t)
    {
        Console.WriteLine($"{t} | {t.Name} | {t.FullName} | {t.Namespace} | {t.AssemblyQualifiedName}");
        Console.WriteLine($"  base {t.BaseType}, in {t.DeclaringType}, of {t.GetElementType()}, over {string.Join(" ", (object[])t.GetGenericArguments())}");
        Console.WriteLine($"  {Type.GetTypeCode(t)} {t.Attributes} {t.MemberType}");
        bool[] facts =
        [
            t.IsClass, t.IsValueType, t.IsInterface, t.IsEnum, t.IsPrimitive, t.IsArray, t.IsSZArray, t.IsPointer, t.IsByRefLike,
            t.IsAbstract, t.IsSealed, t.IsNested, t.IsVisible, t.IsGenericType, t.IsGenericTypeDefinition, t.IsConstructedGenericType,
            t.IsGenericParameter, t.IsGenericTypeParameter, t.ContainsGenericParameters, t.IsTypeDefinition, t.HasElementType,
        ];
        Console.WriteLine("  " + string.Concat(Array.ConvertAll(facts, fact => fact ? "y" : ".")));
    }

    static void Main()
    {
        Type[] types =
        [
            typeof(object), typeof(int), typeof(nint), typeof(string), typeof(void), typeof(decimal), typeof(Enum), typeof(ValueType),
            typeof(Colour), typeof(Colour?), typeof(IShape), typeof(Shape), typeof(Circle), typeof(Point), typeof(Window),
            typeof(Action<int>), typeof(int*), typeof(Circle[]), typeof(Shape[]), typeof(IShape[]), typeof(int[]), typeof(uint[]),
            typeof(int[,][]), typeof(IEnumerable<Shape>), typeof(List<Circle>), typeof(List<>), typeof(List<>).GetGenericArguments()[0],
            typeof(Space.Deep.Outer<>.Inner<>), typeof(Space.Deep.Outer<int>.Inner<Colour[]>.Choice), typeof(Space.Deep.Outer<string>.Plain),
            typeof(Space.Deep.Open.Nested), typeof(Space.Deep.Open.Hidden), typeof(Space.Deep.Größe名),
            ((IEnumerable)new Pairs()).GetEnumerator().GetType(),
        ];
        foreach (Type type in types) Describe(type);
        foreach (Type type in types)
        {
            string Row(Func<Type, bool> test) => string.Concat(Array.ConvertAll(types, other => test(other) ? "y" : "."));
            Console.WriteLine($"{Row(type.IsAssignableFrom)} {Row(type.IsSubclassOf)} {type.Name}");
        }

        Try("instance", () => $"{Opaque(typeof(Shape)).IsInstanceOfType(new Circle())} {Opaque(typeof(int?)).IsInstanceOfType(1)} {Opaque(typeof(object)).IsInstanceOfType(null)}");
        Try("definition", () => Opaque(typeof(List<Circle>)).GetGenericTypeDefinition() == typeof(List<>));
        Try("no definition", () => Opaque(typeof(Circle)).GetGenericTypeDefinition());
        Try("rank", () => Opaque(typeof(int[,,])).GetArrayRank());
        Try("no rank", () => Opaque(typeof(int)).GetArrayRank());
        Try("position", () => typeof(Dictionary<,>).GetGenericArguments()[1].GenericParameterPosition);
        Try("underlying", () => Nullable.GetUnderlyingType(Opaque(typeof(Colour?))));
        Try("handle", () => Type.GetTypeFromHandle(RuntimeTypeHandle.FromIntPtr(Opaque(typeof(Point)).TypeHandle.Value)));
        RuntimeHelpers.RunClassConstructor(Opaque(typeof(List<Argument>)).GetGenericArguments()[0].TypeHandle);
        Try("type of a type", () => typeof(int).GetType());
        Try("as a key", () => new Dictionary<Type, int> { [typeof(int)] = 1, [typeof(Circle)] = 2 }[new Circle().GetType()]);
        Try("constant types", () => $"{typeof(int?).IsAssignableFrom(typeof(int))} {typeof(object).IsAssignableFrom(typeof(int*))} {typeof(uint[]).IsAssignableFrom(typeof(int[]))}");
        Try("this assembly", () => $"{Assembly.GetExecutingAssembly().GetName().Version} {Assembly.GetEntryAssembly() == typeof(Circle).Assembly}");
        Try("assembly", () => $"{typeof(Circle).Assembly.GetName().Name} {typeof(int[]).Assembly} {typeof(Circle).Assembly == typeof(Point).Assembly}");
    }
}
