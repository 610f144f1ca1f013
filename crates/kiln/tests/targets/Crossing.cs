// Passes structs by value to crossing.cpp, which passes them back. Prints a dot for each check that holds.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class Program
{
    static void Main()
    {
        Try<Floats>((x, y, z, check) => cross_Floats(x, 1.5, 2, y, 3, 4, z, 5.5f, -6, check.Invoke));
        Try<Doubles>((x, y, z, check) => cross_Doubles(x, 1.5, 2, y, 3, 4, z, 5.5f, -6, check.Invoke));
        Try<FiveFloats>((x, y, z, check) => cross_FiveFloats(x, 1.5, 2, y, 3, 4, z, 5.5f, -6, check.Invoke));
        Try<Placed>((x, y, z, check) => cross_Placed(x, 1.5, 2, y, 3, 4, z, 5.5f, -6, check.Invoke));
        Try<Mixed>((x, y, z, check) => cross_Mixed(x, 1.5, 2, y, 3, 4, z, 5.5f, -6, check.Invoke));
        Try<Flagged>((x, y, z, check) => cross_Flagged(x, 1.5, 2, y, 3, 4, z, 5.5f, -6, check.Invoke));
        Try<Large>((x, y, z, check) => cross_Large(x, 1.5, 2, y, 3, 4, z, 5.5f, -6, check.Invoke));
        Try<Odd>((x, y, z, check) => cross_Odd(x, 1.5, 2, y, 3, 4, z, 5.5f, -6, check.Invoke));
        Console.WriteLine();
    }

    static void Try<T>(Func<T, T, T, Func<T, T, T, float, sbyte, T>, T> cross) where T : IShape<T>
    {
        T result = cross(T.From(10), T.From(20), T.From(30), (third, second, first, e, f) =>
        {
            Check<T>(Is(first, 10) && Is(second, 20) && Is(third, 30) && e == 5.5f && f == -6);
            return T.From(40);
        });
        Check<T>(Is(result, 40));
    }

    static bool Is<T>(T value, int seed) where T : IShape<T> => value.Digest == T.From(seed).Digest;

    static void Check<T>(bool holds) => Console.Write(holds ? "." : typeof(T).Name);

    delegate Floats FloatsBack(Floats x, Floats y, Floats z, float e, sbyte f);
    [DllImport("crossing")] static extern Floats cross_Floats(Floats x, double a, long b, Floats y, long c, long d, Floats z, float e, sbyte f, FloatsBack back);

    delegate Doubles DoublesBack(Doubles x, Doubles y, Doubles z, float e, sbyte f);
    [DllImport("crossing")] static extern Doubles cross_Doubles(Doubles x, double a, long b, Doubles y, long c, long d, Doubles z, float e, sbyte f, DoublesBack back);

    delegate FiveFloats FiveFloatsBack(FiveFloats x, FiveFloats y, FiveFloats z, float e, sbyte f);
    [DllImport("crossing")] static extern FiveFloats cross_FiveFloats(FiveFloats x, double a, long b, FiveFloats y, long c, long d, FiveFloats z, float e, sbyte f, FiveFloatsBack back);

    delegate Placed PlacedBack(Placed x, Placed y, Placed z, float e, sbyte f);
    [DllImport("crossing")] static extern Placed cross_Placed(Placed x, double a, long b, Placed y, long c, long d, Placed z, float e, sbyte f, PlacedBack back);

    delegate Mixed MixedBack(Mixed x, Mixed y, Mixed z, float e, sbyte f);
    [DllImport("crossing")] static extern Mixed cross_Mixed(Mixed x, double a, long b, Mixed y, long c, long d, Mixed z, float e, sbyte f, MixedBack back);

    delegate Flagged FlaggedBack(Flagged x, Flagged y, Flagged z, float e, sbyte f);
    [DllImport("crossing")] static extern Flagged cross_Flagged(Flagged x, double a, long b, Flagged y, long c, long d, Flagged z, float e, sbyte f, FlaggedBack back);

    delegate Large LargeBack(Large x, Large y, Large z, float e, sbyte f);
    [DllImport("crossing")] static extern Large cross_Large(Large x, double a, long b, Large y, long c, long d, Large z, float e, sbyte f, LargeBack back);

    delegate Odd OddBack(Odd x, Odd y, Odd z, float e, sbyte f);
    [DllImport("crossing")] static extern Odd cross_Odd(Odd x, double a, long b, Odd y, long c, long d, Odd z, float e, sbyte f, OddBack back);
}

interface IShape<T>
{
    static abstract T From(int seed);
    double Digest { get; }
}

unsafe struct Floats : IShape<Floats>
{
    fixed float x[3];
    public static Floats From(int seed) { Floats it; it.x[0] = seed; it.x[1] = seed + 1; it.x[2] = seed + 2; return it; }
    public double Digest => x[0] + 100 * x[1] + 10000 * x[2];
}

/// <summary>Not blittable, so C gets a copy.</summary>
struct Doubles : IShape<Doubles>
{
    [MarshalAs(UnmanagedType.ByValArray, SizeConst = 4)] double[] x;
    public static Doubles From(int seed) => new() { x = [seed, seed + 1, seed + 2, seed + 3] };
    public double Digest => x[0] + 1e2 * x[1] + 1e4 * x[2] + 1e6 * x[3];
}

[InlineArray(5)]
struct FiveFloats : IShape<FiveFloats>
{
    float x;
    public static FiveFloats From(int seed) { FiveFloats it = default; it[0] = seed; it[4] = seed + 4; return it; }
    public double Digest => this[0] + 100 * this[4];
}

[StructLayout(LayoutKind.Explicit)]
struct Placed : IShape<Placed>
{
    [FieldOffset(0)] float x;
    [FieldOffset(4)] float y;
    public static Placed From(int seed) => new() { x = seed, y = seed + 1 };
    public double Digest => x + 100 * y;
}

record struct Mixed(float X, double Y) : IShape<Mixed>
{
    public static Mixed From(int seed) => new(seed, seed + 1);
    public double Digest => X + 100 * Y;
}

record struct Flagged(bool Flag, float X, int Y) : IShape<Flagged>
{
    public static Flagged From(int seed) => new(true, seed, seed + 1);
    public double Digest => Flag ? X + 100 * Y : 0;
}

record struct Large(long X, long Y, long Z) : IShape<Large>
{
    public static Large From(int seed) => new(seed, seed + 1, seed + 2);
    public double Digest => X + 100 * Y + 10000 * Z;
}

[StructLayout(LayoutKind.Sequential, Pack = 1)]
record struct Odd(byte X, long Y) : IShape<Odd>
{
    public static Odd From(int seed) => new((byte)seed, seed + 1);
    public double Digest => X + 100 * Y;
}
