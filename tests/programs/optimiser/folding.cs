// Folding per instantiation, promotion of structs, and checks that earlier tests imply.
using System.Runtime.CompilerServices;

interface IShape { int Sides(); }
sealed class Square : IShape { public int Sides() => 4; }
interface IUnused { }
struct Pair { public int A, B; public readonly int Sum() => A + B; }
sealed class Cell { public int Value; }

static class Program
{
    // ir-lacks: typeof
    // ir-lacks: branch
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Code<T>() => typeof(T) == typeof(int) ? 1 : typeof(T).IsValueType ? 2 : 3;

    // ir-lacks: box
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int AsInteger<T>(T value) => value is int number ? number : value is IComparable<long> other ? other.CompareTo(1) : -1;

    // ir-has: box
    [MethodImpl(MethodImplOptions.NoInlining)]
    static object Escapes(int value) => value;

    // ir-lacks: slot
    // ir-lacks: store
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int InRegisters(int x)
    {
        Pair pair = default;
        for (int i = 0; i < x; i++) (pair.A, pair.B) = (pair.B + i, pair.A);
        return pair.Sum();
    }

    // ir-has: slot
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int InMemory(int x)
    {
        Pair pair = new() { A = x };
        Bump(ref pair);
        return pair.Sum();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Bump(ref Pair pair) => pair.B++;

    // ir-lacks: check
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Tested(Cell? cell, int[]? items, int index) =>
        cell != null && items != null && (uint)index < (uint)items.Length ? cell.Value + items[index] : 0;

    // ir-has: check ThrowIndexOutOfRange
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Untested(int[] items, int index) => index < items.Length ? items[index] : 0;

    // ir-lacks: call_virtual
    // ir-lacks: is_instance
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int OneImplementer(IShape shape) => shape is IUnused ? 0 : shape.Sides();

    static void Main(string[] args)
    {
        Console.WriteLine($"{Code<int>()} {Code<long>()} {Code<string>()}");
        Console.WriteLine($"{AsInteger(7)} {AsInteger(7L)} {AsInteger(7.0)} {Escapes(3)}");
        Console.WriteLine($"{InRegisters(10)} {InMemory(4)}");
        Console.WriteLine($"{Tested(new Cell { Value = 2 }, [5], 0)} {Tested(null, null, -1)} {Untested([5], args.Length)}");
        Console.WriteLine(OneImplementer(new Square()));
    }
}
