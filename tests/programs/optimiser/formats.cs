// Constant formats are parsed at compile time, and their items need no boxes.
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Text;

enum Colour : short { Red = -1, Green, Blue }
[Flags] enum Sides { Left = 1, Right = 2 }

struct Counter : IFormattable
{
    int count;
    public string ToString(string? format, IFormatProvider? provider) => $"{format}#{++count}";
}

readonly struct TwoFaced(int length) : ISpanFormattable
{
    public string ToString(string? format, IFormatProvider? provider) => $"string({format ?? "null"})";

    public bool TryFormat(Span<char> destination, out int written, ReadOnlySpan<char> format, IFormatProvider? provider)
    {
        written = destination.Length < length ? 0 : length;
        destination[..written].Fill('s');
        return written > 0;
    }
}

sealed class Noisy(string? name)
{
    public override string? ToString() { Console.Write($"<{name}>"); return name; }
}

sealed class Shouting : IFormatProvider, ICustomFormatter
{
    public object? GetFormat(Type? type) { Console.Write($"[{type!.Name}]"); return type == typeof(ICustomFormatter) ? this : null; }
    public string Format(string? format, object? value, IFormatProvider? provider) => value is int or null ? $"{value}!{format ?? "null"}" : null!;
}

readonly struct ProviderName : IFormattable
{
    public string ToString(string? format, IFormatProvider? provider) => provider?.GetType().Name ?? "no provider";
}

sealed class Eavesdropper : StringWriter
{
    public override void WriteLine(string format, object? first, object? second) => Write($"({format}; {first}; {second})");
}

static class Program
{
    // ir-lacks: box
    // ir-lacks: FormatHelper
    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Listed(int count, double price, Colour colour) => string.Format("{0,5:D3} at {1:F2} in {2,-6}|{{{0:X}}}", count, price, colour);

    // ir-lacks: box
    // ir-lacks: FormatHelper
    [MethodImpl(MethodImplOptions.NoInlining)]
    static string InSpan(IFormatProvider? provider, int count, string? name) =>
        string.Format(provider, "{4}{3 , 4 }{2:}{1,-3}{0:N1}", count, count > 0 ? name : "none", 'c', true, 2.5m);

    // ir-lacks: box
    // ir-lacks: AppendFormat
    [MethodImpl(MethodImplOptions.NoInlining)]
    static StringBuilder Built(StringBuilder builder, long count) => builder.AppendFormat("{0,-4}|{1,9}|{2:x}", count, new TwoFaced(2), new TwoFaced(3));

    // ir-lacks: box
    // ir-lacks: new_array "System.Object[]"
    // ir-lacks: FormatHelper
    [MethodImpl(MethodImplOptions.NoInlining)]
    static string InArray(int count) => string.Format("{1} {0}", new object[] { count, 1.5f });

    // ir-lacks: box
    // ir-lacks: ArrayPool
    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Interpolated(int count, Colour colour) => $"{count:D4} {colour,7} {count / 8.0:F1}";

    // ir-lacks: box
    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Nullables(int? count, Colour? colour, Counter? counter) => string.Format("{0,4:D2}|{1}|{2:a}{2:b}|{0}", count, colour, counter);

    // ir-lacks: box
    [MethodImpl(MethodImplOptions.NoInlining)]
    static string NullableInSpan(IFormatProvider? provider, int? count) => string.Format(provider, "{0}{1}{2}{3,-3}|", 1, 2, 3, count);

    // The boxes are made only for a writer of the program's own.
    // ir-has: StringComposer
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Printed(int count, double price)
    {
        Console.Write("{0}:", count);
        Console.WriteLine("{0,3} at {1:F2}", count, price);
        Console.WriteLine("{3}{2}{1}{0}", count, price, 'c', Colour.Red);
        Console.WriteLine("{0}", new ProviderName());
    }

    // ir-has: box
    [MethodImpl(MethodImplOptions.NoInlining)]
    static string NotConstant(string format, int count) => string.Format(format, count);

    static void Try(Func<string> action)
    {
        try { Console.WriteLine(action()); }
        catch (Exception error) { Console.WriteLine($"{error.GetType().Name}: {error.Message}"); }
    }

