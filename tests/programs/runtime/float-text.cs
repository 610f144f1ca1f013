// The short cuts that write and read floats, at their edges and over many values.
using System.Buffers.Text;
using System.Globalization;
using System.Text;

ulong state = 1;
ulong Next() => state = state * 6364136223846793005 + 1442695040888963407;
long Digest(long digest, string text)
{
    foreach (char letter in text) digest = digest * 31 + letter;
    return digest;
}

var plain = CultureInfo.InvariantCulture;
var comma = new NumberFormatInfo { NumberDecimalSeparator = ",", NumberGroupSeparator = "." };
var commaTwice = new NumberFormatInfo { NumberDecimalSeparator = ",", NumberGroupSeparator = "," };
foreach (double edge in (double[])
    [1e-4, 9.999999e-5, 1e-5, 0.1, 0.3, 0.5, 1, 2, 1024, 1e7, 1.6777216e7, 1e8, 1e9, 123456789, 999999999999999, 1e15, 1e16, 0.1 + 0.2, 5e-324,
     1.0 / 3, -2.5, 1 / 1024.0, 1 / 8192.0, 2097152.25, 8388607.5, 562949953421311.9])
{
    Console.WriteLine($"{edge} {(float)edge} {edge:R} {(float)edge:G} {(Half)edge} {edge.ToString(comma)}");
}
foreach (string text in (string[])
    ["0", "-0", "-0.0", "1.", ".5", "-", "", " 1.5 ", "1.5x", "+1", "1e3", "1,000.5", "1,5", "1.5\0", "00012.50", "0.0000000000000000001",
     "9007199254740993", "9007199254740992.5", "9999999999999999999", "18446744073709551616", "16777217", "0.1234567890123456789", "65520"])
{
    bool isDouble = double.TryParse(text, plain, out double wide), isSingle = float.TryParse(text, comma, out float single);
    bool isHalf = Half.TryParse(text, plain, out Half half), isTwice = double.TryParse(text, commaTwice, out double twice);
    bool isUtf8 = Utf8Parser.TryParse(Encoding.UTF8.GetBytes(text), out double read, out int length);
    bool isWhole = double.TryParse(text, NumberStyles.Integer, plain, out _);
    Console.WriteLine($"{isDouble} {wide} {isSingle} {single} {isHalf} {half} {isTwice} {twice} {isUtf8} {read} {length} {isWhole}");
}

long written = 0, parsed = 0;
Span<byte> bytes = stackalloc byte[24];
for (int i = 0; i < 60_000; i++)
{
    double number = (i % 3) switch
    {
        0 => Math.ScaleB((long)Next() >> (int)(Next() >> 58), -(int)(Next() >> 57)),
        1 => ((long)Next() >> (int)(Next() >> 58)) / Math.Pow(10, (int)(Next() >> 60)),
        _ => Math.ScaleB(1, i / 3 % 70 - 17) * (1 + (i % 5 - 2) * Math.ScaleB(1, i % 2 == 0 ? -52 : -23)),
    };
    bool fits = number.TryFormat(bytes[..(i % 25)], out int count, default, plain);
    written = Digest(written, $"{number} {(float)number} {fits} {Encoding.UTF8.GetString(bytes[..count])}");

    string digits = (Next() >> (int)(Next() >> 58)).ToString(plain);
    string text = digits.Insert((int)(Next() >> 40) % digits.Length + 1, ".") + (i % 2 == 0 ? "5" : "");
    Utf8Parser.TryParse(Encoding.UTF8.GetBytes(text + ","), out double read, out int length);
    parsed = parsed * 31 + BitConverter.DoubleToInt64Bits(double.Parse(text, plain)) + BitConverter.SingleToInt32Bits(float.Parse(text, plain));
    parsed = parsed * 31 + BitConverter.DoubleToInt64Bits(read) + length;
}
Console.WriteLine($"{written} {parsed}");
