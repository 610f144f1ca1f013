// Abstractions: observable properties drive a tree of widgets, which is measured and searched after each batch of changes.
class Observable<T>(T initial)
{
    T current = initial;

    public event Action<T>? Changed;

    public T Value
    {
        get => current;
        set
        {
            if (EqualityComparer<T>.Default.Equals(current, value)) return;
            current = value;
            Changed?.Invoke(value);
        }
    }

    public Observable<TResult> Map<TResult>(Func<T, TResult> convert)
    {
        var result = new Observable<TResult>(convert(current));
        Changed += value => result.Value = convert(value);
        return result;
    }

    public Observable<TResult> Combine<TOther, TResult>(Observable<TOther> other, Func<T, TOther, TResult> combine)
    {
        var result = new Observable<TResult>(combine(current, other.Value));
        Changed += value => result.Value = combine(value, other.Value);
        other.Changed += value => result.Value = combine(current, value);
        return result;
    }
}

readonly record struct Size(int Width, int Height);

abstract class Widget
{
    Size? measured;

    public Widget? Parent { get; set; }
    public Observable<bool> Visible { get; private set; } = new(true);
    public virtual IEnumerable<Widget> Children => [];
    public Size Size => measured ??= Measure();

    public Widget ShownWhen(Observable<bool> condition)
    {
        Visible = condition;
        condition.Changed += _ => Invalidate();
        return this;
    }

    public IEnumerable<Widget> VisibleDescendants()
    {
        foreach (var child in Children.Where(child => child.Visible.Value))
        {
            yield return child;
            foreach (var descendant in child.VisibleDescendants()) yield return descendant;
        }
    }

    protected abstract Size Measure();

    protected void Invalidate()
    {
        for (var widget = this; widget != null; widget = widget.Parent) widget.measured = null;
    }
}

class Label : Widget
{
    public Label(Observable<string> text)
    {
        Text = text;
        text.Changed += _ => Invalidate();
    }

    public Observable<string> Text { get; }

    protected override Size Measure() => new(Text.Value.Sum(c => char.IsDigit(c) ? 7 : 9), 16);
}

class Bar : Widget
{
    readonly Observable<double> fraction;

    public Bar(Observable<double> fraction)
    {
        this.fraction = fraction;
        fraction.Changed += _ => Invalidate();
    }

    protected override Size Measure() => new((int)(fraction.Value * 120), 10);
}

class Stack : Widget
{
    readonly bool horizontal;
    readonly List<Widget> children;

    public Stack(bool horizontal, IEnumerable<Widget> children)
    {
        this.horizontal = horizontal;
        this.children = [.. children];
        this.children.ForEach(child => child.Parent = this);
    }

    public override IEnumerable<Widget> Children => children;

    protected override Size Measure() => children
        .Where(child => child.Visible.Value)
        .Select(child => child.Size)
        .Aggregate(new Size(), (all, one) => horizontal
            ? new Size(all.Width + one.Width + 4, Math.Max(all.Height, one.Height))
            : new Size(Math.Max(all.Width, one.Width), all.Height + one.Height + 2));
}

class StockItem(string name)
{
    public Observable<string> Name { get; } = new(name);
    public Observable<int> Count { get; } = new(10);
    public Observable<int> Price { get; } = new(100);

    public Widget Row() => new Stack(true,
    [
        new Label(Name),
        new Label(Count.Combine(Price, (count, price) => count * price).Map(worth => $"worth {worth}")),
        new Bar(Count.Map(count => Math.Min(count / 50.0, 1))),
        new Label(new("reorder")).ShownWhen(Count.Map(count => count < 8)),
    ]).ShownWhen(Count.Map(count => count > 0));
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        string[] names = [.. Enumerable.Range(0, 240).Select(_ => rng.Word(4, 14))];
        var edits = Enumerable.Range(0, 15_000).Select(_ => (Item: rng.Next(names.Length), IsPrice: rng.Next(3) == 0, Value: rng.Next(60))).ToArray();
        return () =>
        {
            var items = names.Select(name => new StockItem(name)).ToList();
            var window = new Stack(false, items.Chunk(12).Select(shelf => new Stack(false, shelf.Select(item => item.Row()))));
            var checksum = new Checksum();
            foreach (var batch in edits.Chunk(100))
            {
                foreach (var (item, isPrice, value) in batch)
                {
                    (isPrice ? items[item].Price : items[item].Count).Value = value;
                }
                checksum.Add(window.Size.Width * 10_000 + window.Size.Height);
                checksum.Add(window.VisibleDescendants().OfType<Label>().Count(label => label.Size.Width > 70));
            }
            return checksum.Value;
        };
    }
}
