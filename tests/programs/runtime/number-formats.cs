// The short cuts for integers and fixed-point numbers, at their edges and over many values.
using System.Globalization;

ulong state = 1;
ulong Next() => state = state * 6364136223846793005 + 1442695040888963407;
long Digest(long digest, string text) => text.Aggregate(digest, (sum, letter) => sum * 31 + letter);

foreach (long edge in (long[])[0, 1, 9, 10, 9_999, 10_000, 99_999_999, 100_000_000, int.MaxValue, long.MaxValue, long.MinValue])
{
    Console.WriteLine($"{edge} {-edge} {edge:D0} {-edge:d3} {edge:D8} {edge:D9} {(int)edge} {(uint)-edge,12}");
}
foreach (double edge in (double[])
    [0, -0.0, 0.5, 1.5, 2.5, 0.125, 0.005, 0.004, -0.004, 0.0051, 0.995, 9.9999, 99_999_999.996, 1e15 + 0.3, 4503599627370497, 1e22,
     1e-30, double.Epsilon, double.NaN, double.NegativeInfinity])
{
    Console.WriteLine($"{edge:F0} {edge:F2} {edge:f8} {edge:F9} {edge:F15} {edge:F16} {edge:N3} {edge:P1} {edge:F} {edge} {(float)edge:F2} {(Half)edge:F3}");
}

var comma = new NumberFormatInfo { NumberDecimalSeparator = ",", NegativeSign = "\u2212" };
long integers = 0, fractions = 0;
for (int i = 0; i < 20_000; i++)
{
    long integer = (long)Next() >> (int)(Next() >> 58);
    integers = Digest(integers, $"{integer} {integer:D5} {(int)integer >> 5}" + string.Format(comma, "{0}", integer));
    double number = Math.ScaleB(integer, -(int)(Next() >> 58));
    float single = (float)number;
    fractions = Digest(fractions, string.Create(comma, $"{number:F0} {number:F2} {number:F7} {single:F3} {number} {single} {number:E3} {(Half)number}"));
    fractions = Digest(fractions, number.ToString("N" + i % 18) + single.ToString("P" + i % 7) + Math.ScaleB(1, i % 2000 - 1000));
}
Console.WriteLine($"{integers} {fractions}");
