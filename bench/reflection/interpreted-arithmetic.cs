// Arithmetic loops in a generic method whose type argument is chosen by name, so that kiln has to interpret them.
static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        Type argument = Type.GetType(seed < 0 ? "System.Byte" : "System.Half")!;
        var kernel = typeof(Program).GetMethod(nameof(Kernel))!.MakeGenericMethod(argument).CreateDelegate<Func<int, long>>();
        return () => kernel(seed);
    }

    public static long Kernel<T>(int seed)
    {
        long total = 0;
        uint state = (uint)seed | 1;
        for (int i = 0; i < 200_000; i++)
        {
            state ^= state << 13;
            state ^= state >> 17;
            state ^= state << 5;
            total += state % 1000 * (long)i;
        }
        double x = seed, area = 0;
        for (int i = 1; i <= 100_000; i++)
        {
            x = x * 0.999 + 0.25;
            area += x / i;
        }
        for (long start = 1; start < 2000; start++)
        {
            for (long n = start; n != 1; total++) n = (n & 1) == 0 ? n >> 1 : 3 * n + 1;
        }
        return total + (long)area;
    }
}
