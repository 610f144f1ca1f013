// A minimal API and a controller on Kestrel. The program is its own client, over loopback.
using System.Text.Json.Serialization;
using Microsoft.AspNetCore.Http.HttpResults;
using Microsoft.AspNetCore.Mvc;
using Microsoft.Extensions.Options;
using Shop;

var builder = WebApplication.CreateBuilder(args);
builder.WebHost.UseUrls("http://127.0.0.1:0");
builder.Logging.AddSimpleConsole(options => options.SingleLine = true).AddFilter("Microsoft.AspNetCore.Diagnostics", LogLevel.None);
builder.Services.Configure<Settings>(builder.Configuration.GetSection("Shop"));
builder.Services.ConfigureHttpJsonOptions(options => options.SerializerOptions.Converters.Add(new JsonStringEnumConverter()));
builder.Services.AddSingleton(typeof(IStore<>), typeof(Store<>)).AddScoped<Visit>().AddTransient<Catalogue>();
builder.Services.AddKeyedSingleton<ITax>("reduced", new FlatTax(0.05m)).AddHostedService<Stocker>();
builder.Services.AddMemoryCache().AddControllers();

var app = builder.Build();
app.UseExceptionHandler(failed => failed.Run(context => context.Response.WriteAsJsonAsync(new { failed = true })));
app.UseMiddleware<VisitCounter>();
app.MapGet("/", () => "Hello");
app.MapGet("/settings", (IOptions<Settings> settings) => settings.Value);
app.MapGet("/sum/{a:int}/{b}", (int a, double b, [FromHeader(Name = "X-Scale")] int? scale) => new { sum = (a + b) * (scale ?? 1) });
app.MapGet("/tax", (decimal price, [FromKeyedServices("reduced")] ITax tax) => tax.On(price));
app.MapGet("/files/{**path}", (string path, DateOnly? since, int[] ids) => Results.Json(new { path, since, ids }));
app.MapGet("/fail", string () => throw new InvalidOperationException("broken"));
app.MapGet("/count", Count);

var products = app.MapGroup("/products");
products.MapGet("/", ([AsParameters] Search search, Catalogue catalogue) => catalogue.Find(search));
products.MapGet("/{id:int}", Results<Ok<Product>, NotFound> (int id, IStore<Product> store) =>
    store.All.FirstOrDefault(product => product.Id == id) is { } found ? TypedResults.Ok(found) : TypedResults.NotFound());
products.MapPost("/", async (Product product, Catalogue catalogue, CancellationToken cancellation) =>
{
    await catalogue.Add(product, cancellation);
    return Results.Created($"/products/{product.Id}", product);
}).AddEndpointFilter(async (context, next) => context.GetArgument<Product>(0).Price < 0
    ? Results.ValidationProblem(new Dictionary<string, string[]> { ["price"] = ["is negative"] })
    : await next(context));
app.MapControllers();

await app.StartAsync();
var answers = await Client.Ask(new Uri(app.Urls.Single()));
await app.StopAsync();
// Disposing empties the logger's queue, so its lines come first.
await app.DisposeAsync();
answers.ForEach(Console.WriteLine);

static async IAsyncEnumerable<int> Count(int to)
{
    for (int n = 1; n <= to; n++)
    {
        await Task.Yield();
        yield return n;
    }
}
