// A plug-in that the host was not compiled with. NEWER selects its second version.
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using Contract;
using Helper;

#if NEWER
[assembly: AssemblyVersion("2.0.0.0")]
#else
[assembly: AssemblyVersion("1.0.0.0")]
#endif

namespace Plugin;

public class Worker : IPlugin
{
    static int calls;

    public string Name => $"worker {Assembly.GetExecutingAssembly().GetName().Version}, call {++calls}";

    public int Work(int value) => Scale(value);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Scale(int value) => value * new Scaler().Factor;

    public static string? Finds(string name) => Type.GetType(name)?.AssemblyQualifiedName;

    public static string? Loads(string name) => AssemblyLoadContext.GetLoadContext(Assembly.Load(name))!.Name;

    public static object Points() => new List<Point> { new(3, "c"), new(1, "a"), new(2, "b") }.OrderBy(p => p.X).ToList();

    public static void Fail() => throw new Trouble("from the plug-in");
}

public record struct Point(int X, string Label);

public class Trouble(string message) : Exception(message);

[Mood(Mood.Eager, Tool = typeof(Scaler))]
public class Square : Shape
{
    public override double Area => 9;
}

public class Tuned : Scaler;

static class Module
{
#pragma warning disable CA2255
    [ModuleInitializer]
    internal static void Start() => Journal.Note("the module starts");
}
