// Compiled expression trees and `dynamic`: every kind of node and of binding, and the libraries that would otherwise emit code.
using System.Dynamic;
using System.Globalization;
using System.Linq.Expressions;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using static System.Linq.Expressions.Expression;

CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;

// Each tree runs as emitted IL, and in the library's own interpreter.
static void Run<TDelegate>(string name, Expression<TDelegate> tree, params object?[] arguments) where TDelegate : Delegate
{
    foreach (bool isInterpreted in new[] { false, true })
    {
        Show(name, () => tree.Compile(isInterpreted).DynamicInvoke([.. arguments]));
    }
}

int captured = 3;
Run<Func<int, long, double>>("arithmetic", (a, b) => (a * captured + b % 4 << 2) / 3.0 - -a, 5, 7L);
Run<Func<int, byte>>("checked", a => checked((byte)(a + 1)), 255);
Run<Func<int?, decimal?, decimal>>("lifted", (a, b) => (a + b ?? -1m) + (a > 1 ? 1 : 0), 2, null);
Run<Func<object, string?>>("casts", item => item is Point ? ((Point)item).ToString() : item as string, new Point(1, 2));
Run<Func<string, int>>("null", text => text.Length, [null]);
Run<Func<int, string>>("initialisers", n => string.Join(",", new List<Point> { new(n, 1), new Point { Y = n } }) + new Account { Owner = "ann", Tags = { "a", "b" } }.Tags.Count, 4);
Run<Func<int, int>>("arrays", n => new[] { n, 2 }[1] + new int[n, 3].GetLength(0) + new[] { "" }.Length, 6);
Run<Func<int, int>>("nested", n => Enumerable.Range(1, n).Where(i => i % captured == 0).Select(i => new Point(i, n)).Sum(point => point.X * point.Y), 10);
Run<Func<int, string>>("quoted", n => Enumerable.Range(0, 5).AsQueryable().Where(i => i > n).Expression.ToString().Substring(0, 12), 2);
Run<Func<DayOfWeek, Point, object>>("anonymous", (day, point) => new { Next = day + 1, Sum = point + point, Type = typeof(Point) }, DayOfWeek.Monday, new Point(2, 3));
Run<Func<Account, Func<string>>>("method group", account => account.Describe, new Account());

ParameterExpression n = Parameter(typeof(int), "n"), product = Variable(typeof(long), "product"), log = Variable(typeof(string), "log");
LabelTarget done = Label(typeof(long));
Run("loop", Lambda<Func<int, long>>(Block([product], Assign(product, Constant(1L)),
    Loop(IfThenElse(GreaterThan(n, Constant(1)), MultiplyAssignChecked(product, Expression.Convert(PostDecrementAssign(n), typeof(long))), Break(done, product)), done)), n), 20);
ParameterExpression word = Parameter(typeof(string));
Run("switch", Lambda<Func<string, int>>(Switch(word, Constant(-1), [.. Enumerable.Range(0, 12).Select(i => SwitchCase(Constant(i * i), Constant($"w{i}")))]), word), "w9");
Expression Log(string text) => Assign(log, Call(typeof(string).GetMethod("Concat", [typeof(string), typeof(string)])!, log, Constant(text)));
ParameterExpression error = Variable(typeof(ArithmeticException));
Run("try", Lambda<Func<int, string>>(Block([log],
    TryCatchFinally(Block(Divide(Constant(1), n), Log("divided ")), Log("finally"),
        Catch(error, Log("never "), Block(Log("filter "), TypeIs(error, typeof(OverflowException)))), Catch(typeof(Exception), Log("caught "))), log), n), 0);
Run("throw", Lambda<Action>(Throw(New(typeof(TimeoutException)))));
ParameterExpression recurse = Variable(typeof(Func<int, int>)), inner = Parameter(typeof(int));
Run("recursion", Lambda<Func<int, int>>(Block([recurse], Assign(recurse, Lambda<Func<int, int>>(
    Condition(LessThan(inner, Constant(2)), inner, Add(Invoke(recurse, Decrement(inner)), Invoke(recurse, Subtract(inner, Constant(2))))), inner)), Invoke(recurse, n)), n), 15);
Show("variables", () =>
{
    IRuntimeVariables variables = Lambda<Func<int, IRuntimeVariables>>(RuntimeVariables(n), n).Compile()(8);
    variables[0] = (int)variables[0]! + 1;
    return variables[0];
});
Show("new delegate type", () =>
{
    ParameterExpression place = Parameter(typeof(Point).MakeByRefType());
    Delegate move = Lambda(Assign(Property(place, "X"), n), place, n).Compile();
    object[] arguments = [new Point(1, 1), 9];
    return $"{move.DynamicInvoke(arguments)} {arguments[0]} {move.GetType().Assembly.IsDynamic} {move.Method.GetParameters().Length}";
});
Show("many parameters", () =>
{
    ParameterExpression[] parameters = [.. Enumerable.Range(0, 20).Select(i => Parameter(i % 2 == 0 ? typeof(double) : typeof(int)))];
    Expression sum = parameters.Select(Expression (parameter) => Expression.Convert(parameter, typeof(double))).Aggregate(Add);
    return Lambda(sum, parameters).Compile().DynamicInvoke([.. parameters.Select((parameter, i) => System.Convert.ChangeType(i, parameter.Type))]);
});
Show("query", () => string.Join(" ", from point in new Point[] { new(1, 5), new(2, 6), new(1, 7) }.AsQueryable()
                                     join name in new[] { (Id: 1, Text: "one"), (Id: 2, Text: "two") } on point.X equals name.Id
                                     group point.Y by name.Text into found
                                     orderby found.Key descending
                                     select found.Key + found.Average()));
