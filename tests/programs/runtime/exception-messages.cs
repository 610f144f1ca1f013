// The exceptions that the runtime raises itself, with their messages and HResults.
using System.Runtime.CompilerServices;

namespace Space
{
    class Outer<T> { public class Inner { } }
    class Broken { public static int Value = 1; static Broken() => throw new FormatException("cause"); }
    class Holder { public class Broken { public static int Value = 1; static Broken() => throw new FormatException("cause"); } }
}

[InlineArray(2)] struct Two { int element; }
class Private { Private() { } }
abstract class Abstract { public Abstract() { } }
class Throws { public Throws() => throw new FormatException("constructor"); }

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)] static T Opaque<T>(T value) => value;

    static void Try(string label, Func<object?> action)
    {
        try { Console.WriteLine($"{label}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType()} {e.HResult:X} {e.Message} {e.InnerException?.Message}"); }
    }

    static void Main()
    {
        Try("null", () => Opaque<string?>(null)!.Length);
        Try("throw null", () => throw null!);
        Try("index", () => (new int[1])[Opaque(1)]);
        Try("divide", () => 1 / Opaque(0));
        Try("smallest by -1", () => int.MinValue / Opaque(-1));
        Try("checked", () => checked(Opaque(int.MaxValue) + 1));
        Try("negative length", () => new int[Opaque(-1)]);
        Try("negative dimension", () => new int[1, Opaque(-1)]);
        Try("long array", () => new long[Opaque(int.MaxValue)]);
        Try("long empty array", () => new byte[Opaque(int.MaxValue), 0]);
        Try("long string", () => new string('a', Opaque(int.MaxValue)));
        Try("store", () => Opaque<object[]>(new string[1])[0] = 1);
        Try("cast", () => (List<int>)Opaque<object>(new Space.Outer<int>.Inner()));
        Try("cast an array", () => (IList<string>)Opaque<object>(new Space.Outer<string>.Inner[1, 1]));
        Try("unbox", () => (int)Opaque<object>(1L));
        Try("unbox a nullable", () => (int?)Opaque<object>(1L));
        Try("inline array", () => new Two().Equals(new Two()));
        Try("static constructor", () => Space.Broken.Value);
        Try("nested static constructor", () => Space.Holder.Broken.Value);
        Try("private constructor", Activator.CreateInstance<Private>);
        Try("abstract class", Activator.CreateInstance<Abstract>);
        Try("interface", Activator.CreateInstance<IDisposable>);
        Try("string", Activator.CreateInstance<string>);
        Try("array", Activator.CreateInstance<int[]>);
        Try("throwing constructor", Activator.CreateInstance<Throws>);
        Try("out of memory", () => throw new OutOfMemoryException());
        Try("interrupted", () => throw new ThreadInterruptedException());
        Try("file not found", () => throw new FileNotFoundException(null, "name"));
        Try("file load", () => throw new FileLoadException(null, "name"));
        Try("bad image", () => throw new BadImageFormatException(null, "name"));
        Try("type load", () => throw new TypeLoadException(null));
        Console.WriteLine(new AggregateException(new FormatException("first"), new Exception("second", new TimeoutException())));
    }
}
