// Abstractions: a site's page views are cut into visits, and reports are made of them with LINQ and iterators.
enum Page { Home, Search, Product, Basket, Checkout, Receipt, Help }

record PageView(int UserId, int Second, Page Page, int LoadMilliseconds);

record Visit(int UserId, List<PageView> Views)
{
    public int Duration => Views[^1].Second - Views[0].Second;
    public bool Bought => Views.Any(view => view.Page == Page.Receipt);
}

static class Sequences
{
    public static IEnumerable<List<T>> SplitWhen<T>(this IEnumerable<T> items, Func<T, T, bool> isGap)
    {
        var run = new List<T>();
        foreach (var item in items)
        {
            if (run.Count > 0 && isGap(run[^1], item))
            {
                yield return run;
                run = [];
            }
            run.Add(item);
        }
        if (run.Count > 0) yield return run;
    }

    public static IEnumerable<(T From, T To)> Pairwise<T>(this IEnumerable<T> items)
    {
        using var walker = items.GetEnumerator();
        if (!walker.MoveNext()) yield break;
        for (var previous = walker.Current; walker.MoveNext(); previous = walker.Current)
        {
            yield return (previous, walker.Current);
        }
    }
}

static class Program
{
    static readonly Page[] Funnel = [Page.Product, Page.Basket, Page.Checkout, Page.Receipt];

    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        var log = new List<PageView>();
        for (int visit = 0; visit < 7000; visit++)
        {
            int user = rng.Next(2500), second = rng.Next(600_000);
            var page = Page.Home;
            for (int views = rng.Next(1, 14); views > 0; views--)
            {
                log.Add(new PageView(user, second += rng.Next(3, 200), page, rng.Next(40, 2500)));
                page = rng.Next(3) == 0 ? (Page)rng.Next(7) : (Page)(((int)page + 1) % 7);
            }
        }
        log = [.. log.OrderBy(view => view.Second)];
        return () => Report(log);
    }

    static int StepsReached(Visit visit) =>
        visit.Views.Aggregate(0, (step, view) => step < Funnel.Length && view.Page == Funnel[step] ? step + 1 : step);

    static long Report(List<PageView> log)
    {
        var visits = log
            .GroupBy(view => view.UserId)
            .SelectMany(user => user.SplitWhen((a, b) => b.Second - a.Second > 1800).Select(views => new Visit(user.Key, views)))
            .ToList();

        var checksum = new Checksum();
        for (int step = 1; step <= Funnel.Length; step++)
        {
            checksum.Add(visits.Count(visit => StepsReached(visit) >= step));
        }

        var commonMoves = visits
            .SelectMany(visit => visit.Views.Select(view => view.Page).Pairwise())
            .CountBy(move => move)
            .OrderByDescending(entry => entry.Value)
            .ThenBy(entry => entry.Key.From)
            .Take(10);
        foreach (var ((from, to), count) in commonMoves) checksum.Add(count * 100 + (int)from * 10 + (int)to);

        var exits =
            from visit in visits
            where !visit.Bought
            let last = visit.Views.Last()
            group last.LoadMilliseconds by last.Page into page
            orderby page.Key
            select new { Page = page.Key, Count = page.Count(), Load = page.Average() };
        foreach (var exit in exits) checksum.AddReal(exit.Count + exit.Load + (int)exit.Page);

        checksum.AddReal(visits.Where(visit => visit.Bought).Average(visit => visit.Duration));
        checksum.Add(visits.Where(visit => visit.Views.All(view => view.LoadMilliseconds < 2000)).Select(visit => visit.UserId).Distinct().Count());
        return checksum.Value;
    }
}
