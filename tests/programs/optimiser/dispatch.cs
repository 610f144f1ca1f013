// An interpreter whose cases each choose the next, and loops that must let a collection happen while they run.
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Program
{
    static volatile bool finished;
    static int spinning;

    // ir-has: "opaque"
    [MethodImpl(NoInlining)]
    static string Interpret(string code, long x)
    {
        int at = 0, faults = 0;
        string trace = "";
        while (at < code.Length)
            try
            {
                switch (code[at++])
                {
                    case 'a': x += 3; break;
                    case 'b': x *= 5; break;
                    case 'c': x = 1000 / x; break;
                    case 'd': trace += $"{x},"; break;
                    case 'e': if (x % 2 == 0) at++; break;
                    case 'f': for (int i = 0; i < 3; i++) x ^= x >> i + 1; break;
                    case 'g': if (--x > 0) at = 0; break;
                    case 'h': return $"{trace} halted at {at}";
                    case 'i': x = code[at++] - '0'; break;
                    case 'j': GC.Collect(); break;
                    case 'k': continue;
                }
            }
            catch (SystemException) { faults++; }
        return $"{trace} {x} {faults}";
    }

    // ir-lacks: "opaque"
    [MethodImpl(NoInlining)]
    static int FewCases(string code)
    {
        int x = 0;
        foreach (char c in code)
            switch (c) { case 'a': x++; break; case 'b': x *= 2; break; case 'c': x -= 3; break; }
        return x;
    }

    // Only the case that jumps back polls.
    // ir-has: "poll"
    [MethodImpl(NoInlining)]
    static void Spin(byte[] code)
    {
        Interlocked.Increment(ref spinning);
        for (int at = 0, x = 0; ;)
            switch (code[at++])
            {
                case 0: x++; break;
                case 1: x *= 3; break;
                case 2: x ^= at; break;
                case 3: x >>= 1; break;
                case 4: code[0] = (byte)(x & 3); break;
                case 5: if (finished) return; break;
                case 6: at = 0; break;
            }
    }

    [MethodImpl(NoInlining)]
    static void Count(long limit)
    {
        Interlocked.Increment(ref spinning);
        for (long i = 0; i < limit; i++)
            if (finished) return;
    }

    static void Main()
    {
        foreach (string code in new[] { "", "aaadbbdccd", "i0cdi", "eadeadffdjdkkh", "dkg", "zazd" })
            Console.WriteLine($"{Interpret(code, 4)} / {Interpret(code, 7)} / {FewCases(code)}");

        Thread[] threads = [new(() => Spin([0, 1, 1, 2, 3, 4, 5, 6])), new(() => Count(long.MaxValue))];
        foreach (Thread thread in threads) thread.Start();
        while (Volatile.Read(ref spinning) < threads.Length) Thread.Yield();
        for (int i = 0; i < 3; i++) GC.Collect();
        finished = true;
        foreach (Thread thread in threads) thread.Join();
        Console.WriteLine("collected");
    }
}
