// Every kind of structured control flow, none of which may come back with a goto, and what is hard to say in C#.
using System.Linq.Expressions;
using System.Runtime.CompilerServices;

[Flags] enum Access : byte { None, [Note("first")] Read = 1, Write = 2, Run = 4 }
enum Wide : long { Low = long.MinValue, High = 1L << 40 }
class Timer { public int Ticks; public event Action<int>? Tick; public void Fire() => Tick?.Invoke(++Ticks); }
class Node(int value, Node? next = null) { public int Value = value; public Node? Next = next; }
class Lazy(Func<int> make) { public virtual int Get() => make(); }
class Captures(int seed, object extra) : Lazy(() => seed + (extra is string { Length: var n } ? n : 0));
class Chained(int count) { public Chained(IEnumerable<int> items) : this((items as ICollection<int>)?.Count ?? -1) { } public int Count => count; }
class Note(object first, params object[] rest) : Attribute { public object? Named { get; set; } public override string ToString() => string.Join(" ", rest.Append(first).Append(Named).Select(it => it + ":" + it?.GetType())); }
[Note(Access.Run, 'c', 2L, new[] { 1.5f }, Named = (byte)3)]
class Finalized { public static int Count; ~Finalized() { Count++; } }
struct Money(int cents)
{
    public int Cents = cents;
    public static Money operator ++(Money m) => new(m.Cents + 1);
    public static Money operator +(Money a, Money b) => new(a.Cents + b.Cents);
    public static Money operator checked +(Money a, Money b) => new(checked(a.Cents + b.Cents));
    public static Money operator &(Money a, Money b) => new(a.Cents * 10 + b.Cents);
    public static Money operator |(Money a, Money b) => new(a.Cents | b.Cents);
    public static bool operator true(Money m) => m.Cents > 0;
    public static bool operator false(Money m) => m.Cents < 0;
    public static implicit operator Money(int cents) => new(cents);
    public void operator -=(int cents) => Cents -= cents;
    public override readonly string ToString() => Cents + "c";
}

static unsafe class Program
{
    static int calls;
    static readonly int[,] grid = { { 1, 2, 3 }, { 4, 5, 6 } };
    [MethodImpl(MethodImplOptions.NoInlining)] static T V<T>(T value) { calls++; return value; }
    static void P(object? value) => Console.WriteLine($"{value} after {calls}");

    static int Chain(int x) { int r; if (x < 0) r = -1; else if (x == 0) r = 0; else if (x < 10 && x != 5 || x == 20) r = 1; else r = 2; return V(r); }
    static int Choose(bool a, bool b, bool c) { if (V(a) ? V(b) : V(c)) V(1); else calls += 10; return (a ^ b) && !(b || V(c)) ? 1 : a ? 2 : 3; }
    static int Assigns(string? text) { int n; if (text != null && (n = text.Length) > 2 && int.TryParse(text, out int m)) V(n += m); else V(n = -1); return V(n); }
    static int Patterns(object o) { if (o is Node { Next: { } next } && next.Value > 1) V(0); else calls += 100; return o is 1 or 5 or "x" ? 1 : 0; }
    public static decimal Price(decimal net = -0.050m) => net;
    static bool Vowel(char c) => V(c is 'a' or 'e' or 'i' or 'o' or 'u' or 'y');
    static string Generic<T>(T value) => V(value?.ToString() ?? "none") + value;

    static int Loops(int n)
    {
        int sum = 0;
        for (int i = 0, j = n; i < j; i++, j--) { if (i == 1) continue; if (i % 2 == 0) { if (j == 6) continue; sum += V(i); } if (sum > 40) break; sum += j; }
        while (n-- > 0) { if (n == 3) { sum++; continue; } for (int k = 0; k < n; k++) { if (k == 4) break; sum += k; } }
        do { if (++n % 3 == 0) { if (V(n) == 3) continue; sum--; } sum *= 2; } while (n < 7 && sum < 100000);
        while (true) { if (sum % 7 == 0) break; if (sum++ % 5 == 0) { V(sum); break; } }
        for (; ; n++) if (n > 9) return sum;
    }

    static int Search(Node? node, int wanted)
    {
        if (wanted > 0) { for (; node != null; node = node.Next) if (node.Value == wanted) return V(1); }
        Node? other;
        while ((other = V(node)) != null && other.Value < 5) node = other.Next;
        return V(0);
    }