Show("threads", () => Enumerable.Range(0, 400).AsParallel().Sum(i => Lambda<Func<int, int>>(Multiply(n, Constant(i)), n).Compile()(2)));

dynamic number = 7, real = 0.5, text = "text", point = new Point(3, 4), account = new Account { Owner = "bob" }, nothing = null!;
Show("operators", () => $"{number + real} {number / 2} {text + number} {number > 3 && !(real == 1)} {-number} {point + point} {nothing == null} {(byte)number}");
Show("overloads", () => string.Join(" ", new dynamic[] { 1, 2L, "s", point, 1.5f, new[] { 1 } }.Select(item => (string)Account.Kind(item))));
Show("generic", () => $"{Account.Name(point)} {Account.Name(text)} {account.Repeat(point, times: 2).Count} {account.Repeat<long>(1)[0]}");
Show("members", () =>
{
    account.Owner += "by";
    account.Tags.Add("rich");
    account[1] = "indexed";
    account.Changed += (Action)(() => Console.Write("[changed] "));
    account.Deposit(5, out decimal balance);
    return $"{account.Owner} {account.Tags[0]} {account[1]} {balance} {account.Describe()}";
});
Show("foreach", () =>
{
    dynamic total = 0;
    foreach (dynamic item in (dynamic)new object[] { 1, 2.5, 3L })
    {
        total += item;
    }
    return total;
});
Show("await", () => new Func<Task<int>>(async () => await (dynamic)Task.Run(() => 6) * 7)().Result);
Show("expando", () =>
{
    dynamic bag = new ExpandoObject();
    bag.Count = 1;
    bag.Count++;
    bag.Twice = (Func<int, int>)(value => 2 * value);
    return $"{bag.Twice(bag.Count)} {string.Join(",", ((IDictionary<string, object>)bag).Keys)}";
});
Show("custom", () =>
{
    dynamic echo = new Echo();
    return $"{echo.Anything} {echo.Call(1, name: "x")} {echo[2, 3]} {(int)echo} {echo * 2}";
});
Show("anonymous type", () => ((dynamic)new { Inner = new { Value = 5 } }).Inner.Value);
Show("missing", () => account.Missing());
Show("private", () => account.balance);
Show("no conversion", () => (int)text);
Show("no operator", () => point * text);
Show("null receiver", () => nothing.Length);
Show("overflow", () => checked(number * int.MaxValue));

Show("regex", () => new Regex(@"(?<word>\w+)\s\k<word>", RegexOptions.Compiled).Match("it is is so").Index);

static void Show(string name, Func<object?> run)
{
    Console.Write($"{name}: ");
    try { Console.WriteLine(run()); }
    catch (Exception e) { Console.WriteLine($"{e.GetBaseException().GetType().Name} {e.GetBaseException().Message}"); }
}

public record struct Point(int X, int Y)
{
    public static Point operator +(Point a, Point b) => new(a.X + b.X, a.Y + b.Y);
}

public class Account
{
    private readonly Dictionary<int, string> notes = [];
    private decimal balance;

    public event Action? Changed;

    public string Owner { get; set; } = "";

    public List<string> Tags { get; } = [];

    public string this[int index] { get => notes[index]; set => notes[index] = value; }

    public static string Kind(int value) => "int";

    public static string Kind(double value) => "double";

    public static string Kind(Point? value) => "point";

    public static string Kind<T>(IEnumerable<T> value) => $"many {typeof(T).Name}";

    public static string Name<T>(T value) => typeof(T).Name;

    public List<T> Repeat<T>(T item, int times = 1) => [.. Enumerable.Repeat(item, times)];

    public void Deposit(decimal amount, out decimal total)
    {
        total = balance += amount;
        Changed?.Invoke();
    }

    public string Describe() => $"{Owner} has {balance}";
}

class Echo : DynamicObject
{
    public override bool TryGetMember(GetMemberBinder binder, out object? result) => Answer(binder.Name, out result);

    public override bool TryInvokeMember(InvokeMemberBinder binder, object?[]? arguments, out object? result) =>
        Answer($"{binder.Name}({string.Join(",", arguments!)};{binder.CallInfo.ArgumentNames[0]})", out result);

    public override bool TryGetIndex(GetIndexBinder binder, object[] indexes, out object? result) => Answer(string.Concat(indexes), out result);

    public override bool TryConvert(ConvertBinder binder, out object? result) => Answer(binder.Type.Name.Length, out result);

    public override bool TryBinaryOperation(BinaryOperationBinder binder, object argument, out object? result) => Answer(binder.Operation, out result);

    private static bool Answer(object value, out object? result)
    {
        result = value;
        return true;
    }
}