    static bool AllocatesOnlyResult(Func<string> action)
    {
        string text = action();
        long start = GC.GetAllocatedBytesForCurrentThread();
        GC.KeepAlive(new string(text.AsSpan()));
        long middle = GC.GetAllocatedBytesForCurrentThread();
        GC.KeepAlive(action());
        return GC.GetAllocatedBytesForCurrentThread() - middle == middle - start;
    }

    static string Nested(int depth) => depth == 0 ? "." : $"({Nested(depth - 1)}{depth})";

    static void Main()
    {
        var odd = new NumberFormatInfo { NegativeSign = "minus", NumberDecimalSeparator = "::" };
        Console.WriteLine(Listed(-7, 1.005, Colour.Red) + Listed(123456, -0.001, (Colour)9) + InArray(3) + Interpolated(-12, Colour.Blue));
        Console.WriteLine(InSpan(null, 1234, null) + InSpan(odd, -5, "x") + InSpan(new Shouting(), 1, "y"));
        Console.WriteLine(Built(Built(new StringBuilder(), -1), 1L << 40).AppendFormat(new Shouting(), "{0,5:q}{1}", 1, 2.5));
        Console.WriteLine(AllocatesOnlyResult(() => Interpolated(5, Colour.Green)));
        Console.WriteLine(Nullables(3, Colour.Blue, new Counter()) + Nullables(null, null, null) + Nullables(-1, null, new Counter()));
        Console.WriteLine(NullableInSpan(null, 4) + NullableInSpan(odd, null) + NullableInSpan(new Shouting(), null) + NullableInSpan(new Shouting(), 5));

        Printed(1, 2.5);
        TextWriter console = Console.Out, eavesdropper = new Eavesdropper();
        Console.SetOut(eavesdropper);
        Printed(2, 3.5);
        Console.SetOut(console);
        Console.Write(eavesdropper);
        Try(() => { Console.WriteLine("{0} {1}", new Noisy("printed")); return ""; });
        Try(() => { Console.Write(null!, 1, 2, 3); return ""; });

        object shared = new Counter();
        Console.WriteLine(string.Format("{0:a} {0:b}", new Counter()) + string.Format(" {0}", shared) + $" {shared} {new Counter():c}");
        Console.WriteLine(string.Format("{0:f}|{0,-5}|{0,15:g}|{1}|{2}", new TwoFaced(3), new TwoFaced(300), new TwoFaced(200)));
        Console.WriteLine($"{new TwoFaced(3),5}|{new TwoFaced(700)}".Length);
        Console.WriteLine(string.Format("{2}{1,3}{0}{1}", new Noisy("a"), new Noisy(null), new Noisy("c")));
        Console.WriteLine($"{Sides.Left | Sides.Right} {Sides.Left} {(Sides)8} {Colour.Blue:D} {Colour.Red:X} " + Colour.Red + (Colour)5 + Sides.Right);
        Console.WriteLine(string.Create(new Shouting(), $"{1:D2} {"s"} {2.5} {Colour.Red}") + string.Create(odd, stackalloc char[4], $"{-1} {-1.25:F1} {-1.26:F1}"));
        Console.WriteLine(Nested(12) + $"{new string('w', 100_000)}{1}".Length);
        Console.WriteLine(FormattableString.Invariant($"{1.5,6:F2}{-3:D2}") + string.Format("", 1) + string.Format("{0}", (object?)null));

        Try(() => string.Format("{0} {1}", new Noisy("first")));
        Try(() => string.Format("{0} {", new Noisy("first")));
        Try(() => string.Format("{0:Q}", 1));
        Try(() => string.Format("{0:Q}", Colour.Red));
        Try(() => string.Format("{0}", (object[])null!));
        Try(() => NotConstant(null!, 1));
        foreach (string format in (string[])
            ["}", "a}b", "{", "{a}", "{0", "{0,", "{0,-}", "{0,- 1}", "{0:{}", "{0:x", "{0 1}", "{1}", "{0}}", "{0}}}", "{{0}}", "{0:D3}}}",
             "{00 , -04 :x2}|", "{0,-0}", "{12345678}", "{0,12345678}", "{ 0}", "{0:}", "{0:\0}", "{0:D0}", "{0:d9}", "{0:D12}", "{0:0.0}"])
        {
            Try(() => NotConstant(format, 42));
        }
    }
}
