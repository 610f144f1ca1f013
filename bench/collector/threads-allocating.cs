// Four threads build and drop small object graphs, and each keeps a window of its latest ones alive.

sealed record Line(int Product, int Quantity, string Note);
sealed record Order(int Id, List<Line> Lines, Order? Previous);

static class Program
{
    const int Threads = 4, Orders = 20_000, Window = 2_000;

    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed) => () =>
    {
        var results = new long[Threads];
        var workers = Enumerable.Range(0, Threads).Select(index => new Thread(() => results[index] = Work(new Rng(seed + index)))).ToList();
        workers.ForEach(worker => worker.Start());
        workers.ForEach(worker => worker.Join());
        return results.Aggregate((a, b) => a * 31 + b);
    };

    static long Work(Rng rng)
    {
        var (sum, recent) = (new Checksum(), new Order?[Window]);
        for (int id = 0; id < Orders; id++)
        {
            var lines = new List<Line>();
            for (int count = rng.Next(1, 8); count > 0; count--) lines.Add(new Line(rng.Next(500), rng.Next(1, 9), new string('x', rng.Next(24))));
            Order? replaced = recent[id % Window];
            recent[id % Window] = new Order(id, lines, id % 4 == 0 && replaced is not null ? replaced with { Previous = null } : null);
            foreach (Line line in replaced?.Lines ?? lines) sum.Add(line.Product * line.Quantity + line.Note.Length);
        }
        return sum.Value;
    }
}
