// What the host and its plug-ins share. OLDER selects what it was when Late was compiled.
using System.Reflection;
using System.Runtime.CompilerServices;

[assembly: AssemblyVersion("2.0.0.0")]

namespace Contract;

public interface IPlugin
{
    string Name { get; }
#if !OLDER
    int Work(int value);
#endif
}

public abstract class Shape
{
    public abstract double Area { get; }
    public virtual string Describe() => $"{GetType().Name} of {Area}";
}

#if OLDER
public class Gone;

public class WithdrawnAttribute : Attribute;

public class Final<T>
{
    public static int Count;
    public static List<T[]> Take(ref int a, string b, T c, Shape d, Dictionary<int, Shape> e) => [];
    public Final(double weight = 0) { }
}
#else
class WithdrawnAttribute : Attribute;

public sealed class Final<T>;
#endif

public static class Journal
{
    public static int Entries;
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string? Caller() => Assembly.GetCallingAssembly().GetName().Name;
    public static void Note(string text) => Console.WriteLine($"  note {++Entries}: {text}");
}
