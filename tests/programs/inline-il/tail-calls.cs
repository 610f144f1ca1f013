// Inline IL: tail calls and jumps of every kind, each far deeper than the stack.
using System.Runtime.CompilerServices;

unsafe class Program
{
    const int Depth = 300_000;

    struct Wide { public string Text; public long A, B, C, D, E; }

    static bool Even(int n) { if (n == 0) return true; il(ldarg, n); il(ldc.i4_1); il(sub); il(tail); return il<bool>(call, Odd); }
    static bool Odd(int n) { if (n == 0) return false; il(ldarg, n); il(ldc.i4_1); il(sub); il(tail); il(call, Even); il(ret); }

    static Wide Narrow(int n, string text)
    {
        var wide = new Wide { Text = n % 100_000 == 0 ? text + n / 100_000 : text, E = n };
        if (n == 0) return wide;
        double half = 0.5;
        il(ldloc, wide); il(ldloc, half); il(ldloc, wide); il(tail);
        return il<Wide>(call, Widened);
    }

    static Wide Widened(Wide first, double half, Wide second)
    {
        if (first.E % 50_000 == 0) GC.Collect();
        int n = (int)(second.E - 2 * half);
        il(ldloc, n); il(ldarg, first); il(ldfld, Wide.Text); il(tail);
        return il<Wide>(call, Narrow);
    }

    interface IStep { void Run(IStep other, int n, ref long sum); }

    class ClassStep : IStep
    {
        public void Run(IStep other, int n, ref long sum)
        {
            if (n == 0) return;
            sum += n--;
            il(ldarg, other); il(ldarg, this); il(ldarg, n); il(ldarg, sum); il(tail); il(callvirt, IStep.Run);
        }
    }

    struct StructStep : IStep
    {
        public static IStep Boxed = new StructStep();
        public void Run(IStep other, int n, ref long sum) { il(ldarg, other); il(ldsfld, Boxed); il(ldarg, n); il(ldarg, sum); il(tail); il(callvirt, IStep.Run); }
    }

    interface ICount { static abstract int Down(int n); }
    struct Counting : ICount { public static int Down(int n) { if (n-- == 0) return 7; il(ldarg, n); il(tail); return il<int>(call, Generic<Counting>); } }
    static int Generic<T>(int n) where T : ICount { il(ldarg, n); il(constrained, T); il(tail); return il<int>(call, T.Down); }

    static Func<int, string> continuation = Continue;
    static string Continue(int n) { if (n-- == 0) return "done"; il(ldsfld, continuation); il(ldarg, n); il(tail); return il<string>(callvirt, continuation.Invoke); }

    static double Indirect(int n, double sum)
    {
        if (n-- == 0) return sum;
        sum += 0.5;
        il(ldarg, n); il(ldarg, sum); il(ldftn, Indirect); il(tail);
        return il<double>(calli, delegate*<int, double, double>);
    }

    static long Ping(int n, long sum) { if (n == 0) return sum; sum += n; il(jmp, Pong); }
    static long Pong(int n, long sum) { n--; il(jmp, Ping); }
    static int Again(int n) { if (--n == 0) return -1; il(jmp, Again); }

    // A chain that starts inside a link of another must not take over that one's pending call.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Nested(int n) => n == 0 ? "" : Even(n) + Outer(n - 1);
    static Func<int, string> nested = Nested;
    static string Outer(int n) { il(ldsfld, nested); il(ldarg, n); il(tail); return il<string>(callvirt, nested.Invoke); }

    static int Failing(int n) { if (n-- == 0) throw new FormatException("thrown"); il(ldarg, n); il(tail); return il<int>(call, Passing); }
    static int Passing(int n) { il(jmp, Failing); }

    static void Run()
    {
        Console.WriteLine($"mutual: {Even(Depth)} {Even(Depth + 1)}");
        Console.WriteLine("other signatures: " + Narrow(Depth, "text").Text);
        long sum = 0;
        new ClassStep().Run(StructStep.Boxed, Depth, ref sum);
        Console.WriteLine("interface: " + sum);
        Console.WriteLine("constrained: " + Generic<Counting>(Depth));
        Console.WriteLine("delegate: " + Continue(Depth));
        Console.WriteLine("calli: " + Indirect(Depth, 0));
        Console.WriteLine($"jmp: {Ping(Depth, 0)} {Again(Depth)}");
        Console.WriteLine("nested: " + Outer(3));
        try { Failing(Depth); }
        catch (FormatException error) { Console.WriteLine($"exception: {error.Message} {Even(4)}"); }
    }

    static void Main()
    {
        var thread = new Thread(Run, maxStackSize: 1 << 20);
        thread.Start();
        thread.Join();
    }
}
