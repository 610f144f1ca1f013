// One method for each thing that `kiln explain` says.

using System.Runtime.CompilerServices;

namespace Shop;

interface IShape { int Area(); }
class Square : IShape { public int Side = 2; public int Area() => Side * Side; }
class Point { public int X, Y; }

abstract class Animal { public abstract int Legs(); }
class Bird : Animal { [MethodImpl(MethodImplOptions.NoInlining)] public override int Legs() => 2; }
class Cat : Animal { [MethodImpl(MethodImplOptions.NoInlining)] public override int Legs() => 4; }

static class Costs
{
    static object? s_kept;

    static int Main(string[] args)
    {
        int count = args.Length;
        int[] numbers = new int[count + 3];
        return Direct(new Square()) + Local(count) + Sum(numbers) + At(numbers, count) + Prefix(numbers, numbers, count)
            + Keep(count) + Boxes(count) + Legs(count > 0 ? new Bird() : new Cat()) + Twice(count) + (int)Twice(2L * count)
            + s_kept!.GetHashCode();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Direct(IShape shape) => shape.Area();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Local(int x)
    {
        var point = new Point { X = x, Y = 1 };
        return Length(point);
    }

    static int Length(Point point) => point.X + point.Y;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Sum(int[] numbers)
    {
        int total = 0;
        for (int index = 0; index < numbers.Length; index++)
            total += numbers[index];
        return total;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int At(int[] numbers, int index) => numbers[index];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Prefix(int[] left, int[] right, int count)
    {
        int total = 0;
        for (int index = 0; index < count; index++)
            total += left[index] * right[index];
        return total;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Keep(int x)
    {
        Store(new Point { X = x });
        return x;
    }

    static void Store(object kept) => s_kept = kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Boxes(int x)
    {
        s_kept = x;
        return x;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Legs(Animal animal) => animal.Legs();

    static int Twice(int x) => 2 * x;

    static long Twice(long x) => 2 * x;

    static int Unused() => 1;
}
