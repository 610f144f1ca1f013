// OrderBy, priority queues and pairs over numbers with many ties, near neighbours, extremes, NaNs and both zeros.
var random = new Random(7);
long[] longs = [long.MinValue, -1, 0, 1, 1L << 40, long.MaxValue - 3];
double[] reals = [double.NaN, -double.NaN, double.NegativeInfinity, -1.5, -0.0, 0.0, double.Epsilon, 1e30, double.PositiveInfinity];
int[] ints = [int.MinValue, -1, 0, 1, int.MaxValue];

Check(() => random.Next(2) == 0 ? Pick(ints) : random.Next(-50, 50));
Check(() => Pick(longs) + random.Next(4));
Check(() => random.Next(3) == 0 ? Math.BitIncrement(Pick(reals)) : Pick(reals));
Check(() => random.Next(3) == 0 ? random.NextSingle() - 0.5f : (float)Pick(reals));
Check(() => new DateTime(random.Next(3) * 1_000_000_000_000_000_000L + random.Next(9), (DateTimeKind)random.Next(3)));
Check(() => (DayOfWeek)Pick(ints));
Check(() => DateOnly.FromDayNumber(random.Next(40)));
Check(() => new TimeSpan(Pick(longs) + random.Next(4)));
Check(() => (Pick(ints), Pick(ints)));
Console.WriteLine(string.Concat(from a in ints from b in ints select (a, b).CompareTo((0, -1)) + 1));

// A comparison of the program's own sees the library's calls, in the library's order.
var watched = new PriorityQueue<int, Watched>(Enumerable.Range(0, 90).Select(index => (index, new Watched(random.Next(20)))));
Console.WriteLine($"{Digest(Drain(watched))} {Watched.Seen}");
var ties = Enumerable.Range(0, 90).OrderBy(index => index % 3).ThenBy(index => new Watched(index * 7 % 20));
Console.WriteLine($"{Digest(ties)} {Digest(ties.Take(5))} {Watched.Seen}");

T Pick<T>(T[] choices) => choices[random.Next(choices.Length)];

static void Check<T>(Func<T> make)
{
    foreach (int count in new[] { 0, 1, 16, 17, 32, 1000 })
    {
        T[] keys = [.. Enumerable.Range(0, count).Select(_ => make())];
        IEnumerable<int> places = Enumerable.Range(0, count);
        Console.Write($"{Digest(places.OrderBy(place => keys[place]))} {Digest(places.OrderByDescending(place => keys[place]))} ");
        var first = places.OrderByDescending(place => keys[place]);
        foreach (var ordered in new[] { first, first.ThenByDescending(place => place % 5), first.ThenBy(place => $"{place % 3}").ThenBy(place => keys[^(place + 1)]) })
        {
            Console.Write($"{Digest([.. ordered, .. ordered.Take(2), .. ordered.Take(16), .. ordered.Skip(3).Take(9).ToList(), .. ordered.Take(17)])} ");
        }
        Console.Write($"{Digest(Drain(new PriorityQueue<int, T>(places.Zip(keys))))} ");
    }
    Console.WriteLine();
}

static IEnumerable<int> Drain<T>(PriorityQueue<int, T> queue)
{
    while (queue.TryDequeue(out int element, out _)) yield return element;
}

static int Digest(IEnumerable<int> numbers) => numbers.Aggregate(0, (digest, number) => digest * 31 + number);

readonly record struct Watched(int Value) : IComparable<Watched>
{
    public static int Seen;

    public int CompareTo(Watched other)
    {
        Seen = Seen * 31 + Value * 20 + other.Value;
        return Value - other.Value;
    }
}
