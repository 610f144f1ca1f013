// Manifest resources, and strings from satellite assemblies. None of it opens the program.
using System.Collections;
using System.Globalization;
using System.Reflection;
using System.Resources;
using System.Text;

namespace App;

static class Program
{
    static void Show(string label, Func<object?> get)
    {
        try { Console.WriteLine($"{label}: {get() ?? "null"}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name} {e.Message}"); }
    }

    static void Main(string[] cultures)
    {
        Assembly self = Assembly.GetExecutingAssembly();
        Show("names", () => string.Join(" ", self.GetManifestResourceNames()));
        Show("text", () => new StreamReader(self.GetManifestResourceStream("App.note.txt")!).ReadToEnd());
        Show("by type", () => self.GetManifestResourceStream(typeof(Program), "note.txt") is { } s ? $"{s.GetType().Name} {s.Length} {s.CanWrite}" : null);
        Show("place", () => self.GetManifestResourceInfo("App.note.txt")!.ResourceLocation);
        Show("another case", () => self.GetManifestResourceStream("app.NOTE.txt"));
        Show("absent", () => self.GetManifestResourceInfo("absent"));
        Show("no name", () => self.GetManifestResourceStream(null!));
        Show("empty name", () => self.GetManifestResourceStream(""));

        var texts = new ResourceManager("App.Texts", self);
        foreach (string name in cultures)
        {
            CultureInfo.CurrentUICulture = new(name);
            Show(name, () => string.Join(" | ", new[] { "Greeting", "Farewell", "Only", "Absent" }.Select(texts.GetString)));
            Show(name, () => Library.Words.Yes(CultureInfo.CurrentUICulture));
            Show(name, () => texts.GetResourceSet(CultureInfo.CurrentUICulture, true, false)?.Cast<DictionaryEntry>().Count());
        }
        Show("bytes", () => ((byte[])texts.GetObject("Note")!).Length);
        Show("bytes as text", () => texts.GetString("Note"));
        Show("any case", () => new ResourceManager("app.texts", self) { IgnoreCase = true }.GetString("GREETING", new("fr")));
        Show("no such file", () => new ResourceManager("App.Absent", self).GetString("Greeting"));

        // The class library keeps these tables in a resource.
        Encoding.RegisterProvider(CodePagesEncodingProvider.Instance);
        Show("code page", () => Convert.ToHexString(Encoding.GetEncoding(1251).GetBytes("Привет")));
    }
}
