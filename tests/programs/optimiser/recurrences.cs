// Variables that each turn multiplies and adds to, worked out four turns at a time.
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Program
{
    // ir-has: 923521
    [MethodImpl(NoInlining)]
    static int OfText(string text) { int hash = 17; foreach (char c in text) hash = hash * 31 + c; return hash; }

    // ir-has: 1185921
    [MethodImpl(NoInlining)]
    static ulong Shifted(ReadOnlySpan<byte> bytes) { ulong hash = 5381; foreach (byte b in bytes) hash = (hash << 5) + hash + b; return hash; }

    // ir-has: 10000
    // ir-has: 2401
    [MethodImpl(NoInlining)]
    static long Both(byte[] bytes, int from, int to)
    {
        int tens = 0;
        long sevens = 1;
        for (int i = from; i < to; i++) (tens, sevens) = (10 * (tens + bytes[i]), i - sevens * 7);
        return tens ^ sevens;
    }

    // ir-lacks: 923521
    [MethodImpl(NoInlining)]
    static int Observed(string text) { int hash = 1, total = 0; foreach (char c in text) total += hash = hash * 31 + c; return total; }

    // ir-lacks: 923521
    [MethodImpl(NoInlining)]
    static int Mixed(string text) { int hash = 1; foreach (char c in text) hash = hash * 31 ^ c; return hash; }

    // ir-lacks: 923521
    [MethodImpl(NoInlining)]
    static int Checked(string text) { int hash = 1; foreach (char c in text) hash = checked(hash * 31 + c); return hash; }

    static void Show(Func<object> compute)
    {
        try { Console.Write($"{compute()} "); }
        catch (SystemException error) { Console.Write($"{error.GetType().Name} "); }
    }

    static void Main()
    {
        foreach (int length in Enumerable.Range(0, 11).Append(16_385).Append(40_002))
        {
            byte[] bytes = [.. Enumerable.Range(0, length).Select(i => (byte)(i * i + 200))];
            string text = new([.. bytes.Select(b => (char)(b * 250))]);
            Show(() => OfText(text));
            Show(() => Shifted(bytes));
            Show(() => Observed(text));
            Show(() => Mixed(text));
            Show(() => Checked(text));
            foreach (var (from, to) in new[] { (0, length), (3, length), (0, length + 2), (-1, 9), (int.MaxValue, int.MinValue) })
                Show(() => Both(bytes, from, to));
            Console.WriteLine();
        }
    }
}
