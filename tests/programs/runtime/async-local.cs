// An async method's changes to an AsyncLocal stay inside it.
// It is the only context that this program uses, so the code for the others is left out.
using System.Globalization;

static class Program
{
    static readonly AsyncLocal<string> local = new(change => Console.WriteLine($"    {change.PreviousValue} > {change.CurrentValue}"));

    static string Seen => local.Value ?? "nothing";

    static void Change(string name) => local.Value = name;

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

    /// <summary>A culture that a thread is given before it starts flows from there like any other.</summary>
    static void StartWithCulture()
    {
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.NegativeSign = "~";
        Thread Reporter() => new(() => Console.WriteLine($"{-1} {Task.Run(() => $"{-2}").Result} {ReferenceEquals(CultureInfo.CurrentUICulture, culture)}"));
        Thread[] threads = [Reporter(), Reporter(), Reporter()];
        threads[0].CurrentCulture = threads[1].CurrentUICulture = culture;
        foreach (Thread thread in threads)
        {
            thread.Start();
            thread.Join();
        }
        try { threads[0].CurrentCulture = culture; }
        catch (InvalidOperationException error) { Console.WriteLine(error.Message); }
    }

    static void Main()
    {
        StartWithCulture();
        Run();
        Change("caller");
        Run();
    }
}
