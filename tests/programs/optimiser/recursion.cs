// Small recursive functions are inlined into themselves once, and still give the same results and exceptions.
using System.Runtime.CompilerServices;

sealed record Tree(Tree? Left, int Value, Tree? Right);

static class Program
{
    // ir-has: "poll"
    static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);

    // ir-lacks: call
    static int Settles(int n) => n == 0 ? 42 : Settles(0);

    // ir-has: call "Program.Kept
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Kept(int n) => n == 0 ? 42 : Kept(0);

    static int Weigh(Tree? tree) => tree is null ? 0 : Weigh(tree.Left) + 100 / tree.Value - Weigh(tree.Right);

    static Tree? Build(int depth, int value) => depth == 0 ? null : new(Build(depth - 1, value + 1), value, Build(depth - 1, value * 2));

    static void Main()
    {
        for (int n = 0; n < 8; n++) Console.WriteLine($"{Fibonacci(n * 3)} {Settles(n)} {Kept(n)} {Weigh(Build(n, 1))}");
        try { Console.WriteLine(Weigh(Build(5, -3))); }
        catch (DivideByZeroException error) { Console.WriteLine(error.Message); }
    }
}
