// Library: pages in a small Markdown, with front matter, become HTML through a template, with an index by tag.
using System.Net;
using System.Text;

record Page(Dictionary<string, string> Fields, List<string> Lines)
{
    public string Slug => string.Concat(Fields["title"].ToLowerInvariant().Select(letter => char.IsLetterOrDigit(letter) ? letter : '-'));
    public IEnumerable<string> Tags => Fields["tags"].Split(',', StringSplitOptions.TrimEntries);

    public static Page Parse(string source)
    {
        var page = new Page(new(StringComparer.OrdinalIgnoreCase), []);
        using var reader = new StringReader(source);
        while (reader.ReadLine() is { } line && line != "---")
        {
            int colon = line.IndexOf(':');
            page.Fields[line[..colon]] = line[(colon + 1)..].Trim();
        }
        while (reader.ReadLine() is { } line) page.Lines.Add(line.TrimEnd());
        return page;
    }
}

static class Markdown
{
    public static string ToHtml(List<string> lines)
    {
        var html = new StringBuilder();
        foreach (string line in lines.Where(line => !string.IsNullOrWhiteSpace(line)))
        {
            int level = line.TakeWhile(letter => letter == '#').Count();
            var (tag, text) = level > 0 ? ($"h{level}", line[level..].TrimStart()) : line.StartsWith("- ") ? ("li", line[2..]) : ("p", line);
            html.Append($"<{tag}>{Inline(text)}</{tag}>\n");
        }
        return html.ToString();
    }

    static string Inline(string text)
    {
        string[] pieces = WebUtility.HtmlEncode(text).Split("**");
        return string.Concat(pieces.Select((piece, at) => at % 2 == 1 ? "<strong>" + piece + "</strong>" : piece));
    }
}

static class Program
{
    const string Template = "<html><head><title>{{title}}</title></head><body><h1>{{title}}</h1><em>{{author}}</em>{{body}}<nav>{{tags}}</nav></body></html>";

    static int Main(string[] args) => Harness.Run(args, Setup);

    static string Fill(string template, IReadOnlyDictionary<string, string> fields)
    {
        var result = new StringBuilder();
        int done = 0;
        for (int open; (open = template.IndexOf("{{", done, StringComparison.Ordinal)) >= 0;)
        {
            int close = template.IndexOf("}}", open, StringComparison.Ordinal);
            result.Append(template, done, open - done).Append(fields.GetValueOrDefault(template[(open + 2)..close], ""));
            done = close + 2;
        }
        return result.Append(template.AsSpan(done)).ToString();
    }

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        string[] tags = [.. Enumerable.Range(0, 40).Select(_ => rng.Word(3, 8))];
        string Words(int count) => string.Join(' ', Enumerable.Range(0, count).Select(_ => rng.Next(25) switch { 0 => $"**{rng.Word(3, 8)}**", 1 => "&", _ => rng.Word(2, 9) }));
        string Line() => rng.Next(6) switch { 0 => "## " + Words(3), 1 or 2 => "- " + Words(6), 3 => "", _ => Words(rng.Next(10, 35)) };
        var sources = Enumerable.Range(0, 1200)
            .Select(_ => $"Title: {Words(4)}\nAuthor: {rng.Word(4, 9)}\nTags: {rng.Pick(tags)}, {rng.Pick(tags)}\n---\n{string.Join('\n', Enumerable.Range(0, 25).Select(_ => Line()))}")
            .ToList();
        return () =>
        {
            var (checksum, pages) = (new Checksum(), sources.Select(Page.Parse).ToList());
            foreach (var page in pages)
            {
                var fields = new Dictionary<string, string>(page.Fields, page.Fields.Comparer)
                {
                    ["body"] = Markdown.ToHtml(page.Lines),
                    ["tags"] = string.Join(" ", page.Tags.Select(tag => $"<a href=\"/tags/{Uri.EscapeDataString(tag)}\">{tag}</a>")),
                };
                checksum.AddText(Fill(Template, fields));
            }
            foreach (var tagged in pages.SelectMany(page => page.Tags, (page, tag) => (page, tag)).ToLookup(pair => pair.tag, pair => pair.page.Slug))
            {
                checksum.AddText(string.Join('\n', tagged.Order(StringComparer.Ordinal)));
            }
            return checksum.Value;
        };
    }
}
