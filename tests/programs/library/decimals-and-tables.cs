// Decimals as text, hash tables whose order and capacity can be seen, and the edges of other short cuts.
using System.Globalization;
using System.Runtime.Serialization;
using System.Text;
#pragma warning disable SYSLIB0050, SYSLIB0051 // Only serialization shows some capacities.

var random = new Random(11);
NumberFormatInfo[] providers =
[
    NumberFormatInfo.InvariantInfo, new() { NumberDecimalSeparator = ",", NumberGroupSeparator = "." },
    new() { NumberGroupSizes = [3, 2] }, new() { NumberNegativePattern = 0, NumberGroupSeparator = "" }, new() { NegativeSign = "~" },
];
decimal[] edges = [0m, -0.00m, -0.004m, 0.005m, -0.5m, 999.995m, 1000m, ulong.MaxValue, ulong.MaxValue + 1m, 18.446744073709551615m, decimal.MinValue];
decimal[] numbers = [.. edges, .. Enumerable.Range(0, 500).Select(_ => RandomDecimal())];
foreach (var provider in providers)
{
    var (text, bytes) = (new StringBuilder(), new byte[12]);
    foreach (decimal number in numbers)
    {
        foreach (string format in new[] { "", "F", "F0", "f2", "F9", "N", "N0", "n2", "N9", "N12", "G3" })
        {
            string written = number.ToString(format, provider);
            text.Append(provider, $"{written} {number.TryFormat(bytes, out int length, format, provider)} {Encoding.UTF8.GetString(bytes, 0, length)}");
            text.Append(decimal.TryParse(written, provider, out decimal read) ? string.Join(' ', decimal.GetBits(read)) : "?");
        }
        text.Append(provider, $"{(int)(number % 1e9m)}|{(long)(number % 1e8m):D5}|{(double)number:F2}|{(float)number,-9:F0}|");
    }
    Console.WriteLine($"{text.Length} {Digest(text.ToString())}");
}
foreach (string text in new[] { "", "-", "1.", ".5", "-0.0", "007.50", "1.5 ", "1,5", "1e2", "9999999999999999999", "99999999999999999999" })
{
    Console.Write(decimal.TryParse(text, CultureInfo.InvariantCulture, out decimal read) ? $"{read}/{decimal.IsNegative(read)} " : "no ");
}
Console.WriteLine();

foreach (int count in new[] { 0, 3, 4, 40, 500 })
{
    var (set, map) = (new HashSet<int>(Enumerable.Range(0, count)), Enumerable.Range(0, count).ToDictionary(key => $"k{key}"));
    foreach (int step in new[] { 5, 3, 2 })
    {
        set.RemoveWhere(item => item % step == 0);
        map.Remove($"k{step}");
        map[new string('é', step * count)] = step;
        var copy = new HashSet<int>(set) { -1, -2 };
        Console.Write($"{Digest(string.Join(' ', copy))} {Digest(string.Join(' ', map))} {copy.Capacity} {map.Capacity} {Saved(copy)} {Saved(map)} ");
        Console.Write($"{map.Keys.Count(key => map.GetAlternateLookup<ReadOnlySpan<char>>().ContainsKey($"{key}x".AsSpan(..^1)))}, ");
    }
    set.TrimExcess();
    Console.WriteLine($"{set.Capacity} {set.Count(set.Contains)}");
}

Task<int> one = Task.FromResult(1), failed = Task.FromException<int>(new IOException());
foreach (var all in new[] { Task.WhenAll(one, Task.FromResult(2)), Task.WhenAll(one, failed), Task.WhenAll(one, new TaskCompletionSource<int>().Task) })
{
    Console.WriteLine($"{all.Status} {all.CreationOptions} {all.GetType().Name} {(all.IsCompletedSuccessfully ? all.Result.Sum() : 0)}");
}

decimal RandomDecimal()
{
    ulong digits = (ulong)random.NextInt64() * 2 >> random.Next(64);
    return new((int)digits, (int)(digits >> 32), 0, random.Next(2) == 0, (byte)random.Next(22));
}

static string Saved(ISerializable table)
{
    var (info, text) = (new SerializationInfo(table.GetType(), new FormatterConverter()), "");
    table.GetObjectData(info, default);
    foreach (var entry in info) text += $"{entry.Name[0]}{entry.ObjectType.Name[0]}{entry.Value as int? ?? (entry.Value as Array)?.Length}";
    return text;
}

static int Digest(string text) => text.Aggregate(0, (digest, character) => digest * 31 + character);
