using System.Text;
using System.Text.RegularExpressions;

namespace Shop;

public static class Client
{
    /// <summary>Each is a method, a path and perhaps a body.</summary>
    private static readonly string[] Requests =
    [
        "GET /", "GET /settings", "GET /sum/2/0.5", "GET /sum/x/1", "GET /sum/1/x", "GET /tax?price=19.90", "GET /tax",
        "GET /files/a/b%20c.txt?since=2024-02-29&ids=1&ids=2", "GET /fail", "GET /count?to=3", "DELETE /",
        "GET /products/1", "GET /products/9",
        """POST /products {"id":3,"name":"Pêche","price":1.25,"aisle":"Fruit"}""",
        """POST /products {"id":4,"name":"Debt","price":-1,"aisle":"Tools"}""",
        "POST /products {", "GET /products?aisle=Fruit", "GET /products?page=1",
        """POST /reviews {"author":"Ada","stars":5}""", """POST /reviews {"author":"Bob","stars":9}""", "GET /reviews/0",
        // A container compiles a service's factory once it has been asked for often enough.
        .. Enumerable.Repeat("GET /products", 5),
    ];

    public static async Task<List<string>> Ask(Uri server)
    {
        using var client = new HttpClient(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = server };
        client.DefaultRequestHeaders.Add("X-Scale", "2");
        List<string> answers = [];
        foreach (string[] parts in Requests.Select(request => request.Split(' ')))
        {
            using var request = new HttpRequestMessage(HttpMethod.Parse(parts[0]), parts[1]);
            request.Content = parts is [_, _, var json] ? new StringContent(json, Encoding.UTF8, "application/json") : null;
            using var response = await client.SendAsync(request);
            string body = Regex.Replace(await response.Content.ReadAsStringAsync(), "\"traceId\":\"[^\"]*\"", "TRACE");
            string? visit = response.Headers.TryGetValues("X-Visit", out var values) ? values.Single() : null;
            string? location = response.Headers.Location?.OriginalString.Replace(server.Authority, "SERVER");
            answers.Add($"{parts[0]} {parts[1]} -> {(int)response.StatusCode} #{visit} {response.Content.Headers.ContentType} {location} {body}");
        }
        return answers;
    }
}
