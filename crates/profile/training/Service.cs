using System.Net.Sockets;
using System.Text;

namespace Training;

sealed class Ledger
{
    public Invoice? Find(int number) => Documents.Invoices.ElementAtOrDefault(number);
}

/// <summary>A server on loopback, and its clients.</summary>
sealed class Service(WebApplication app) : IAsyncDisposable
{
    static readonly string[] Paths =
        ["/health", "/invoices/7", "/invoices/12/lines/0", "/buyers/Buyer%203", "/invoices?from=10&count=3&order=date", "/invoices/900"];

    readonly HttpClient client = new() { BaseAddress = new Uri(app.Urls.Single()) };

    public static async Task<Service> StartAsync()
    {
        var builder = WebApplication.CreateBuilder();
        builder.WebHost.UseUrls("http://127.0.0.1:0");
        builder.Logging.SetMinimumLevel(LogLevel.Warning);
        builder.Services.AddScoped<Ledger>();

        var app = builder.Build();
        app.Use(async (context, next) =>
        {
            if (context.Request.Headers.Authorization.Count > 0) context.Response.Headers.CacheControl = "private";
            await next(context);
        });
        app.MapGet("/health", () => "healthy");
        app.MapGet("/invoices/{number:int}", (int number, Ledger ledger) => ledger.Find(number) is { } found ? Results.Ok(found) : Results.NotFound());
        app.MapGet("/invoices/{number}/lines/{line}", (int number, int line, Ledger ledger) => TypedResults.Ok(ledger.Find(number)!.Lines[line]));
        app.MapGet("/buyers/{name}", async (string name) =>
        {
            await Task.Yield();
            return Documents.Invoices.First(invoice => invoice.Buyer!.Name == name).Buyer;
        });
        app.MapGet("/invoices", (int from, int count, string? order) => Documents.Invoices.Skip(from).Take(count).ToList());
        app.MapPost("/lines", (Line line) => Results.Created($"/lines/{line.Article}", line));
        await app.StartAsync();
        return new Service(app);
    }

    public Task ServeAsync() => Task.WhenAll(Enumerable.Range(0, 16).Select(index => index < 4 ? AskAsync() : AskPlainlyAsync()));

    async Task AskAsync()
    {
        for (int turn = 0; turn < 20; turn++)
        {
            foreach (string path in Paths)
            {
                using var request = new HttpRequestMessage(HttpMethod.Get, path) { Headers = { { "Authorization", "Bearer sample" }, { "Accept", "*/*" } } };
                using HttpResponseMessage response = await client.SendAsync(request);
                await response.Content.ReadAsStringAsync();
            }
            using HttpResponseMessage created = await client.PostAsJsonAsync("/lines", Documents.Invoices[turn].Lines[0]);
            await created.Content.ReadFromJsonAsync<Line>();
        }
    }

    /// <summary>Over a bare socket, so that the server has most of the work.</summary>
    async Task AskPlainlyAsync()
    {
        using var socket = new Socket(SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
        await socket.ConnectAsync(client.BaseAddress!.Host, client.BaseAddress.Port);
        var answer = new byte[16_384];
        for (int turn = 0; turn < 300; turn++)
        {
            await socket.SendAsync(Encoding.ASCII.GetBytes($"GET {Paths[turn % Paths.Length]} HTTP/1.1\r\nHost: localhost\r\nUser-Agent: training\r\n\r\n"));
            int length = 0;
            do length += await socket.ReceiveAsync(answer.AsMemory(length));
            while (!answer.AsSpan(0, length).EndsWith("\r\n0\r\n\r\n"u8) && answer.AsSpan(0, length).IndexOf("Content-Length"u8) < 0);
        }
    }

    public ValueTask DisposeAsync()
    {
        client.Dispose();
        return app.DisposeAsync();
    }
}
