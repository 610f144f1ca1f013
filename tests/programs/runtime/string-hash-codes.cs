// A string's hash code depends on all of its text and on nothing else, at every length.
static class Program
{
    static void Main()
    {
        int agreeing = 0, blind = 0;
        for (int length = 0; length <= 70; length++)
        {
            string text = string.Concat(Enumerable.Range(0, length).Select(i => (char)('a' + i % 26)));
            int hash = text.GetHashCode();
            if (hash == string.GetHashCode($"<{text}>".AsSpan(1, length)) && hash == StringComparer.Ordinal.GetHashCode(text)
                && ("é" + text).GetHashCode(StringComparison.OrdinalIgnoreCase) == ("É" + text.ToUpperInvariant()).GetHashCode(StringComparison.OrdinalIgnoreCase))
            {
                agreeing++;
            }
            for (int at = 0; at < length; at++)
            {
                // Two changes in the same byte, so that one chance collision does not count.
                if (Changed(text, at, 1) == hash && Changed(text, at, 2) == hash) blind++;
                if (Changed(text, at, 0x100) == hash && Changed(text, at, 0x8000) == hash) blind++;
            }
        }
        Console.WriteLine($"{agreeing} lengths agree, {blind} bytes are ignored");
        Console.WriteLine(Spreads(i => new string('\0', i)));
        Console.WriteLine(Spreads(i => ((char)i).ToString()));
        Console.WriteLine(Spreads(i => $"key{i}"));
        Console.WriteLine(Spreads(i => $"{i:D4} and a tail that is the same for all of them"));
        Console.WriteLine(Spreads(i => $"{i / 64:D16}{i % 64:D16}"));
    }

    static int Changed(string text, int at, int bits) => $"{text[..at]}{(char)(text[at] ^ bits)}{text[(at + 1)..]}".GetHashCode();

    /// <summary>Whether nearly all hash codes differ, and each bit is set in about half of them.</summary>
    static bool Spreads(Func<int, string> text)
    {
        const int Count = 4096;
        int[] hashes = [.. Enumerable.Range(0, Count).Select(i => text(i).GetHashCode())];
        return hashes.Distinct().Count() > Count - 6
            && Enumerable.Range(0, 32).All(bit => Math.Abs(hashes.Count(hash => (hash >> bit & 1) != 0) - Count / 2) < Count / 10);
    }
}
