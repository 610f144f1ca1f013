// Culture-sensitive comparison and search under each option, and the special cases of casing.
using System.Globalization;

CompareInfo compare = CultureInfo.InvariantCulture.CompareInfo;
(string Text, string Pattern)[] pairs =
[
    ("Apple", "a"), ("résumé", "e"), ("o\u0308x", "o"), ("a\r\nb", "\n"), ("a-b$", "ab"), ("ab", "\u200D"), ("", "\0"),
    ("\0ab\0", "ab"), ("あ", "ア"), ("が", "ガ"), ("ｱ", "ア"), ("Ａ", "ａ"), ("！", "!"), ("ﾡ", "ㄱ"), ("\U0001F1EB\U0001F1F7", "\U0001F1F7"),
];
CompareOptions[] options =
[
    CompareOptions.None, CompareOptions.IgnoreCase, CompareOptions.IgnoreNonSpace, CompareOptions.IgnoreSymbols,
    CompareOptions.IgnoreKanaType, CompareOptions.IgnoreWidth, CompareOptions.IgnoreCase | CompareOptions.IgnoreKanaType | CompareOptions.IgnoreWidth,
];
foreach (CompareOptions option in options)
{
    Console.WriteLine(option);
    foreach ((string text, string pattern) in pairs)
    {
        Console.WriteLine(
            $"  {compare.Compare(text, pattern, option)} {compare.GetHashCode(text, option) == compare.GetHashCode(pattern, option)}"
            + $" {compare.IndexOf(text, pattern, option, out int length)}+{length} {compare.LastIndexOf(text, pattern, option, out length)}+{length}"
            + $" {compare.IsPrefix(text, pattern, option, out length)}+{length} {compare.IsSuffix(text, pattern, option, out length)}+{length}");
    }
}

const string Letters = "iIıİſßéΣ\U00010428\uD800";
foreach (string name in new[] { "", "en-US", "tr-TR" })
{
    TextInfo casing = new CultureInfo(name).TextInfo;
    Console.WriteLine(casing.ToUpper(Letters) + " " + casing.ToLower(Letters));
}
Console.WriteLine(string.Join(" ", new[] { ("ı", "I"), ("ſ", "S"), ("ж", "Ж") }.Select(pair => pair.Item1.Equals(pair.Item2, StringComparison.OrdinalIgnoreCase))));

// All pairs of characters, and of short texts that mix cases, marks and characters that ICU ignores.
string[] singles = [.. Enumerable.Range(0, 130).Select(code => ((char)code).ToString())];
string[] parts = ["", "a", "A", "l", "L", "=", "-", "7", "\0", "\u0301", "\u0338", "\u00B7"];
string[] mixed = [.. from x in parts from y in parts from z in parts[..3] select x + y + z];
string[] longer = [.. from x in parts[..5] from y in parts[^5..] from z in parts[..3] select "ab" + x + y + z];
foreach (string name in new[] { "", "en-GB", "en-US-POSIX", "da-DK" })
    foreach (CompareOptions option in options[..2])
        Console.WriteLine(string.Join(" ", new[] { singles, mixed }.Select(texts => Digest(texts, (x, y) => CompareInfo.GetCompareInfo(name).Compare(x, y, option)))));
Console.WriteLine(Digest(longer, string.CompareOrdinal));

static long Digest(string[] texts, Comparison<string> order)
{
    long digest = 0;
    foreach (string x in texts)
        foreach (string y in texts) digest = digest * 31 + order(x, y);
    return digest;
}
