// Arrays whose element type is known only at run time: creating, copying, reading and writing them.
using System.Collections;

enum Shade : short { Light, Dark }
record struct Tagged(string Tag, int Number);
struct OnlyAnElement { public int Value; public override string ToString() => "element " + Value; }
class Animal { public override string ToString() => GetType().Name; }
class Cat : Animal { }
class Tiger : Cat { }

static class Program
{
    static void Try(string label, Func<object?> action)
    {
        try { Console.WriteLine($"{label}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name} {e.Message}"); }
    }

    static string Show(Array array) => array.GetType() + " " + string.Join(",", array.Cast<object?>().Select(item => item ?? "null"));

    static void Make<T>()
    {
        Try("vector", () => Show(Array.CreateInstance(typeof(T), 2)));
        Try("three dimensions", () => Show(Array.CreateInstance(typeof(T), 1, 2, 1)));
        Try("lower bound", () => Show(Array.CreateInstance(typeof(T), [2], [5])));
        Try("one type", () => Array.CreateInstance(typeof(T), 1, 1).GetType() == typeof(T).MakeArrayType(2));
    }

    static void Main()
    {
        Make<byte>(); Make<Shade>(); Make<int?>(); Make<Tagged>(); Make<Cat>(); Make<IList>();

        Array made = Array.CreateInstance(typeof(Tagged), [2, 1, 1, 2], [-1, 0, 7, 1]);
        made.SetValue(new Tagged(new string('t', 3), 4), 0, 0, 7, 2);
        GC.Collect();
        Try("references survive", () => Show(made) + " " + made.GetLowerBound(2) + " " + made.GetUpperBound(3));
        Try("clone", () => Show((Array)made.Clone()));
        Try("below the bound", () => made.GetValue(-2, 0, 7, 1));
        Array cats = Array.CreateInstance(typeof(Cat), 1, 1, 1);
        Try("covariance", () => $"{cats is Animal[,,]} {cats is object[,,]} {cats is string[,,]} {cats is Animal[,]} {cats is IList} {cats is IList<Cat>}");
        Try("covariant store", () => ((Animal[,,])cats)[0, 0, 0] = new Animal());
        Try("same size", () => Array.CreateInstance(typeof(Shade), 1, 1) is ushort[,]);
        Try("from the array type", () => Show(Array.CreateInstanceFromArrayType(typeof(Shade[]), 1)));
        Try("like another", () => Show(Array.CreateInstance(new List<object> { new Tiger[0] }[0].GetType().GetElementType()!, 1)));
        Try("never boxed by code", () => Show(new OnlyAnElement[] { new() { Value = 3 } }));
        Try("covariant range", () => Show(((Animal[])new Cat[] { new(), new() })[1..]));

        Try("of nothing", () => Array.CreateInstance(typeof(void), 1));
        Try("of spans", () => Array.CreateInstance(typeof(Span<int>), 1));
        Try("of an open type", () => Array.CreateInstance(typeof(List<>), 1));
        Try("too many dimensions", () => Array.CreateInstance(typeof(int), new int[33]));
        Try("bound overflows", () => Array.CreateInstance(typeof(int), [2], [int.MaxValue]));
        Try("too many elements", () => Array.CreateInstance(typeof(byte), 100000, 100000));

        int[] numbers = [1, 2, 3];
        Try("vectors overlap", () => { Array.Copy(numbers, 0, numbers, 1, 2); return Show(numbers); });
        Try("null vector", () => { Array.Copy(numbers, (int[])null!, 0); return 0; });
        Try("negative index", () => { Array.Copy(numbers, -1, numbers, 0, 1); return 0; });
        Try("past the end", () => { Array.Copy(numbers, 0, numbers, int.MaxValue, int.MaxValue); return 0; });
        Try("vectors of references", () => { Animal[] to = new Cat[2]; Array.Copy(new[] { new Cat(), new Animal() }, to, 2); return 0; });

        Func<Array>[] makers =
        [
            () => new byte[] { 1, 200 }, () => new short[] { -1, 1 }, () => new[] { Shade.Dark, Shade.Light }, () => new[] { 3, 4 },
            () => new uint[] { 5, 6 }, () => new[] { 0.5, 1.5 }, () => new int?[] { 7, null }, () => new object?[] { 8, null },
            () => new object[] { 9, 10 }, () => new IComparable[] { "a", 11 }, () => new[] { new Tagged("x", 1), default },
            () => new[] { new Cat(), new Animal() }, () => new Cat[2], () => new int[1, 2],
        ];
        foreach (Func<Array> source in makers)
        {
            foreach (Func<Array> destination in makers)
            {
                string label = source().GetType().Name + " to " + destination().GetType().Name;
                Try("copy " + label, () => { Array to = destination(); Array.Copy(source(), to, 2); return Show(to); });
                Try("set " + label, () => { Array to = destination(); to.SetValue(source().GetValue(0), 1); return Show(to); });
            }
            Try("clear", () => { Array array = source(); Array.Clear(array, 0, 1); return Show(array); });
        }
    }
}
