// Parser combinators: small parsers built from closures and composed with query syntax, over a settings file.
delegate Parsed<T>? Parser<T>(string text, int at);
sealed record Parsed<T>(T Value, int Next);
sealed record Setting(string Key, List<int> Numbers);

static class Parse
{
    public static Parser<char> Letter(Func<char, bool> accepts) =>
        (text, at) => at < text.Length && accepts(text[at]) ? new(text[at], at + 1) : null;

    public static Parser<char> Letter(char wanted) => Letter(c => c == wanted);

    public static Parser<U> Select<T, U>(this Parser<T> parser, Func<T, U> map) =>
        (text, at) => parser(text, at) is { } first ? new(map(first.Value), first.Next) : null;

    public static Parser<V> SelectMany<T, U, V>(this Parser<T> parser, Func<T, Parser<U>> then, Func<T, U, V> combine) =>
        (text, at) => parser(text, at) is { } first && then(first.Value)(text, first.Next) is { } second
            ? new(combine(first.Value, second.Value), second.Next)
            : null;

    public static Parser<T> Or<T>(this Parser<T> first, Parser<T> second) => (text, at) => first(text, at) ?? second(text, at);

    public static Parser<S> Fold<T, S>(this Parser<T> parser, Func<S> start, Func<S, T, S> add) => (text, at) =>
    {
        S state = start();
        int from = at;
        for (; parser(text, at) is { } item; at = item.Next) state = add(state, item.Value);
        return at > from ? new(state, at) : null;
    };

    public static Parser<List<T>> Many<T>(this Parser<T> parser) =>
        parser.Fold(() => new List<T>(), (list, item) => { list.Add(item); return list; });
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        var lines = Enumerable.Range(0, 9000)
            .Select(_ => rng.Word(3, 9) + "=" + string.Concat(Enumerable.Range(0, rng.Next(1, 7)).Select(_ => rng.Next(-9999, 99999) + ",")) + "\n");
        string text = string.Concat(lines);

        Parser<int> natural = Parse.Letter(char.IsAsciiDigit).Fold(() => 0, (number, digit) => number * 10 + digit - '0');
        Parser<int> integer = (from minus in Parse.Letter('-') from number in natural select -number).Or(natural);
        Parser<string> key = Parse.Letter(char.IsAsciiLetter).Many().Select(letters => new string([.. letters]));
        Parser<List<int>> numbers = (from number in integer from comma in Parse.Letter(',') select number).Many();
        Parser<List<Setting>> file = (
            from name in key
            from sign in Parse.Letter('=')
            from values in numbers
            from end in Parse.Letter('\n')
            select new Setting(name, values)).Many();

        return () =>
        {
            var sum = new Checksum();
            foreach (Setting setting in file(text, 0)!.Value)
            {
                sum.AddText(setting.Key);
                setting.Numbers.ForEach(number => sum.Add(number));
            }
            return sum.Value;
        };
    }
}
