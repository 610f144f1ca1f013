// Null checks that every caller or callee makes needless, beside those that one of them needs.
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

sealed class Node { public int Value = 3; public Node? Next; }
abstract class Reader { public abstract int Read(Node node); public abstract Node? Find(); }
sealed class Eager : Reader { public override int Read(Node node) => node.Value; public override Node Find() => new(); }
sealed class Idle : Reader { public override int Read(Node node) => node.Value + 1; public override Node? Find() => null; }

static class Program
{
    [MethodImpl(NoInlining)] static Node Make(int depth) => depth == 0 ? new Node() : Make(depth - 1);
    [MethodImpl(NoInlining)] static Node? Last(Node node, int steps) => steps == 0 ? node : Last(node.Next ?? node, steps - 1)?.Next;

    // ir-lacks: check
    [MethodImpl(NoInlining)]
    static int Given(Node node, ref int total) => total += node.Value + (node.Next is { } next ? Given(next, ref total) : 0);

    // ir-lacks: check
    [MethodImpl(NoInlining)]
    static int Made(int depth) => Make(depth).Value;

    // ir-has: check ThrowNullReference
    [MethodImpl(NoInlining)]
    static int SometimesNull(Node node) => node.Value;

    // ir-has: check ThrowNullReference
    [MethodImpl(NoInlining)]
    static int Pointed(Node node) => node.Value + 2;

    // ir-has: check ThrowNullReference
    [MethodImpl(NoInlining)]
    static int Found(Reader reader) => reader.Find()!.Value;

    // ir-has: check ThrowNullReference
    [MethodImpl(NoInlining)]
    static int Walked(Node node, int steps) { for (int i = 0; i < steps; i++) node = node.Next!; return node.Value; }

    [MethodImpl(NoInlining)] static int Dispatched(Reader reader, Node node) => reader.Read(node);
    [MethodImpl(NoInlining)] static int Apply(Func<Node, int> function, Node? node) => function(node!);

    // ir-lacks: array_lower_bound
    // ir-lacks: check
    [MethodImpl(NoInlining)]
    static int Total(int[,] grid)
    {
        int total = 0;
        for (int y = 0; y < grid.GetLength(0); y++)
            for (int x = 0; x < grid.GetLength(1); x++) total = total * 3 + grid[y, x];
        return total;
    }

    static void Show(Func<int> body)
    {
        try { Console.WriteLine(body()); }
        catch (NullReferenceException) { Console.WriteLine("null"); }
    }

    static void Main()
    {
        int total = 0;
        Console.WriteLine($"{Given(new Node { Next = new Node() }, ref total)} {Made(2)} {Pointed(new Node())}");
        Console.WriteLine(Total(new[,] { { 1, 2, 3 }, { 4, 5, 6 } }));
        for (int steps = 0; steps < 2; steps++)
        {
            Show(() => SometimesNull(Last(new Node(), steps)!));
            Show(() => Apply(Pointed, Last(new Node(), steps)));
            Show(() => Walked(new Node(), steps));
            foreach (Reader reader in new Reader[] { new Eager(), new Idle() })
            {
                Show(() => Found(reader));
                Show(() => Dispatched(reader, Last(new Node(), steps)!));
            }
        }
    }
}
