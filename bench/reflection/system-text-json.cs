// System.Text.Json with no source generator: a shop's orders, written and read back through reflection.
using System.Text.Json;
using System.Text.Json.Serialization;

enum Payment { Card, Transfer, Voucher }

struct Money
{
    public long Cents { get; set; }
    public string? Currency { get; set; }
}

sealed record Customer(string Name, string Email, int Visits);

sealed class Line
{
    public string Product { get; set; } = "";
    public int Quantity { get; set; }
    public Money Price { get; set; }
    public double? Discount { get; set; }
}

sealed class Order
{
    public long Number { get; set; }
    public DateTime Placed { get; set; }
    public Payment Payment { get; set; }
    public bool IsGift { get; set; }
    public Customer? Customer { get; set; }
    public List<Line> Lines { get; set; } = [];
    public Dictionary<string, int> Coupons { get; set; } = [];
    public string[] Tags { get; set; } = [];
}

static class Program
{
    const int Orders = 200;

    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        var orders = new List<Order>();
        for (int i = 0; i < Orders; i++)
        {
            var order = new Order
            {
                Number = rng.NextUInt(),
                Placed = new DateTime(2025, 1, 1, 0, 0, 0, DateTimeKind.Utc).AddSeconds(rng.Next(30_000_000)),
                Payment = (Payment)rng.Next(3),
                IsGift = rng.Next(4) == 0,
                Customer = new(rng.Word(5, 14), rng.Word(4, 9) + "@example.org", rng.Next(100)),
                Tags = [rng.Word(3, 7), rng.Word(3, 7)],
                Coupons = { [rng.Word(4, 8)] = rng.Next(1, 30) },
            };
            for (int lines = rng.Next(1, 6); lines > 0; lines--)
            {
                var price = new Money { Cents = rng.Next(100_000), Currency = "EUR" };
                order.Lines.Add(new() { Product = rng.Word(6, 16), Quantity = rng.Next(1, 9), Price = price, Discount = rng.Next(3) == 0 ? rng.Next(50) / 100.0 : null });
            }
            orders.Add(order);
        }
        var options = new JsonSerializerOptions { PropertyNamingPolicy = JsonNamingPolicy.CamelCase, Converters = { new JsonStringEnumConverter() } };

        return () =>
        {
            var sum = new Checksum();
            string json = JsonSerializer.Serialize(orders, options);
            sum.Add(json.Length);
            foreach (Order order in JsonSerializer.Deserialize<List<Order>>(json, options)!)
            {
                sum.Add(order.Number + order.Placed.Ticks + (int)order.Payment + order.Customer!.Visits + order.Coupons.Count + order.Tags[1].Length);
                foreach (Line line in order.Lines) sum.AddReal(line.Quantity * line.Price.Cents * (1 - (line.Discount ?? 0)));
            }
            return sum.Value;
        };
    }
}
