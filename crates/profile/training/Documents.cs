using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;

namespace Training;

enum Stage { Draft, Sent, Paid }

sealed record Line(string Article, int Quantity, decimal Price, double Weight, bool Taxed);

sealed record Party(Guid Key, string Name, string? Email);

sealed class Invoice
{
    public int Number { get; set; }
    public long Account { get; set; }
    public Stage Stage { get; set; }
    public string Subject { get; set; } = "";
    public float Discount { get; set; }
    public DateTime Issued { get; set; }
    public DateTimeOffset? Settled { get; set; }
    public int? Reminders { get; set; }
    public Party? Buyer { get; set; }
    public List<Line> Lines { get; set; } = [];
    public List<string> Labels { get; set; } = [];
    public int[] Pages { get; set; } = [];
    public Dictionary<string, string> Notes { get; set; } = [];

    public static Invoice Sample(int number) => new()
    {
        Number = number,
        Account = number * 7_919_000_003L,
        Stage = (Stage)(number % 3),
        Subject = number % 5 == 0 ? $"Re: \"order\" {number}, caf\u00e9" : $"Delivery number {number} of this quarter",
        Discount = number % 7 / 8f,
        Issued = DateTime.UnixEpoch.AddMinutes(number * 90_001),
        Settled = number % 3 == 2 ? DateTimeOffset.UnixEpoch.AddDays(number) : null,
        Reminders = number % 4 == 0 ? number % 3 : null,
        Buyer = new(new Guid(number, 1, 2, new byte[8]), $"Buyer {number % 31}", number % 2 == 0 ? $"{number}@example.com" : null),
        Lines = [.. Enumerable.Range(number, 1 + number % 4).Select(at => new Line($"article-{at}", at % 9, at * 0.35m, at / 3.0, at % 2 == 0))],
        Labels = [.. Enumerable.Range(0, number % 4).Select(at => $"label {at}")],
        Pages = [.. Enumerable.Range(1, number % 5)],
        Notes = Enumerable.Range(0, number % 3).ToDictionary(at => $"note{at}", at => $"see page {at}"),
    };
}

[JsonSourceGenerationOptions(JsonSerializerDefaults.Web, UseStringEnumConverter = true)]
[JsonSerializable(typeof(Invoice[]))]
partial class Generated : JsonSerializerContext;

static class Documents
{
    public static readonly Invoice[] Invoices = [.. Enumerable.Range(1, 60).Select(Invoice.Sample)];

    public static async Task ConvertAsync()
    {
        foreach (JsonSerializerOptions options in new[] { JsonSerializerOptions.Default, JsonSerializerOptions.Web, Generated.Default.Options })
        {
            foreach (Invoice invoice in Invoices) JsonSerializer.Deserialize<Invoice>(JsonSerializer.Serialize(invoice, options), options);
            JsonSerializer.Deserialize<Invoice[]>(JsonSerializer.SerializeToUtf8Bytes(Invoices, options), options);
            using var stream = new MemoryStream();
            await JsonSerializer.SerializeAsync(stream, Invoices[..20], options);
            stream.Position = 0;
            await JsonSerializer.DeserializeAsync<Invoice[]>(stream, options);
        }
    }

    public static Task ExploreAsync()
    {
        string text = JsonSerializer.Serialize(Invoices);
        using JsonDocument document = JsonDocument.Parse(text);
        double total = 0;
        foreach (JsonElement invoice in document.RootElement.EnumerateArray())
        {
            total += invoice.GetProperty("Number").GetInt32() + invoice.GetProperty("Subject").GetString()!.Length;
            total += invoice.GetProperty("Lines").EnumerateArray().Sum(line => line.GetProperty("Weight").GetDouble());
            total += invoice.EnumerateObject().Sum(property => property.Name.Length);
        }
        JsonArray nodes = JsonNode.Parse(text)!.AsArray();
        foreach (JsonNode? node in nodes) node!["Total"] = total + (int)node["Number"]!;
        return Task.FromResult(nodes.ToJsonString());
    }
}
