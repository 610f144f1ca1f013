// Expression trees from a seeded generator, compiled and run: every operator and conversion over every number type, lifted too.
using System.Globalization;
using System.Linq.Expressions;
using static System.Linq.Expressions.ExpressionType;

CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
var random = new Random(4);
Type[] plain = [typeof(sbyte), typeof(byte), typeof(short), typeof(ushort), typeof(char), typeof(int), typeof(uint), typeof(long), typeof(ulong), typeof(float), typeof(double), typeof(decimal)];
Type[] types = [.. plain, .. plain.Select(type => typeof(Nullable<>).MakeGenericType(type))];
ExpressionType[] binary = [Add, AddChecked, Subtract, SubtractChecked, Multiply, MultiplyChecked, Divide, Modulo, And, Or, ExclusiveOr];
ExpressionType[] unary = [Negate, NegateChecked, OnesComplement, Increment, Decrement];
ExpressionType[] comparisons = [Equal, NotEqual, LessThan, LessThanOrEqual, GreaterThan, GreaterThanOrEqual];
ParameterExpression seed = Expression.Parameter(typeof(long));

for (int i = 0; i < 1500; i++)
{
    var tree = Expression.Lambda<Func<long, object?>>(Expression.Convert(Tree(Pick(types), 4), typeof(object)), seed);
    // The library emits invalid IL for a few of them.
    var function = new Lazy<Func<long, object?>>(tree.Compile);
    Console.WriteLine(string.Join(" ", new[] { 0, 7, -130, 70_000, long.MinValue }.Select(argument =>
    {
        try { return function.Value(argument) is var result && result is char unit ? (int)unit : result; }
        catch (Exception e) { return e.GetType().Name; }
    })));
}

T Pick<T>(T[] choices) => choices[random.Next(choices.Length)];

Expression Tree(Type type, int depth)
{
    while (true)
    {
        // Not every type has every operator.
        try { return Node(type, depth); }
        catch (InvalidOperationException) { }
    }
}

Expression Node(Type type, int depth)
{
    Expression Child(Type? other = null) => Tree(other ?? type, depth - 1);
    bool isLifted = Nullable.GetUnderlyingType(type) is not null;
    Type compared = Pick(types);
    ParameterExpression variable = Expression.Variable(type);
    return random.Next(depth == 0 ? 3 : 14) switch
    {
        0 or 1 => Expression.Convert(Expression.Convert(seed, type == typeof(decimal) || isLifted ? typeof(short) : type), type),
        2 => isLifted && random.Next(4) == 0 ? Expression.Default(type) : Expression.Convert(Expression.Constant(random.Next(100)), type),
        3 or 4 or 5 => Expression.MakeBinary(Pick(binary), Child(), Child()),
        6 => Expression.MakeUnary(Pick(unary), Child(), type),
        7 => Expression.MakeBinary(Pick([LeftShift, RightShift]), Child(), Child(typeof(int))),
        8 => Expression.MakeUnary(Pick([ExpressionType.Convert, ConvertChecked]), Child(compared), type),
        9 => Expression.Condition(Expression.MakeBinary(Pick(comparisons), Child(compared), Child(compared)), Child(), Child()),
        10 => Expression.TryCatch(Child(), Expression.Catch(typeof(ArithmeticException), Child())),
        11 => Expression.Switch(Child(typeof(int)), Child(), [.. Enumerable.Range(6, 3).Select(label => Expression.SwitchCase(Tree(type, 0), Expression.Constant(label)))]),
        12 => Expression.Block([variable], Expression.Assign(variable, Child()), Expression.Invoke(Expression.Convert(Expression.Lambda(variable), Expression.GetFuncType(type)))),
        _ => Expression.Coalesce(Child(isLifted ? type : typeof(Nullable<>).MakeGenericType(type)), Child()),
    };
}
