// Inline IL leaves nothing behind: no marker, and no variable for a value that waits on the stack.
using System.Runtime.CompilerServices;

class Program
{
    static int SizeOf<T>() => il<int>(@sizeof, T);

    // ir-has: return(24)
    // ir-lacks: call
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Sizes() => SizeOf<Guid>() + SizeOf<string>();

    // ir-lacks: call
    // ir-lacks: store
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Magnitude(int n)
    {
        il(ldarg, n);
        if (n < 0) il(neg);
        return il<int>(nop);
    }

    static void Main() => Console.WriteLine($"{Sizes()} {Magnitude(-Sizes())}");
}
