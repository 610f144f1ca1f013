// Generic virtual methods: each instantiation has its own code, so the call in Answer folds to a constant.

using System.Numerics;
using System.Runtime.CompilerServices;

abstract class Operation
{
    public abstract T Apply<T>(T left, T right) where T : INumber<T>;
}

class Add : Operation
{
    public override T Apply<T>(T left, T right) => left + right;
}

class Multiply : Operation
{
    public override T Apply<T>(T left, T right) => left * right;
}

class Program
{
    static void Main()
    {
        Console.WriteLine(Answer());
        Console.WriteLine(Fold(new Add(), [1, 2, 3, 4]));
        Console.WriteLine(Fold(new Multiply(), [1L, 2L, 3L, 4L]));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Answer()
    {
        Operation operation = new Multiply();
        return operation.Apply(6, 7);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Fold<T>(Operation operation, T[] items) where T : INumber<T>
    {
        T result = items[0];
        for (int index = 1; index < items.Length; index++)
            result = operation.Apply(result, items[index]);
        return result;
    }
}
