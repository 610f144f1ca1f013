// Library: transactions are read from CSV, sorted into accounts and written out as statements.
using System.Globalization;
using System.Text;

enum Kind { Card, Transfer, Cash, Fee }

record Transaction(string Account, DateOnly Date, Kind Kind, string Payee, decimal Amount)
{
    public static Transaction Parse(string line)
    {
        string[] fields = line.Split(',');
        return new Transaction(
            fields[0],
            DateOnly.ParseExact(fields[1], "yyyy-MM-dd", CultureInfo.InvariantCulture),
            Enum.Parse<Kind>(fields[2]),
            fields[3].Trim().ToUpperInvariant(),
            decimal.Parse(fields[4], CultureInfo.InvariantCulture));
    }
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        string[] accounts = [.. Enumerable.Range(0, 150).Select(_ => "GB" + rng.Next(10_000_000, 99_999_999))];
        string[] payees = [.. Enumerable.Range(0, 80).Select(_ => rng.Word(3, 9) + " " + rng.Word(3, 7))];
        var csv = new StringBuilder("account,date,kind,payee,amount\n");
        for (int row = 0; row < 12_000; row++)
        {
            var date = new DateOnly(2024, 1, 1).AddDays(rng.Next(365));
            csv.Append(CultureInfo.InvariantCulture,
                $"{rng.Pick(accounts)},{date:yyyy-MM-dd},{(Kind)rng.Next(4)}, {rng.Pick(payees)},{rng.Next(-90_000, 100_000) / 100m}\n");
        }
        byte[] file = Encoding.UTF8.GetBytes(csv.ToString());
        return () =>
        {
            var checksum = new Checksum();
            foreach (var (account, transactions) in Read(new MemoryStream(file)))
            {
                checksum.AddText(Statement(account, transactions));
            }
            return checksum.Value;
        };
    }

    static SortedDictionary<string, List<Transaction>> Read(Stream stream)
    {
        var accounts = new SortedDictionary<string, List<Transaction>>(StringComparer.Ordinal);
        using var reader = new StreamReader(stream);
        reader.ReadLine();
        while (reader.ReadLine() is { } line)
        {
            var transaction = Transaction.Parse(line);
            if (!accounts.TryGetValue(transaction.Account, out var transactions)) accounts[transaction.Account] = transactions = [];
            transactions.Add(transaction);
        }
        return accounts;
    }

    static string Statement(string account, List<Transaction> transactions)
    {
        var invariant = CultureInfo.InvariantCulture;
        var text = new StringBuilder().Append("Statement of ").Append(account).Append('\n');
        decimal balance = 0;
        foreach (var month in transactions.OrderBy(transaction => transaction.Date).GroupBy(transaction => transaction.Date.Month))
        {
            foreach (var (_, date, kind, payee, amount) in month)
            {
                balance += amount;
                text.Append(invariant, $"{date:dd MMM}  {kind,-9}{payee,-20}{amount,12:N2}{balance,14:N2}\n");
            }
            decimal interest = Math.Round(balance * 0.02m / 12, 2);
            balance += interest;
            text.Append(invariant, $"Interest for month {month.Key}: {interest:F2}\n");
        }
        return text.ToString();
    }
}
