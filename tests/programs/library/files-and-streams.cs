// Files, directories, streams, memory maps and tar archives, all inside a fresh temporary directory.
using System.Formats.Tar;
using System.IO.MemoryMappedFiles;
using System.Text;

static class Program
{
    static void P(string label, object? v) => Console.WriteLine(label + ": " + v);
    static void T(string label, Action a) { try { a(); P(label, "no throw"); } catch (Exception e) { P(label, e.GetType().Name); } }
    static string Tree(string dir) => string.Join(" ", Directory.EnumerateFiles(dir, "*", SearchOption.AllDirectories).Select(f => Path.GetRelativePath(dir, f)).Order(StringComparer.Ordinal));

    static async Task Main()
    {
        string root = Directory.CreateTempSubdirectory().FullName;
        string At(string name) => Path.Combine(root, name);
        try
        {
            Directory.CreateDirectory(At("src/deep"));
            File.WriteAllText(At("src/a.txt"), "one\r\ntwo\n"); File.AppendAllLines(At("src/a.txt"), ["drei ü"]);
            P("lines", string.Join("|", File.ReadLines(At("src/a.txt")))); P("length", new FileInfo(At("src/a.txt")).Length);
            await File.WriteAllTextAsync(At("src/deep/é.txt"), "wide", Encoding.Unicode);
            P("byte order mark", Convert.ToHexString(File.ReadAllBytes(At("src/deep/é.txt"))[..4]) + " " + await File.ReadAllTextAsync(At("src/deep/é.txt")));
            using (var w = new BinaryWriter(File.Create(At("b.bin")))) { w.Write(0x01020304); w.Write("hi"); w.Write(1.5); w.Write(7.25m); w.Write7BitEncodedInt(300); }
            using (var r = new BinaryReader(File.OpenRead(At("b.bin")))) { P("binary", $"{r.ReadInt32():X} {r.ReadString()} {r.ReadDouble()} {r.ReadDecimal()} {r.Read7BitEncodedInt()}"); T("past the end", () => r.ReadByte()); }
            var fs = new FileStream(At("c.bin"), FileMode.CreateNew, FileAccess.ReadWrite, FileShare.None, 16, useAsync: true);
            fs.Seek(100, SeekOrigin.Begin); await fs.WriteAsync(new byte[] { 1, 2, 3 }); fs.Position = 99;
            P("seek leaves zeros", $"{fs.ReadByte()} {fs.ReadByte()} {fs.Length}"); T("sharing violation", () => File.OpenRead(At("c.bin")).Dispose());
            await fs.DisposeAsync(); T("use after dispose", () => fs.ReadByte());
            using (var map = MemoryMappedFile.CreateFromFile(At("c.bin"))) using (var view = map.CreateViewAccessor()) view.Write(8, 0x4142);
            using (var h = File.OpenHandle(At("c.bin"))) { var two = new byte[2]; RandomAccess.Read(h, two, 8); P("mapped write", Encoding.ASCII.GetString(two)); }
            T("missing file", () => File.ReadAllText(At("none"))); T("missing directory", () => File.WriteAllText(At("no/x"), ""));
            T("copy onto existing", () => File.Copy(At("b.bin"), At("c.bin"))); T("delete non-empty", () => Directory.Delete(At("src")));
            File.Move(At("b.bin"), At("src/b.bin")); P("tree", Tree(root)); P("pattern", Directory.GetFiles(At("src"), "*.txt", SearchOption.AllDirectories).Length);
            File.SetLastWriteTimeUtc(At("c.bin"), new DateTime(2010, 1, 2, 3, 4, 5, DateTimeKind.Utc)); P("time stamp", File.GetLastWriteTimeUtc(At("c.bin")).ToString("s"));
            File.SetUnixFileMode(At("c.bin"), UnixFileMode.UserRead | UnixFileMode.UserWrite); P("mode", File.GetUnixFileMode(At("c.bin")));
            File.CreateSymbolicLink(At("link"), "src/a.txt"); P("link", new FileInfo(At("link")).LinkTarget + " " + File.ReadAllLines(At("link")).Length);
            P("paths", $"{Path.GetExtension("x.tar.gz")} {Path.ChangeExtension("a/b.c", "d")} {Path.GetRelativePath(root, Path.GetFullPath(At("src/../q")))}");
            byte[] data = Encoding.ASCII.GetBytes(string.Concat(Enumerable.Range(0, 8000).Select(i => $"row {i % 97};")));
            var tar = new MemoryStream();
            using (var w = new TarWriter(tar, leaveOpen: true)) w.WriteEntry(new PaxTarEntry(TarEntryType.RegularFile, "rows") { DataStream = new MemoryStream(data) });
            tar.Position = 0; var entry = new TarReader(tar).GetNextEntry()!; P("tar", entry.Name + " " + entry.Length);
            T("fixed memory stream", () => new MemoryStream(new byte[2]).Write(data));
        }
        finally { Directory.Delete(root, true); }
        P("cleaned up", !Directory.Exists(root));
    }
}
