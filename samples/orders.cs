// Everyday C#: records, LINQ, an iterator, an exception filter, and tasks on the thread pool.

var regions = Orders(200_000).GroupBy(order => order.Region).OrderBy(group => group.Key);
var reports = await Task.WhenAll(regions.Select(group => Task.Run(() => Summarise(group))));
foreach (string report in reports)
    Console.WriteLine(report);

try
{
    Console.WriteLine(Orders(3).Single());
}
catch (InvalidOperationException error) when (error.Message.Contains("more than one"))
{
    Console.WriteLine($"Caught: {error.Message}");
}

static IEnumerable<Order> Orders(int count)
{
    var random = new Random(2024);
    for (int id = 1; id <= count; id++)
        yield return new Order(id, (Region)random.Next(4), random.Next(100, 50_000));
}

static string Summarise(IGrouping<Region, Order> orders) =>
    $"{orders.Key,-6}{orders.Count(),7} orders, largest {orders.MaxBy(order => order.Cents)}";

enum Region { North, East, South, West }

record Order(int Id, Region Region, int Cents);
