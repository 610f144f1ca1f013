using System.Text.RegularExpressions;

namespace Training;

static partial class Patterns
{
    static readonly string[] Lines =
        [.. Documents.Invoices.Select(invoice => $"{invoice.Issued:yyyy-MM-dd} {invoice.Stage} {invoice.Subject}; to {invoice.Buyer!.Email}  for {invoice.Lines[0].Price}")];

    static readonly Regex[] All =
    [
        new(@"^(?<year>\d{4})-(\d\d)-(\d\d) (Draft|Sent)\b"), new(@"[\w.]+@\w+\.\w+"), new(@"\s+"), new(@"re:.*?\d+", RegexOptions.IgnoreCase), Amount(),
    ];

    [GeneratedRegex(@"(\d+)\.(\d+)")]
    private static partial Regex Amount();

    public static int Search() => Lines.Sum(line => All.Sum(pattern =>
        (pattern.IsMatch(line) ? pattern.Match(line).Groups[1].Value.Length : 0) + pattern.Matches(line).Sum(match => match.Value.Length)
        + pattern.Replace(line, "[$0]").Length + pattern.Replace(line, match => match.Value.Trim()).Length + pattern.Split(line).Length + pattern.Count(line)));
}
