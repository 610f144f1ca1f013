// Async calls that complete at once make no task, keep their state out of memory and link no handler.
using System.Runtime.CompilerServices;

interface ISource { Task<long> Get(long key); }
sealed class Source : ISource { public Task<long> Get(long key) => key > 0 ? Task.FromResult(key * 1000) : Program.Leaf(key); }

static class Program
{
    static Task? pause;
    static Task? kept;

    // ir-has: AsyncStateMachineBox
    // ir-lacks: slot s1
    // ir-lacks: AsyncMethodBuilderCore
    // ir-lacks: SwitchExecution
    // ir-lacks: Contexts
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static async Task<long> Leaf(long x)
    {
        if (pause is not null) await pause;
        return x + 1000;
    }

    // ir-lacks: = new
    [MethodImpl(MethodImplOptions.NoInlining)]
    static async ValueTask<long> NeverWaits(long x) => await new ValueTask<long>(x) + await Task.FromResult(x);

    // ir-has: call async_start
    // ir-lacks: ToTask
    [MethodImpl(MethodImplOptions.NoInlining)]
    static async Task<long> Awaits(long x) => await Leaf(x) + await Leaf(x + 1).ConfigureAwait(false) + await NeverWaits(x);

    // ir-lacks: ToTask
    [MethodImpl(MethodImplOptions.NoInlining)]
    static async Task AwaitsNothing(int depth)
    {
        if (depth > 0) await AwaitsNothing(depth - 1);
    }

    // ir-lacks: ToTask
    [MethodImpl(MethodImplOptions.NoInlining)]
    static async Task<long> ThroughInterface(ISource source, long x) => await source.Get(x);

    static async Task<long> Small(long x) => await Leaf(x) * 2;

    static async Task<long> Catches(long x)
    {
        try { return await Leaf(x); }
        catch (FormatException) { return 0; }
    }

    // ir-lacks: async_start "Program.Small
    // ir-has: async_start "Program.Catches
    [MethodImpl(MethodImplOptions.NoInlining)]
    static async Task<long> Inlines(long x) => await Small(x) + await Catches(x);

    static Task<long> PassesOn(long x) => Small(x + 1);

    // ir-lacks: ToTask
    static async Task<long> Fibonacci(int n) => n < 2 ? n : await Fibonacci(n - 1) + await Fibonacci(n - 2);

    // ir-lacks: ToTask
    // ir-lacks: call "Program.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static async Task<long> ThroughOthers(long x) => await PassesOn(x) + await Fibonacci(10);

    // ir-lacks: ToTask
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Blocks(long x) => Leaf(x).Result + Awaits(x).GetAwaiter().GetResult();

    // ir-lacks: ToTask
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Polls(long x)
    {
        Task<long> task = Leaf(x);
        while (!task.IsCompleted) Thread.Yield();
        return task.Result;
    }

    // ir-has: ToTask
    // ir-has: not awaited here
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Keeps(long x) => kept = Leaf(x);

    // ir-has: passed on more than once
    [MethodImpl(MethodImplOptions.NoInlining)]
    static Task KeepsAndGives(long x)
    {
        Task task = Leaf(x);
        if (task.IsCompleted) kept = task;
        return task;
    }

    // ir-has: not C# with the builder of Task
    [MethodImpl(MethodImplOptions.NoInlining)]
    static async void Fires() => await Leaf(0);

#pragma warning disable CS1998
    static async IAsyncEnumerable<int> Numbers(int count)
    {
        for (int i = 0; i < count; i++) yield return i;
    }

    // The record is linked in the block of the failed check.
    // ir-has: check ThrowIndexOutOfRange(0)
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int OnlyChecks(int[] numbers, int index)
    {
        try
        {
            try { return numbers[index]; }
            catch (NullReferenceException) { return -1; }
            finally { Console.Write("finally "); }
        }
        catch (IndexOutOfRangeException) { return -2; }
    }

    // ir-lacks: check ThrowIndexOutOfRange(0)
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int AlsoCalls(int[] numbers, int index)
    {
        try
        {
            int sum = numbers[index];
            for (int i = 0; i < sum; i++) sum -= int.Parse(index == 0 ? "x" : "5");
            return sum;
        }
        catch (FormatException) { return -1; }
        catch (IndexOutOfRangeException) { return -2; }
    }

    // ir-has: check ThrowIndexOutOfRange(0)
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int CallsOnce(string[] texts, int index)
    {
        try
        {
            try { return Parse(texts[index]); }
            catch (FormatException) when (Note("inner")) { return -1; }
            catch (Exception e) when (Note("sibling") && e is OverflowException) { return Parse(texts[index + 1]); }
        }
        catch (Exception) { return -3; }
    }

    // Each turn enters the block anew, and makes one of its calls at most.
    // ir-has: check ThrowIndexOutOfRange(0)
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int CallsOneOfMany(string[] texts, int count)
    {
        int sum = 0;
        for (int i = 0; i < count; i++)
        {
            try
            {
                string text = texts[i];
                sum += text.Length == 1 ? Parse(text) : text.Length == 2 ? -Parse(text) : text.Length == 3 ? 2 * Parse(text) : 1;
            }
            catch (FormatException) { sum += 1000; }
            catch (IndexOutOfRangeException) { sum += 100_000; }
        }
        return sum;
    }

    // The inner block makes many calls whenever it runs, so the outer one is linked at its start too.
    // ir-lacks: check ThrowIndexOutOfRange(0)
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int SeldomCallsMany(string[] texts, int index)
    {
        try
        {
            if (index < 0 || texts[index].Length > 12) return 0;
            try { return Parse(texts[index]) + Parse(texts[0]) + Parse(texts[0]); }
            catch (FormatException) { return -1; }
        }
        catch (SystemException) { return -2; }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Parse(string text) => int.Parse(text);

    static bool Note(string text)
    {
        Console.Write(text + " ");
        return true;
    }

    static async Task Main(string[] args)
    {
        if (args.Length > 0) pause = Task.Run(() => { });
        Console.WriteLine($"{Blocks(1)} {await Inlines(1)} {await ThroughOthers(1)} {Polls(2)} {await ThroughInterface(new Source(), 3)} {await ThroughInterface(new Source(), -3)}");
        await AwaitsNothing(3);
        Keeps(4);
        Console.WriteLine(KeepsAndGives(5) == kept);
        Fires();
        await foreach (int number in Numbers(3)) Console.WriteLine(number);
        Console.WriteLine($"{OnlyChecks([7], 0)} {OnlyChecks(null!, 0)} {OnlyChecks([7], 1)}");
        Console.WriteLine($"{AlsoCalls([7, 8], 0)} {AlsoCalls([7, 8], 1)} {AlsoCalls([7], 1)}");
        for (int i = 0; i < 6; i++) Console.WriteLine(CallsOnce(["1", "x", "9999999999", "9999999999", "2"], i));
        for (int i = -1; i < 4; i++) Console.WriteLine(SeldomCallsMany(["1", "x", "9999999999"], i));
        Console.WriteLine(CallsOneOfMany(["1", "x", "20", "300", "x0", "long"], 7));
    }
}
