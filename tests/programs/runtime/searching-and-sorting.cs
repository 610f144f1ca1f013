// The short cuts that split text, search it for a set of characters and sort integers, over many lengths and patterns.
using System.Buffers;

ulong state = 1;
int Next(int limit) => (int)(((state = state * 6364136223846793005 + 1442695040888963407) >> 33) % (ulong)limit);

const string Letters = "abcdefgh ,;\0\u012c\u2c20\uffff";
SearchValues<char>[] sets = [SearchValues.Create(" ,;0123789"), SearchValues.Create("\0acegikmo"), SearchValues.Create("abcdefghxz")];
long splits = 0, places = 0;
for (int round = 0; round < 3000; round++)
{
    var letters = new char[round % 200];
    for (int i = 0; i < letters.Length; i++) letters[i] = Letters[Next(Next(1 + round % 23) == 0 ? Letters.Length : 8)];
    string text = new(letters);
    foreach (string[] parts in (string[][])[text.Split(','), text.Split(' ', '\0'), text.Split(' ', ';', '\uffff')])
    {
        foreach (string part in parts) splits = splits * 31 + part.Length;
    }
    foreach (SearchValues<char> set in sets) places = (places * 31 + text.AsSpan().IndexOfAny(set)) * 31 + text.AsSpan().IndexOfAnyExcept(set);
}
Console.WriteLine($"{splits} {places}");

Sort(key => (int)key, key => key);
Sort(key => (ulong)key << 40, key => (long)key);
Sort(key => (sbyte)key, key => key);
Sort(key => (char)key, key => key);

void Sort<T>(Func<long, T> make, Func<T, long> read)
{
    long digest = 0;
    for (int round = 0; round < 240; round++)
    {
        var keys = new T[round < 200 ? round / 2 : Next(3000)];
        for (int i = 0; i < keys.Length; i++)
        {
            keys[i] = make((round % 6) switch
            {
                0 => Next(int.MaxValue) - (1 << 30),
                1 => Next(3),
                2 => i,
                3 => -i,
                4 => Math.Min(i, keys.Length - i),
                _ => i % 17 == 0 ? Next(1000) : i,
            });
        }
        keys.AsSpan(keys.Length / 16).Sort();
        foreach (T key in keys) digest = digest * 31 + read(key);
    }
    Console.WriteLine(digest);
}
