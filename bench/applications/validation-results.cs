// Railway-style validation: result and option classes chained with Bind, Map and Match, and rules given as objects.
abstract class Result<T>
{
    public abstract U Match<U>(Func<T, U> ok, Func<string, U> failed);
    public Result<U> Bind<U>(Func<T, Result<U>> next) => Match(next, reason => new Failed<U>(reason));
    public Result<U> Map<U>(Func<T, U> map) => Bind<U>(value => new Ok<U>(map(value)));
    public Result<T> Ensure(Func<T, bool> holds, string reason) => Bind(value => holds(value) ? this : new Failed<T>(reason));
}

sealed class Ok<T>(T value) : Result<T> { public override U Match<U>(Func<T, U> ok, Func<string, U> failed) => ok(value); }
sealed class Failed<T>(string reason) : Result<T> { public override U Match<U>(Func<T, U> ok, Func<string, U> failed) => failed(reason); }

sealed record Request(int Account, int Amount, string Currency, int? Coupon);
sealed record Account(int Id, long Balance, bool IsFrozen);
readonly record struct Charge(Account Payer, long Cents);

interface IDiscount { long Apply(long cents); }
sealed class Percent(int share) : IDiscount { public long Apply(long cents) => cents - cents * share / 100; }
sealed class Flat(long off) : IDiscount { public long Apply(long cents) => Math.Max(0, cents - off); }

sealed class Payments(Account[] accounts)
{
    static Result<int> Rate(string currency) => currency switch
    {
        "eur" => new Ok<int>(108),
        "usd" => new Ok<int>(100),
        _ => new Failed<int>("unknown currency"),
    };

    static long Discounted(long cents, params IDiscount[] discounts) => discounts.Aggregate(cents, (price, discount) => discount.Apply(price));

    Result<Account> Find(int id) => id < accounts.Length ? new Ok<Account>(accounts[id]) : new Failed<Account>("no such account");

    public Result<Charge> Check(Request request) => Find(request.Account)
        .Ensure(account => !account.IsFrozen, "frozen")
        .Bind(account => Rate(request.Currency).Map(rate => new Charge(account, (long)request.Amount * rate)))
        .Map(charge => request.Coupon is int coupon ? charge with { Cents = Discounted(charge.Cents, new Percent(coupon), new Flat(250)) } : charge)
        .Ensure(charge => charge.Cents <= charge.Payer.Balance, "not enough money");
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        var payments = new Payments([.. Enumerable.Range(0, 950).Select(id => new Account(id, rng.Next(900_000), rng.Next(20) == 0))]);
        string[] currencies = ["eur", "usd", "usd", "eur", "xyz"];
        Request[] requests = [.. Enumerable.Range(0, 60_000)
            .Select(_ => new Request(rng.Next(1000), rng.Next(5000), rng.Pick(currencies), rng.Next(3) == 0 ? rng.Next(30) : null))];
        return () =>
        {
            var sum = new Checksum();
            foreach (Request request in requests) sum.Add(payments.Check(request).Match(charge => charge.Cents, reason => -reason.Length));
            return sum.Value;
        };
    }
}
