using System.ComponentModel.DataAnnotations;
using Microsoft.AspNetCore.Mvc;
using Microsoft.Extensions.Caching.Memory;
using Microsoft.Extensions.Options;

namespace Shop;

public enum Aisle { Fruit, Tools }

public record Product(int Id, string Name, decimal Price, Aisle Aisle, List<string>? Tags = null);

public record struct Search(Aisle? Aisle, int Page = 0);

public class Settings
{
    public string Name { get; set; } = "";
    public int PageSize { get; set; }
    public List<string> Currencies { get; } = [];
}

public interface ITax
{
    decimal On(decimal price);
}

public class FlatTax(decimal rate) : ITax
{
    public decimal On(decimal price) => price * rate;
}

public interface IStore<T>
{
    List<T> All { get; }
}

public class Store<T> : IStore<T>
{
    public List<T> All { get; } = [];
}

public sealed class Visit
{
    private static int count;

    public int Number { get; } = Interlocked.Increment(ref count);
}

public class VisitCounter(RequestDelegate next)
{
    public Task InvokeAsync(HttpContext context, Visit visit)
    {
        context.Response.Headers["X-Visit"] = visit.Number.ToString();
        return next(context);
    }
}

public class Catalogue(IStore<Product> store, IOptionsSnapshot<Settings> settings, Visit visit, ILogger<Catalogue> log)
{
    public IEnumerable<Product> Find(Search search) =>
        store.All.Where(product => product.Aisle == (search.Aisle ?? product.Aisle)).Chunk(settings.Value.PageSize).ElementAt(search.Page);

    public async Task Add(Product product, CancellationToken cancellation)
    {
        await Task.Delay(1, cancellation);
        store.All.Add(product);
        log.LogInformation("Visit {Visit} added {Name} at {Price:F2}", visit.Number, product.Name, product.Price);
    }
}

public class Stocker(IStore<Product> store, ILogger<Stocker> log) : IHostedService
{
    public Task StartAsync(CancellationToken cancellationToken)
    {
        store.All.AddRange([new(1, "Fig", 0.4m, Aisle.Fruit), new(2, "Saw", 12, Aisle.Tools, ["sharp"])]);
        return Task.CompletedTask;
    }

    public Task StopAsync(CancellationToken cancellationToken)
    {
        log.LogWarning("Closing with {Count} products", store.All.Count);
        return Task.CompletedTask;
    }
}

public record Review([Required] string Author, [Range(1, 5)] int Stars);

[ApiController, Route("[controller]")]
public class ReviewsController(IStore<Review> store, IMemoryCache cache) : ControllerBase
{
    [HttpGet("{index}")]
    public ActionResult<Review> Get(int index) => cache.GetOrCreate(index, _ => store.All[index])!;

    [HttpPost]
    public async Task<IActionResult> Post(Review review)
    {
        await Task.Yield();
        store.All.Add(review);
        return CreatedAtAction(nameof(Get), new { index = store.All.Count - 1 }, review);
    }
}
