// A command dispatcher that finds its handlers by attribute and calls them with MethodInfo.Invoke:
// static, instance, virtual and interface methods, with numbers, strings, structs and a ref parameter.
using System.Reflection;

[AttributeUsage(AttributeTargets.Method)]
sealed class CommandAttribute : Attribute;

enum Side : byte { Buy, Sell }
readonly record struct Quote(int Price, int Size);

interface IAudited
{
    [Command] int Audit(string reason);
}

class Account : IAudited
{
    public long Balance { get; protected set; }

    public void Reset() => Balance = 0;
    public int Audit(string reason) => reason.Length + (int)(Balance & 0xFF);
    [Command] public long Read() => Balance;
    [Command] public void Deposit(int amount) => Balance += amount;
    [Command] public virtual long Trade(Side side, int price, int size) => Balance += side == Side.Buy ? -price * size : price * size;
    [Command] public Quote Improve(Quote quote, double factor) => quote with { Price = (int)(quote.Price * factor) };
    [Command] public bool TryTake(int amount, out long left) => (left = Balance - amount) >= 0;
    [Command] public static string Longer(string first, string second) => first.Length >= second.Length ? first : second;
}

sealed class MarginAccount : Account
{
    public override long Trade(Side side, int price, int size) => base.Trade(side, price, 2 * size);
}

static class Program
{
    const int Commands = 100_000;

    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        Account[] accounts = [new Account(), new MarginAccount(), new Account()];
        MethodInfo[] handlers = [.. typeof(Account).GetMethods().Concat(typeof(IAudited).GetMethods())
            .Where(method => method.IsDefined(typeof(CommandAttribute), inherit: false))
            .OrderBy(method => method.Name, StringComparer.Ordinal)];

        // Commands of one kind come in bursts, as they do from a real client.
        var commands = new (MethodInfo Handler, Account? Target, object?[] Arguments)[Commands];
        MethodInfo handler = handlers[0];
        for (int i = 0; i < commands.Length; i++)
        {
            if (rng.Next(16) == 0) handler = rng.Pick(handlers);
            object?[] arguments = [.. handler.GetParameters().Select(parameter => Argument(parameter.ParameterType, rng))];
            commands[i] = (handler, handler.IsStatic ? null : rng.Pick(accounts), arguments);
        }

        return () =>
        {
            var sum = new Checksum();
            foreach (Account account in accounts) account.Reset();
            foreach (var (method, target, arguments) in commands)
            {
                sum.Add(method.Invoke(target, arguments) switch
                {
                    long number => number,
                    int number => number,
                    bool truth => truth ? (long)arguments[1]! : 0,
                    string text => text.Length,
                    Quote quote => quote.Price,
                    _ => 1,
                });
            }
            return sum.Value;
        };
    }

    static object? Argument(Type type, Rng rng) =>
        type == typeof(int) ? rng.Next(1, 1000)
        : type == typeof(double) ? 1 + rng.NextDouble()
        : type == typeof(string) ? rng.Word(1, 12)
        : type == typeof(Side) ? (Side)rng.Next(2)
        : type == typeof(Quote) ? new Quote(rng.Next(1000), rng.Next(100))
        : null;
}
