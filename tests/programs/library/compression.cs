// Deflate, gzip, Brotli and zip archives, through the native library that the build puts beside the program.
using System.IO.Compression;

byte[] text = System.Text.Encoding.UTF8.GetBytes(string.Concat(Enumerable.Range(0, 2000).Select(i => $"line {i % 37}\n")));

void RoundTrip(string name, Func<Stream, CompressionMode, Stream> wrap)
{
    var (packed, unpacked) = (new MemoryStream(), new MemoryStream());
    using (Stream writer = wrap(packed, CompressionMode.Compress))
        writer.Write(text);
    byte[] bytes = packed.ToArray();
    wrap(new MemoryStream(bytes), CompressionMode.Decompress).CopyTo(unpacked);
    Console.WriteLine($"{name}: {bytes.Length} {unpacked.ToArray().AsSpan().SequenceEqual(text)}");
}

RoundTrip("deflate", (stream, mode) => new DeflateStream(stream, mode));
RoundTrip("gzip", (stream, mode) => new GZipStream(stream, mode));
RoundTrip("brotli", (stream, mode) => new BrotliStream(stream, mode));
try { new GZipStream(new MemoryStream(text), CompressionMode.Decompress).ReadByte(); }
catch (InvalidDataException e) { Console.WriteLine(e.Message); }

var file = new MemoryStream();
using (var archive = new ZipArchive(file, ZipArchiveMode.Create, leaveOpen: true))
using (Stream entry = archive.CreateEntry("folder/text.txt").Open())
    entry.Write(text);
ZipArchiveEntry read = new ZipArchive(file).Entries.Single();
Console.WriteLine($"{read.FullName} {read.Length} {read.Crc32:x} {new StreamReader(read.Open()).ReadLine()}");
