// The methods whose listings and diagrams the tests look at, some of them by line number.
static class Program
{
    static int Total(int[] prices, int limit)
    {
        int total = 0;
        for (int i = 0; i < prices.Length && total < limit; i++)
            total += prices[i] > 0 ? prices[i] : 1;
        return total;
    }

    static IEnumerable<int> Countdown(int left)
    {
        Func<bool> isDone = () => left == 0;
        Func<int> next = () => left--;
        while (!isDone())
            yield return next();
        yield return -1;
    }

    static async Task<int> Twice(Task<int> first)
    {
        int value = await first;
        await Task.Yield();
        return value * 2;
    }

    static async IAsyncEnumerable<int> Stream()
    {
        await Task.Yield();
        yield return 1;
    }

    static void Guarded(Action action)
    {
        try { action(); }
        catch (IOException error) when (error.HResult == 5) { Console.WriteLine("a \"quoted\"\nline"); }
        finally { action(); }
    }

    static int Tangled(bool skip, int n)
    {
        if (skip) goto second;
    first:
        n = Math.Abs(n) - 3; n /= 2; n--;
    second:
        n = Math.Abs(n) - 1; n /= 2; n--;
        if (n > 0) goto first;
        return n;
    }

    static Func<int> Unrelated() => () => 1;

    static void Main() => Console.WriteLine(Countdown(2).Select(x => x + 1).Sum());
}
