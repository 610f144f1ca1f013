// Shows how a program meets its surroundings. The first argument chooses what.
using System.Globalization;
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
