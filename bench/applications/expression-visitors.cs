// Expression trees of records: generic visitors, a simplifier that matches patterns, and a walk as an iterator.
abstract record Term { public abstract T Accept<T>(IVisitor<T> visitor); }
sealed record Number(int Value) : Term { public override T Accept<T>(IVisitor<T> visitor) => visitor.Visit(this); }
sealed record Variable(int Index) : Term { public override T Accept<T>(IVisitor<T> visitor) => visitor.Visit(this); }
sealed record Sum(Term Left, Term Right) : Term { public override T Accept<T>(IVisitor<T> visitor) => visitor.Visit(this); }
sealed record Product(Term Left, Term Right) : Term { public override T Accept<T>(IVisitor<T> visitor) => visitor.Visit(this); }

interface IVisitor<out T>
{
    T Visit(Number term);
    T Visit(Variable term);
    T Visit(Sum term);
    T Visit(Product term);
}

sealed class Evaluator(Func<int, long> valueOf) : IVisitor<long>
{
    public long Visit(Number term) => term.Value;
    public long Visit(Variable term) => valueOf(term.Index);
    public long Visit(Sum term) => term.Left.Accept(this) + term.Right.Accept(this);
    public long Visit(Product term) => term.Left.Accept(this) * term.Right.Accept(this);
}

sealed class Derivative(int by) : IVisitor<Term>
{
    public Term Visit(Number term) => new Number(0);
    public Term Visit(Variable term) => new Number(term.Index == by ? 1 : 0);
    public Term Visit(Sum term) => Simplify(new Sum(term.Left.Accept(this), term.Right.Accept(this)));
    public Term Visit(Product term) =>
        Simplify(new Sum(Simplify(term with { Left = term.Left.Accept(this) }), Simplify(term with { Right = term.Right.Accept(this) })));

    static Term Simplify(Term term) => term switch
    {
        Sum(Number(var a), Number(var b)) => new Number(a + b),
        Sum(Number(0), var other) => other,
        Sum(var other, Number(0)) => other,
        Product(Number(0), _) or Product(_, Number(0)) => new Number(0),
        Product(Number(1), var other) => other,
        Product(var other, Number(1)) => other,
        _ => term,
    };
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static IEnumerable<Term> Walk(Term root)
    {
        var pending = new Stack<Term>([root]);
        while (pending.TryPop(out Term? term))
        {
            yield return term;
            if (term is Sum(var a, var b)) { pending.Push(a); pending.Push(b); }
            else if (term is Product(var c, var d)) { pending.Push(c); pending.Push(d); }
        }
    }

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        Term Grow(int depth) => rng.Next(depth == 0 ? 2 : 8) switch
        {
            0 => new Number(rng.Next(5)),
            1 => new Variable(rng.Next(3)),
            < 5 => new Sum(Grow(depth - 1), Grow(depth - 1)),
            _ => new Product(Grow(depth - 1), Grow(depth - 1)),
        };
        Term[] terms = [.. Enumerable.Range(0, 3000).Select(_ => Grow(6))];
        return () =>
        {
            var sum = new Checksum();
            foreach (Term term in terms)
                for (int by = 0; by < 3; by++)
                {
                    Term slope = term.Accept(new Derivative(by));
                    sum.Add(slope.Accept(new Evaluator(index => index + by + 2)));
                    sum.Add(Walk(slope).OfType<Variable>().Count(variable => variable.Index == by));
                }
            return sum.Value;
        };
    }
}
