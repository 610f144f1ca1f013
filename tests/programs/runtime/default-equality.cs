// The equality and ordering that the runtime supplies: structs, delegates, default comparers and interned strings.
enum Level : sbyte { Low = -1, High = 1 }
struct Bits { public int A; public short B; public byte C, D; }
struct Mixed { public string? Text; public double Number; public Bits Nested; }
class Plain { public int Get() => 1; }
class Ranked(int rank) : IComparable { public int Rank => rank; public int CompareTo(object? other) => rank - ((Ranked)other!).Rank; }

static class Program
{
    static int One() => 1;
    static int Two() => 2;

    static void Comparers<T>(T first, T second)
    {
        EqualityComparer<T> equality = EqualityComparer<T>.Default;
        Console.WriteLine($"{equality.GetType()} {Comparer<T>.Default.GetType()} {ReferenceEquals(equality, EqualityComparer<T>.Default)}");
        T[] items = [second, first];
        Array.Sort(items);
        Console.WriteLine($"  {equality.Equals(first, first)} {equality.Equals(first, second)} {Math.Sign(Comparer<T>.Default.Compare(first, second))} {equality.Equals(items[0], first)}");
    }

    static void Pair(string label, object first, object second) =>
        Console.WriteLine($"{label}: {first.Equals(second)} {!first.Equals(second) || first.GetHashCode() == second.GetHashCode()}");

    static void Main()
    {
        Comparers(1, 2);
        Comparers<byte>(1, 2);
        Comparers(double.NaN, 0);
        Comparers(Level.Low, Level.High);
        Comparers<Level?>(null, Level.Low);
        Comparers<int?>(1, 2);
        Comparers<object>(1, 2);
        Comparers(new Ranked(1), new Ranked(2));
        Console.WriteLine(EqualityComparer<string>.Default.GetType());

        Pair("same bits", new Bits { A = 1, C = 2 }, new Bits { A = 1, C = 2 });
        Pair("last byte", new Bits { D = 1 }, new Bits { D = 2 });
        Pair("other type", new Bits(), 0L);
        Pair("equal fields", new Mixed { Text = "aa", Number = 0.0 }, new Mixed { Text = new string('a', 2), Number = -0.0 });
        Pair("null field", new Mixed { Number = double.NaN }, new Mixed { Number = double.NaN });
        Pair("nested field", new Mixed { Nested = { B = 1 } }, new Mixed());

        var target = new Plain();
        Func<int> one = One, two = Two, bound = target.Get;
        Pair("static method", one, new Func<int>(One));
        Pair("same target", bound, new Func<int>(target.Get));
        Pair("other target", bound, new Func<int>(new Plain().Get));
        Pair("lists", one + two + bound, one + (two + bound));
        Pair("list and item", one + one, one);
        Console.WriteLine($"{one.Target is null} {(one + bound).Target == target} {(bound + one).Target is null} {(one + two).HasSingleTarget}");

        string made = new('z', 5), again = new('z', 5);
        Console.WriteLine($"{string.IsInterned(made) is null} {ReferenceEquals(string.Intern(made), made)} {ReferenceEquals(string.Intern(again), made)}");
    }
}
