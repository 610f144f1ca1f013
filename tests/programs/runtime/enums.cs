// The Enum API, by type argument and by Type object, over every size and sign of underlying type.
enum Tiny : sbyte { Low = -128, Minus = -1, Zero, High = 127 }
enum Short : ushort { A, B, C }
enum Sparse { Big = 1000, Negative = -5, Small = 1 }
enum Wide : ulong { One = 1, Top = ulong.MaxValue }
enum Long : long { Low = long.MinValue, Größe = 2 }
enum Empty { }
[Flags] enum Access { None = 0, Read = 1, Write = 2, Both = 3, Run = 8, Sign = int.MinValue }
enum Aliased { A = 9, B = 3, C = 9, D = 1, E = 3, F = 7, G = 1, H = 9, I = 5, J = 7, K = 3, L = 5, M = 1, N = 9, O = 7, P = 5, Q = 3, R = 1 }
enum NeverBoxed { Only = 4 }

static class Program
{
    static void Try(string label, Func<object?> action)
    {
        try { Console.WriteLine($"{label}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name} {e.Message}"); }
    }

    static string Join(System.Collections.IEnumerable items) => string.Join(",", items.Cast<object>());

    static void ByArgument<T>(params T[] samples) where T : struct, Enum
    {
        Console.WriteLine($"{typeof(T)}: {Join(Enum.GetNames<T>())} = {Join(Enum.GetValues<T>())} = {Join(Enum.GetValuesAsUnderlyingType<T>())}");
        foreach (T value in samples)
        {
            Enum boxed = value;
            Console.WriteLine($"  {value} {value:D} {value:X} {value:F} {Enum.GetName(value)} {Enum.IsDefined(value)} {Enum.Parse<T>(value.ToString()).Equals(value)}");
            Console.WriteLine($"  {boxed} {boxed:d} {boxed:x} {boxed:f} {boxed.ToString("G")} {boxed.GetHashCode()} {boxed.CompareTo(default(T))} {boxed.GetTypeCode()}");
        }
        ByType(typeof(T));
    }

    static void ByType(Type type)
    {
        Console.WriteLine($"  {Enum.GetUnderlyingType(type)} {Join(Enum.GetNames(type))} {Enum.GetValues(type).GetType()} {Join(Enum.GetValues(type))}");
        Console.WriteLine($"  {Enum.ToObject(type, 1)} {Enum.ToObject(type, -1L)} {Enum.GetName(type, 1)} {Enum.IsDefined(type, "Low")} {Enum.TryParse(type, "low", true, out object? low)} {low}");
    }

    static void Main()
    {
        ByArgument(Tiny.Low, Tiny.Minus, (Tiny)(-7), (Tiny)7);
        ByArgument(Short.C, (Short)65535);
        ByArgument(Sparse.Negative, Sparse.Big, (Sparse)1001, (Sparse)(-6));
        ByArgument(Wide.Top, (Wide)(ulong.MaxValue - 1));
        ByArgument(Long.Low, Long.Größe, (Long)(-1));
        ByArgument((Empty)0);
        ByArgument(Access.None, Access.Both, Access.Read | Access.Run | Access.Sign, (Access)4, (Access)(-1));
        ByArgument(Aliased.A, Aliased.B, Aliased.R);
        ByType(typeof(NeverBoxed));
        ByType(new List<object> { DayOfWeek.Monday }[0].GetType());

        Try("bad format", () => Short.A.ToString("Q"));
        Try("long format", () => Short.A.ToString("DD"));
        Try("too short", () => ((ISpanFormattable)Sparse.Negative).TryFormat(new char[3], out int written, "", null) + " " + written);
        Try("unknown name", () => Enum.Parse<Short>("D"));
        Try("overflow", () => Enum.Parse(typeof(Tiny), "128"));
        Try("list of flags", () => Enum.Parse(typeof(Access), " Read , Run"));
        Try("not an enum", () => Enum.GetNames(typeof(int)));
        Try("wrong underlying type", () => Enum.IsDefined(typeof(Short), 1));
        Try("other enum", () => Short.A.CompareTo(Tiny.Zero));
        Try("format a number", () => Enum.Format(typeof(Access), 9, "G"));
        Try("convert", () => Convert.ToInt64(Tiny.Low));
    }
}
