// Library: an exchange reads orders as tagged text, matches them by price and time, and reports the trades.
using System.Globalization;
using System.Text;

enum Side { Buy, Sell }

class Order
{
    public required long Id { get; init; }
    public required string Symbol { get; init; }
    public required Side Side { get; init; }
    public required decimal Price { get; init; }
    public required int Quantity { get; set; }
}

record Trade(string Symbol, long MakerId, long TakerId, decimal Price, int Quantity);

class Book
{
    readonly SortedDictionary<decimal, Queue<Order>> bids = new(Comparer<decimal>.Create((a, b) => b.CompareTo(a))), asks = [];

    public void Submit(Order order, List<Trade> trades)
    {
        var (own, opposite) = order.Side == Side.Buy ? (bids, asks) : (asks, bids);
        while (order.Quantity > 0 && opposite.Count > 0)
        {
            var (price, waiting) = opposite.First();
            if (order.Side == Side.Buy ? price > order.Price : price < order.Price) break;

            var maker = waiting.Peek();
            int quantity = Math.Min(maker.Quantity, order.Quantity);
            if (quantity > 0) trades.Add(new Trade(order.Symbol, maker.Id, order.Id, price, quantity));
            order.Quantity -= quantity;
            maker.Quantity -= quantity;
            if (maker.Quantity == 0) waiting.Dequeue();
            if (waiting.Count == 0) opposite.Remove(price);
        }
        if (order.Quantity == 0) return;
        if (!own.TryGetValue(order.Price, out var level)) own[order.Price] = level = new Queue<Order>();
        level.Enqueue(order);
    }
}

class Exchange
{
    readonly Dictionary<string, Book> books = [];
    readonly Dictionary<long, Order> orders = [];

    public List<Trade> Trades { get; } = [];

    public void Receive(string message)
    {
        var fields = message.Split('|').Select(field => field.Split('=')).ToDictionary(pair => pair[0], pair => pair[1]);
        long id = long.Parse(fields["id"], CultureInfo.InvariantCulture);
        if (fields["type"] == "cancel")
        {
            if (orders.Remove(id, out var cancelled)) cancelled.Quantity = 0;
            return;
        }
        var order = orders[id] = new Order
        {
            Id = id,
            Symbol = fields["symbol"],
            Side = Enum.Parse<Side>(fields["side"], ignoreCase: true),
            Price = decimal.Parse(fields["price"], CultureInfo.InvariantCulture),
            Quantity = int.Parse(fields["quantity"], CultureInfo.InvariantCulture),
        };
        if (!books.TryGetValue(order.Symbol, out var book)) books[order.Symbol] = book = new Book();
        book.Submit(order, Trades);
    }
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var (rng, invariant) = (new Rng(seed), CultureInfo.InvariantCulture);
        string[] symbols = [.. Enumerable.Range(0, 12).Select(_ => rng.Word(3, 4).ToUpperInvariant())];
        var messages = Enumerable.Range(1, 12_000)
            .Select(id => rng.Next(5) == 0
                ? $"type=cancel|id={Math.Max(1, id - rng.Next(300))}"
                : string.Create(invariant, $"type=new|id={id}|symbol={rng.Pick(symbols)}|side={rng.Pick(["buy", "sell"])}|price={rng.Next(9950, 10_050) / 100m}|quantity={rng.Next(1, 50) * 10}"))
            .ToList();
        return () =>
        {
            var (exchange, report) = (new Exchange(), new StringBuilder());
            messages.ForEach(exchange.Receive);
            foreach (var trade in exchange.Trades)
            {
                report.AppendFormat(invariant, "{0} {1}/{2} {3} at {4:F2}\n", trade.Symbol, trade.MakerId, trade.TakerId, trade.Quantity, trade.Price);
            }
            foreach (var trades in exchange.Trades.GroupBy(trade => trade.Symbol))
            {
                decimal mean = trades.Sum(trade => trade.Price * trade.Quantity) / trades.Sum(trade => trade.Quantity);
                report.Append(invariant, $"{trades.Key} averaged {mean:F4}\n");
            }
            var checksum = new Checksum();
            checksum.AddText(report.ToString());
            return checksum.Value;
        };
    }
}
