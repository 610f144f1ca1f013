// A minimal API on Kestrel, with routing, a service and JSON. It prints its address, and serves until its input ends.

var builder = WebApplication.CreateBuilder(args);
builder.WebHost.UseUrls("http://127.0.0.1:0");
builder.Logging.SetMinimumLevel(LogLevel.Warning);
builder.Services.AddSingleton<Catalogue>();

var app = builder.Build();
app.MapGet("/products/{id:int}", (int id, Catalogue catalogue) => catalogue.Find(id) is { } product ? Results.Ok(product) : Results.NotFound());
app.MapGet("/products", (string aisle, int page, Catalogue catalogue) => catalogue.Page(aisle, page));

await app.StartAsync();
Console.WriteLine(app.Urls.Single());
Console.In.ReadToEnd();
await app.StopAsync();

record Product(int Id, string Name, decimal Price, string Aisle, List<string> Tags);

sealed class Catalogue
{
    const int PageSize = 20;

    readonly Dictionary<int, Product> products = Enumerable.Range(1, 500).ToDictionary(
        id => id, id => new Product(id, $"Product {id}", id * 1.25m, id % 3 == 0 ? "fruit" : "tools", ["new", $"shelf {id % 7}"]));

    public Product? Find(int id) => products.GetValueOrDefault(id);

    public List<Product> Page(string aisle, int page) =>
        products.Values.Where(product => product.Aisle == aisle).Skip(page * PageSize).Take(PageSize).ToList();
}
