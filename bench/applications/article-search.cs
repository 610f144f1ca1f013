// Library: articles are put in an inverted index, which then answers queries and completes prefixes.
record Article(int Id, string Title, string Body);

class SearchIndex
{
    static readonly char[] Separators = [' ', ',', '.'];
    static readonly HashSet<string> StopWords = ["the", "and", "of", "to", "in"];

    readonly Dictionary<string, Dictionary<int, int>> postings = [];
    readonly Dictionary<int, Article> articles = [];
    readonly SortedSet<string> titleWords = new(StringComparer.Ordinal);

    public void Add(Article article)
    {
        articles[article.Id] = article;
        titleWords.UnionWith(Terms(article.Title));
        foreach (string term in Terms(article.Title + " " + article.Body))
        {
            if (!postings.TryGetValue(term, out var counts)) postings[term] = counts = [];
            counts[article.Id] = counts.GetValueOrDefault(article.Id) + 1;
        }
    }

    public List<(Article Article, double Score)> Search(string query, int limit)
    {
        var scores = new Dictionary<int, double>();
        foreach (string term in Terms(query).Distinct())
        {
            if (!postings.TryGetValue(term, out var counts)) continue;
            double rarity = Math.Sqrt((double)articles.Count / counts.Count);
            foreach (var (id, count) in counts) scores[id] = scores.GetValueOrDefault(id) + count * rarity;
        }
        return scores
            .OrderByDescending(entry => entry.Value)
            .ThenBy(entry => entry.Key)
            .Take(limit)
            .Select(entry => (articles[entry.Key], entry.Value))
            .ToList();
    }

    public IEnumerable<string> Complete(string prefix) => titleWords.GetViewBetween(prefix, prefix + char.MaxValue).Take(5);

    public static string Snippet(Article article, string word)
    {
        int start = Math.Max(0, article.Body.IndexOf(word, StringComparison.OrdinalIgnoreCase) - 20);
        return article.Body.Substring(start, Math.Min(60, article.Body.Length - start)).Replace(word, $"<b>{word}</b>");
    }

    static IEnumerable<string> Terms(string text) => text
        .Split(Separators, StringSplitOptions.RemoveEmptyEntries)
        .Select(word => word.ToLowerInvariant())
        .Where(word => !StopWords.Contains(word))
        .Select(word => word.EndsWith('s') ? word[..^1] : word);
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        string[] vocabulary = ["the", "and", "of", "to", "in", .. Enumerable.Range(0, 4000).Select(_ => rng.Word(3, 10))];
        string Word() => vocabulary[rng.Next(rng.Next(rng.Next(vocabulary.Length) + 1) + 1)];
        string Words(int count) => string.Join(' ', Enumerable.Range(0, count).Select(_ => Word()));
        string Sentence()
        {
            string words = Words(rng.Next(5, 15));
            return char.ToUpperInvariant(words[0]) + words[1..] + ". ";
        }

        var articles = Enumerable.Range(0, 500)
            .Select(id => new Article(id, Words(4), string.Concat(Enumerable.Range(0, 12).Select(_ => Sentence()))))
            .ToList();
        var queries = Enumerable.Range(0, 500).Select(_ => Words(rng.Next(1, 4))).ToList();
        return () =>
        {
            var index = new SearchIndex();
            articles.ForEach(index.Add);
            var checksum = new Checksum();
            foreach (string query in queries)
            {
                foreach (var (article, score) in index.Search(query, 5))
                {
                    checksum.AddReal(score);
                    checksum.AddText(SearchIndex.Snippet(article, query.Split(' ')[0]));
                }
                checksum.AddText(string.Join(", ", index.Complete(query[..2])));
            }
            return checksum.Value;
        };
    }
}
