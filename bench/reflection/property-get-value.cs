// A table exporter that reads every property of each row with PropertyInfo.GetValue:
// numbers, strings, enums, structs, nullables and virtual properties, of classes and of a boxed struct.
using System.Reflection;

enum Status : byte { Open, Shipped, Returned }

abstract class Row
{
    public int Id { get; init; }
    public abstract string Title { get; }
}

sealed class Order : Row
{
    public string Customer { get; init; } = "";
    public Status Status { get; init; }
    public decimal Total { get; init; }
    public DateTime Placed { get; init; }
    public int? Discount { get; init; }
    public override string Title => Customer;
}

sealed class Product : Row
{
    public string Name { get; init; } = "";
    public double Weight { get; init; }
    public long Stock { get; init; }
    public bool IsActive => Stock > 100;
    public override string Title => Name;
}

readonly record struct Reading(int Sensor, float Value, long Time);

static class Program
{
    const int RowsPerTable = 8_000;

    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        Func<int, object>[] makers =
        [
            id => new Order
            {
                Id = id,
                Customer = rng.Word(3, 12),
                Status = (Status)rng.Next(3),
                Total = rng.Next(100_000) / 100m,
                Placed = DateTime.UnixEpoch.AddMinutes(rng.Next(1_000_000)),
                Discount = rng.Next(4) == 0 ? rng.Next(50) : null,
            },
            id => new Product { Id = id, Name = rng.Word(3, 12), Weight = rng.NextDouble(), Stock = rng.Next(500) },
            id => new Reading(id, (float)rng.NextDouble(), rng.NextUInt()),
        ];
        var tables = Array.ConvertAll(makers, make =>
        {
            object[] rows = [.. Enumerable.Range(0, RowsPerTable).Select(make)];
            PropertyInfo[] columns = [.. rows[0].GetType().GetProperties().OrderBy(column => column.Name, StringComparer.Ordinal)];
            return (rows, columns);
        });

        return () =>
        {
            var sum = new Checksum();
            foreach (var (rows, columns) in tables)
            {
                foreach (object row in rows)
                {
                    foreach (PropertyInfo column in columns) sum.Add(Digest(column.GetValue(row)));
                }
            }
            return sum.Value;
        };
    }

    static long Digest(object? cell) => cell switch
    {
        int number => number,
        string text => text.Length,
        long number => number,
        double real => (long)(real * 1000),
        float real => (long)(real * 1000),
        bool truth => truth ? 1 : 0,
        Status status => (long)status,
        decimal money => money.Scale,
        DateTime time => time.Ticks,
        _ => -1,
    };
}
