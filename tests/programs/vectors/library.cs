// The class library's vectorised algorithms, over lengths and positions on both sides of every vector boundary.
using System.Buffers;
using System.Buffers.Text;
using System.Collections;
using System.Numerics;
using System.Text;

var digests = new SortedDictionary<string, ulong>(StringComparer.Ordinal);
var random = new Random(7);
SearchValues<char> asciiSet = SearchValues.Create("aeiou0123_-"), wideSet = SearchValues.Create("aé€ж中ß\u0100z");
SearchValues<byte> byteSet = SearchValues.Create([1, 7, 65, 97, 128, 200, 255]);
SearchValues<string> words = SearchValues.Create(["abc", "cab", "eaa", "bbbb"], StringComparison.Ordinal);

for (int length = 0; length < 200; length += length < 70 ? 1 : 13)
{
    foreach (string alphabet in new[] { "bcdfg", "abcde", "bcdXYZ bcd_", "bcdfghé", "bcé€ж中\ud83d\ude00\0\u0162" })
    {
        char[] letters = new char[length];
        for (int i = 0; i < length; i++) letters[i] = alphabet[random.Next(random.Next(8) == 0 ? alphabet.Length : 3)];
        Strings(new string(letters));
        Encodings(new string(letters));
    }
    byte[] bytes = new byte[length];
    random.NextBytes(bytes);
    Bytes(bytes);
    Numbers(bytes.Select(x => (x - 100) * 9973).ToArray());
}
foreach (var (name, digest) in digests) Console.WriteLine($"{name} {digest:x}");

void Strings(string text)
{
    ReadOnlySpan<char> span = text;
    Note("IndexOf", text.IndexOf('e'), text.IndexOf('€'), text.IndexOf('\0'), text.LastIndexOf('X'));
    Note("IndexOfAny", span.IndexOfAny('e', 'Y'), span.IndexOfAny('e', 'Y', 'é'), span.LastIndexOfAny("e_Zжg"));
    Note("IndexOfAnyExcept", span.IndexOfAnyExcept('b', 'c', 'd'), span.LastIndexOfAnyExcept('b', 'c'));
    Note("IndexOfAnyInRange", span.IndexOfAnyInRange('A', 'Z'), span.IndexOfAnyExceptInRange('a', 'f'));
    Note("SearchValues", span.IndexOfAny(asciiSet), span.LastIndexOfAny(asciiSet), span.IndexOfAnyExcept(asciiSet));
    Note("SearchValues wide", span.IndexOfAny(wideSet), span.LastIndexOfAny(wideSet));
    Note("SearchValues strings", span.IndexOfAny(words));
    Note("substring", span.IndexOf("cdb"), span.LastIndexOf("bb"), span.IndexOf("CDB", StringComparison.OrdinalIgnoreCase));
    string other = text.Replace('d', 'D');
    Note("compare", string.CompareOrdinal(text, other), span.CommonPrefixLength(other), span.Count('c'));
    Note("equality", text == other ? 1 : 0, text.Equals(other, StringComparison.OrdinalIgnoreCase) ? 1 : 0);
    NoteText("Replace", other);
    NoteText("Split", string.Join('|', text.Split('c', ' ')));
    NoteText("Reverse", string.Create(text.Length, text, (chars, source) => { source.CopyTo(chars); chars.Reverse(); }));
    char[] upper = new char[text.Length];
    Note("Ascii", (int)Ascii.ToUpper(text, upper, out int written), written, Ascii.IsValid(text) ? 1 : 0);
    NoteText("Ascii.ToUpper", new string(upper, 0, written));
}

void Encodings(string text)
{
    foreach (Encoding encoding in new[] { Encoding.UTF8, Encoding.ASCII, Encoding.Latin1 })
    {
        byte[] bytes = encoding.GetBytes(text);
        NoteText(encoding.WebName, Convert.ToHexString(bytes) + encoding.GetString(bytes) + encoding.GetByteCount(text));
    }
}

void Bytes(byte[] bytes)
{
    Span<byte> span = bytes;
    Note("bytes", span.IndexOf((byte)7), span.LastIndexOf((byte)9), span.IndexOfAny(byteSet), span.LastIndexOfAny(byteSet));
    NoteText("invalid UTF-8", Encoding.UTF8.GetString(bytes));
    string hex = Convert.ToHexStringLower(bytes), base64 = Convert.ToBase64String(bytes), url = Base64Url.EncodeToString(bytes);
    NoteText("hex", hex + Convert.FromHexString(hex).SequenceEqual(bytes));
    byte[] decoded = new byte[bytes.Length + 3];
    Note("base64 status", (int)Base64.DecodeFromUtf8(Encoding.ASCII.GetBytes(base64), decoded, out int read, out int count), read, count);
    NoteText("base64", base64 + url + Convert.ToHexString(decoded) + Base64Url.DecodeFromChars(url).SequenceEqual(bytes));
    byte[] reversed = (byte[])bytes.Clone();
    Array.Reverse(reversed);
    Note("SequenceCompareTo", Math.Sign(span.SequenceCompareTo(reversed)));
    bool[] flags = new bool[bytes.Length * 8];
    new BitArray(bytes).Xor(new BitArray(reversed)).Not().CopyTo(flags, 0);
    new BitArray(flags).CopyTo(reversed, 0);
    NoteText("BitArray", Convert.ToHexString(reversed));
    if (bytes.Length < 16) return;
    NoteText("Guid", new Guid(span[..16]).ToString());
    Note("Crc32C", BitOperations.Crc32C(1, BitConverter.ToUInt64(span)), BitOperations.Crc32C(2, bytes[0]));
    ulong x = BitConverter.ToUInt64(span), y = BitConverter.ToUInt64(span[8..]);
    NoteText("wide arithmetic", $"{Math.BigMul(x, y)} {new UInt128(x, y) / (y | 1)} {(decimal)x / (y | 1)} {(decimal)x / (uint)(y | 1)}");
}

void Numbers(int[] numbers)
{
    if (numbers.Length == 0) return;
    long[] longs = Array.ConvertAll(numbers, x => (long)x << 20);
    Note("LINQ", numbers.Sum(), numbers.Min(), numbers.Max(), longs.Sum(), longs.Max(), (long)(numbers.Average() * 64));
    Note("Array.IndexOf", Array.IndexOf(numbers, numbers[^1]), Array.LastIndexOf(longs, longs[0]));
    Array.Reverse(longs);
    numbers.AsSpan(numbers.Length / 3).Fill(5);
    Note("Reverse and Fill", [.. longs, .. numbers, .. Enumerable.Range(3, numbers.Length).ToArray()]);
}

void NoteText(string name, string text)
{
    foreach (char letter in text) Note(name, letter);
}

void Note(string name, params ReadOnlySpan<long> values)
{
    ulong digest = digests.GetValueOrDefault(name);
    foreach (long value in values) digest = BitOperations.RotateLeft(digest ^ (ulong)value, 23) * 0x9e3779b97f4a7c15 + 1;
    digests[name] = digest;
}
