// Checks that ranges prove, beside those that only look provable.
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

sealed class Table(int[] cells)
{
    // ir-lacks: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    public int Fill() { for (int i = 0; i < cells.Length; i++) cells[i] = i; return cells.Length; }
}

static class Program
{
    // ir-lacks: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int Up(int[] a) { int sum = 0; for (int i = 1; i < a.Length - 1; i++) sum += a[i - 1] * a[i] - a[i + 1]; return sum; }

    // ir-lacks: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int Down(int[] a) { int sum = 0; for (int i = a.Length - 1; i >= 0; i--) sum = sum * 3 + a[i]; return sum; }

    // ir-lacks: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int Pairs(int[] a)
    {
        int sum = 0;
        for (int i = 0; i < a.Length; i++)
            for (int j = i + 1; j < a.Length; j++) sum += a[i] ^ a[j];
        return sum;
    }

    // ir-lacks: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int Inwards(int[] a) { int sum = 0; for (int i = 0, j = a.Length - 1; i < j; i++, j--) sum += a[i] * a[j]; return sum; }

    // ir-lacks: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int Mirrored(ReadOnlySpan<int> a) { int sum = 0; for (int i = 0; i < a.Length; i++) sum += i * a[i]; return sum; }

    // ir-lacks: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int Hashed(int[] a, int hash) => a[(uint)hash % (uint)a.Length] + a[(hash & int.MaxValue) % a.Length];

    // ir-lacks: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int Masked(int[] a, int x) => a.Length >= 4 ? a[x & 3] + a[x >>> 30] : 0;

    // ir-lacks: ThrowOverflow
    // ir-lacks: ThrowDivideByZero
    [MethodImpl(NoInlining)]
    static int Arithmetic(int n) { int sum = 0; for (int i = 1; i < n && i < 9; i = checked(i + 1)) sum += n / i; return sum; }

    // ir-has: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int Signed(int[] a, int hash) => a[hash % a.Length];

    // ir-has: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int OnePast(int[] a) { int sum = 0; for (int i = 0; i <= a.Length; i++) sum += a[i]; return sum; }

    // ir-has: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int Leaping(int[] a) { int sum = 0; for (int i = 1; i < a.Length; i += int.MaxValue) sum += a[i]; return sum; }

    // ir-has: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int WrapsUp(int[] a, int i) => i >= 0 && i + 2 < a.Length ? a[i] : 0;

    // ir-has: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int WrapsDown(int[] a, int i) => i < a.Length && i - 2 >= 0 ? a[i - 2] : 0;

    // ir-has: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int NegativeBound(int[] a, int i, int n) => n <= a.Length && (uint)i < (uint)n ? a[i] : 0;

    // ir-has: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int Truncated(int[] a, long i) => i < a.Length && (int)i >= 0 ? a[(int)i] : 0;

    // ir-has: ThrowIndexOutOfRange
    [MethodImpl(NoInlining)]
    static int Shrinking(int[] a) { int sum = 0; for (int i = a.Length - 1; i >= 0; i--) { sum += a[i]; a = new int[i / 2]; } return sum; }

    // ir-has: ThrowOverflow
    [MethodImpl(NoInlining)]
    static int Inclusive(int from, int to) { int count = 0; for (int i = from; i <= to; i = checked(i + 1)) count++; return count; }

    static void Show(Func<int> body)
    {
        try { Console.Write($"{body()} "); }
        catch (Exception error) { Console.Write($"{error.GetType().Name} "); }
    }

    static void Main()
    {
        foreach (int[] a in new int[][] { [], [3], [3, 1, 4, 1, 5] })
        {
            foreach (Func<int[], int> walk in new[] { Up, Down, Pairs, Inwards, OnePast, Leaping, Shrinking }) Show(() => walk(a));
            Show(() => Mirrored(a) + new Table([.. a]).Fill());
            Console.WriteLine();
            foreach (int x in new[] { int.MinValue, -7, 0, 2, 9, int.MaxValue })
            {
                foreach (Func<int[], int, int> pick in new[] { Hashed, Masked, Signed, WrapsUp, WrapsDown }) Show(() => pick(a, x));
                Show(() => Arithmetic(x));
                Show(() => NegativeBound(a, 9, x));
                Show(() => Truncated(a, long.MinValue + x));
                Show(() => Inclusive(int.MaxValue - 3, x));
                Console.WriteLine();
            }
        }
    }
}
