// Async: each await is a numbered state, and locals that live across one become fields.

class Program
{
    static async Task Main()
    {
        int total = await Brew(2);
        Console.WriteLine($"{total} ml");
    }

    static async Task<int> Brew(int cups)
    {
        int water = await Measure(cups);
        Console.WriteLine("heating");
        await Task.Delay(10);
        for (int cup = 1; cup <= cups; cup++)
        {
            await Task.Yield();
            Console.WriteLine($"cup {cup}");
        }
        return water;
    }

    // This completes at once for a few cups, and then allocates nothing.
    static async Task<int> Measure(int cups)
    {
        if (cups > 4)
            await Task.Delay(1);
        return cups * 250;
    }
}
