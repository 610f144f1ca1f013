// Shows how a program meets its surroundings. The first argument chooses what.
using System.Globalization;
using System.Runtime;
using System.Runtime.InteropServices;

switch (args[0])
{
    case "text":
        Console.WriteLine("é Ā € \U0001F600 \uD800|");
        Console.WriteLine($"{CultureInfo.CurrentCulture.Name}: {-1234.5:N2} {new DateTime(2020, 3, 4):d} {"i".ToUpper()}");
        Console.WriteLine(string.Join(" ", new[] { "b", "A", "a" }.Order()));
        break;
    case "inputs":
        Console.WriteLine($"{args[1]}|{Environment.GetEnvironmentVariable("NAMÉ")}|{Environment.ProcessorCount}|{Console.ReadLine()}");
        break;
    case "write":
        Console.ReadLine();
        try { Console.WriteLine("lost"); }
        catch (IOException e) { Console.Error.WriteLine($"{e.Message} {e.HResult}"); }
        break;
    case "signals":
        using (PosixSignalRegistration.Create(PosixSignal.SIGTERM, Handle))
        using (PosixSignalRegistration.Create((PosixSignal)10, Handle))
        {
            Console.WriteLine("ready");
            Thread.Sleep(TimeSpan.FromMinutes(5));
        }
        break;
    case "exit":
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("exiting");
        using (var cancelled = new ManualResetEventSlim())
        {
            if (args.Length > 1)
            {
                Console.CancelKeyPress += (_, e) => { e.Cancel = args[1] == "cancel"; Console.WriteLine(e.SpecialKey); if (e.Cancel) cancelled.Set(); };
            }
            Console.WriteLine("ready");
            cancelled.Wait(TimeSpan.FromMinutes(5));
        }
        break;
    case "memory":
        Limits.Fill("large arrays", items => items.AddLast(new byte[1 << 20]));
        Limits.Fill("small arrays", items => items.AddLast(new byte[1000]));
        Limits.Fill("objects", items => items.AddLast(new object()));
        break;
    case "collector":
        Console.Write($"{GC.GetGCMemoryInfo().TotalAvailableMemoryBytes >> 24} {GCSettings.LatencyMode}");
        foreach (var mode in new[] { GCLatencyMode.SustainedLowLatency, GCLatencyMode.LowLatency, GCLatencyMode.Interactive, GCLatencyMode.Batch })
        {
            GCSettings.LatencyMode = mode;
            Console.Write($" {GCSettings.LatencyMode}");
        }
        break;
    case "overflow":
        var thread = new Thread(() => Limits.Down(0, args.Length > 1), 1 << 20);
        thread.Start();
        thread.Join();
        break;
    case "icu":
        Console.WriteLine($"{-1.5} {new DateTime(2020, 3, 4)} {"abc".StartsWith("a")} {"a".ToUpperInvariant()}");
        Console.WriteLine(File.ReadAllText("/proc/self/maps").Contains("libicu"));
        break;
}

static void Handle(PosixSignalContext context)
{
    context.Cancel = context.Signal != PosixSignal.SIGTERM;
    Console.WriteLine(context.Signal);
}

static class Limits
{
    public static void Fill(string what, Action<LinkedList<object>> add)
    {
        var items = new LinkedList<object>();
        try { while (true) add(items); }
        catch (OutOfMemoryException e)
        {
            int count = items.Count;
            items.Clear();
            Console.WriteLine($"{what}: {count > 8} {e.Message}");
        }
    }

    // Allocating makes the runtime's code the first to reach the end of the stack.
    public static int Down(int depth, bool allocates) => Across(depth + 1, allocates ? new byte[40_000].Length : 0) + 1;

    static int Across(int depth, int length) => Down(depth, length > 0) + 1;
}