    static int Switches(int n, string? word, Wide wide)
    {
        int r = 0;
        for (int i = 0; i < n; i++)
        {
            switch (i) { case 0: case 2: r += 1; break; case 1: continue; case 3: if (r > 1) break; r = 9; break; case 100: case 1000: return -1; default: r *= 2; break; }
            if (i == 5) r++; else if (i == 6) r--; else if (i == 7) break; else if (i == 8) r = 0;
        }
        switch (word) { case "a": case "bb": r += V(1); break; case "ccc": r += 2; break; case null: r = -r; break; case "d": case "ee": case "fff": case "g": case "hh": r += 3; break; default: V(r--); break; }
        switch (wide) { case Wide.Low: r++; break; case Wide.High: r--; break; case (Wide)1: case (Wide)2: case (Wide)3: r += 5; break; case (Wide)4: r += 6; break; default: r = V(r) * 3; break; }
        return V(r);
    }

    static int Handlers(int n)
    {
        foreach (int i in Enumerable.Range(0, n))
        {
            try { using var stream = new MemoryStream(); lock (stream) { if (i == 0) continue; if (i == 4) break; V(10 / (i - 2)); } if (i == 1) throw new IOException("io"); }
            catch (IOException e) when (e.Message is var text && text.Length > V(1)) { P(text); }
            catch (DivideByZeroException) { if (n == 3) return -1; }
            finally { if (i > 2) calls++; else calls += 2; }
            calls++;
        }
        return calls;
    }

    static int Pins(int[]? array, string text, Span<byte> span, Node node)
    {
        int sum = 0;
        fixed (int* p = array, q = &node.Value) fixed (char* c = text) { if (p == null) return -1; sum = p[1] + *q + c[0]; }
        fixed (byte* b = span) for (byte* at = b; at < b + span.Length; at++) sum += *at;
        fixed (int* cell = grid) return sum + cell[4];
    }

    static void Numbers(int i, uint u, long l, ulong m, byte b, sbyte s, char c, double d, float f, nint n)
    {
        P((i >>> 1, u >> 1, l << i, u / 3, i / 3, u % 7, (long)u + i, (ulong)i, (uint)s, (char)(c + 1), (byte)~b, -u, (nuint)n > 5));
        P((!(d < f), d >= f, d != d, (float)m, (double)u, (int)f, (byte)d, m > (ulong)l, u > i, (uint)i < 10u, c < s, (decimal)f + 1.5m));
        try { P(checked((byte)(b + unchecked(i * i)))); } catch (OverflowException) { P("overflow"); }
        Access access = (Access)b & ~Access.Run; access |= Access.Write; access++;
        int? maybe = i > 0 ? i : null; maybe += 1; b += 200; s >>= 1; c++;
        P((access, access - Access.Read, maybe > 2, maybe ?? l, b, s, c, grid[1, 2]++, "\0\n\"\\\ud800é".Length));
    }

    static void Main()
    {
        var list = new Node(1, new Node(2, new Node(7)));
        foreach (int x in new[] { -4, 0, 3, 5, 9, 20 })
        {
            P((Chain(x), Loops(Math.Abs(x)), Search(list, x), Handlers(Math.Abs(x)), Choose(x > 0, x % 2 == 0, x % 3 == 0), Vowel((char)('a' + x))));
            foreach (string? word in new[] { null, "a", "ccc", "hh", "123" }) P((Switches(x, word, (Wide)x), Assigns(word), Generic(word), Generic(x)));
        }
        P((Patterns(list), Patterns(5), Patterns("x"), Pins([1, 2], "a", [3, 4], list), Pins(null, "", [], list)));
        Numbers(-7, 0xF0000000, -3, ulong.MaxValue, 255, -128, 'x', double.NaN, 1.5f, -1);
        Numbers(7, 8, 9, 10, 11, 12, 'a', 0.5, 0.25f, 3);
        var timer = new Timer(); timer.Fire(); timer.Tick += n => P(n); timer.Fire();
        P((new Captures(4, "abc").Get(), new Chained([1, 2]).Count, new Finalized()));
        Money money = 5; money++; money -= 2;
        foreach (Money other in new Money[] { -1, 0, 6 }) P((other && money, other || money, other ? 1 : 0, checked(other + money)));
        Expression<Func<Node, int>> tree = node => Math.Max(node.Value, V(new Chained(2).Count));
        P(tree.Compile()(list));
        P(typeof(Finalized).GetCustomAttributes(false).OfType<Note>().Single());
        P(typeof(Access).GetField(nameof(Access.Read))!.GetCustomAttributes(false).Single());
        P(typeof(Program).GetMethod(nameof(Price))!.GetParameters()[0].DefaultValue);
        delegate*<int, int> pointer = &Chain;
        P(pointer(3));
    }
}
