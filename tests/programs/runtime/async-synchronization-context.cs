// An async method's changes to the SynchronizationContext stay inside it.
// It is the only context that this program uses, so the code for the others is left out.

static class Program
{
    sealed class Named(string name) : SynchronizationContext { public string Name => name; }

    static string Seen => (SynchronizationContext.Current as Named)?.Name ?? "nothing";

    static void Change(string name) => SynchronizationContext.SetSynchronizationContext(new Named(name));

    static async Task<int> Changes(Task wait, bool throws)
    {
        Change("first");
        await wait.ConfigureAwait(false);
        Console.WriteLine("  resumed with " + Seen);
        Change("second");
        return throws ? throw new FormatException() : 1;
    }

    static async ValueTask Calls(Task wait, bool throws)
    {
        Task<int> call = Changes(wait, throws);
        Console.WriteLine("  back with " + Seen);
        await ((Task)call).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        Console.WriteLine("  awaited with " + Seen);
        Change("third");
    }

    static async IAsyncEnumerable<string> Stream()
    {
        Change("stream");
        yield return Seen;
        yield return Seen;
    }

    static void Run()
    {
        foreach (var (waits, throws) in new[] { (false, false), (false, true), (true, false), (true, true) })
        {
            var gate = new TaskCompletionSource();
            Task call = Calls(waits ? gate.Task : Task.CompletedTask, throws).AsTask();
            Console.WriteLine("started with " + Seen);
            gate.SetResult();
            call.Wait();
            Console.WriteLine("ended with " + Seen);
        }
        IAsyncEnumerator<string> items = Stream().GetAsyncEnumerator();
        while (items.MoveNextAsync().AsTask().Result) Console.WriteLine($"{items.Current} inside, {Seen} outside");
    }

    static void Main()
    {
        Run();
        Change("caller");
        Run();
    }
}
