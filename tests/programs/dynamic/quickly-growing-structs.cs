// A generic recursion whose struct would be too large to load after a few more steps than it takes.
Console.WriteLine(Count(1L, args.Length + 2, _ => 1));

static int Count<T>(T value, int steps, Func<T, int> count) =>
    steps == 0 ? count(value) : Count((value, value, value, value, value, value, value), steps - 1, all => 7 * count(all.Item7));
