// Async iterators that answer at once, later, with a failure or after being disposed.
using System.Threading.Tasks.Sources;

static class Program
{
    static TaskCompletionSource gate = new();

    static bool Note(string text) { Console.WriteLine("  " + text); return true; }

    // Each letter is a step: wait, yield, throw or cancel.
    static async IAsyncEnumerable<int> Script(string steps)
    {
        var own = new ManualResetValueTaskSourceCore<bool>();
        try
        {
            for (int i = 0; i < steps.Length; i++)
            {
                own.Reset();
                own.SetResult(true);
                if (steps[i] == 'w') await (gate = new()).Task;
                else if (steps[i] == 't') throw new FormatException();
                else if (steps[i] == 'c') throw new OperationCanceledException();
                else yield return own.GetResult(own.Version) ? i : -1;
            }
        }
        finally
        {
            if (steps.EndsWith('w')) await (gate = new()).Task;
            Note("finally");
        }
    }

    static async IAsyncEnumerable<T> Relay<T>(IAsyncEnumerable<T> source)
    {
        await foreach (T item in source.ConfigureAwait(false)) yield return item;
    }

    static void Drive(IAsyncEnumerable<int> source, int limit)
    {
        IAsyncEnumerator<int> items = source.GetAsyncEnumerator();
        for (int i = 0; i < limit; i++)
        {
            ValueTask<bool> step = default;
            try { step = items.MoveNextAsync(); }
            catch when (Note("a filter of the caller ran")) { }
            string state = $"{step.IsCompleted} {step.IsFaulted} {step.IsCanceled}";
            while (!step.IsCompleted) gate.SetResult();
            try { Note($"{state}: {(step.Result ? items.Current : "end")}"); }
            catch (Exception e) { Note($"{state}: {e.GetType().Name} {e.StackTrace!.Contains("at Program.Script(String steps)+MoveNext()")}"); }
        }
        ValueTask disposal = items.DisposeAsync();
        Note($"disposed {disposal.IsCompleted}");
        while (!disposal.IsCompleted) gate.SetResult();
        disposal.GetAwaiter().GetResult();
    }

    static async IAsyncEnumerable<int> Hopping(int count)
    {
        for (int i = 0; i < count; i++)
        {
            if (i % 3 == 0) await Task.Yield();
            yield return i;
        }
    }

    static async Task Main()
    {
        foreach (var (steps, limit) in new[] { ("", 2), ("yy", 4), ("ywyww", 4), ("yt", 3), ("wt", 2), ("yc", 2), ("yyw", 1), ("y", 0) })
        {
            Console.WriteLine($"'{steps}'");
            Drive(Script(steps), limit);
            Drive(Relay(Script(steps)), limit);
        }
        IAsyncEnumerator<int> items = Script("wyy").GetAsyncEnumerator();
        ValueTask<bool> stale = items.MoveNextAsync();
        gate.SetResult();
        Console.WriteLine($"{stale.Result} {await items.MoveNextAsync()}");
        try { _ = stale.Result; }
        catch (InvalidOperationException) { Console.WriteLine("stale"); }
        long sum = 0;
        await foreach (int item in Relay(Relay(Hopping(5000)))) sum += item;
        Console.WriteLine(sum);
    }
}
