// The bytes that Console writes: surrogates split between calls, long text, other writers and other encodings.
using System.Text;

Console.WriteLine("é € \U0001F600");
Console.Write('\uD83D');
Console.Write('\uDE00');
Console.WriteLine("|\uD83D|\uDE00|\uD83D\uD83D\uDE00|\uD83D");
Console.Write('\uD83D');
Console.Out.Flush();
Console.WriteLine('\uDE00');
Console.WriteLine(string.Concat(Enumerable.Repeat("a€\U0001F600", 1500)));
Console.WriteLine("abcd".ToCharArray(), 1, 2);
Console.WriteLine((string?)null);
Console.WriteLine((char[]?)null);
Console.WriteLine("{0} {1,4} {2}", 1.5, -2, true);
try { Console.Write(new char[2], 1, 2); }
catch (ArgumentException e) { Console.WriteLine(e.Message); }
Console.Out.NewLine = ";\n";
Console.WriteLine(Console.Out.Encoding.WebName + " " + Console.Out.Encoding.Preamble.Length);
Console.Out.Dispose();
Console.WriteLine("still open");

var lines = Enumerable.Range(0, 4).Select(_ => new Thread(() => { for (int i = 0; i < 50; i++) Console.WriteLine("a whole line"); })).ToList();
lines.ForEach(thread => thread.Start());
lines.ForEach(thread => thread.Join());

Console.ForegroundColor = ConsoleColor.Red;
Console.WriteLine($"{Console.IsOutputRedirected} {Console.ForegroundColor} {Console.ReadLine() is null}");
Console.ResetColor();
using (Stream raw = Console.OpenStandardOutput()) raw.Write("raw\n"u8);

Console.OutputEncoding = Encoding.ASCII;
Console.WriteLine("é as ASCII");
TextWriter original = Console.Out;
var captured = new StringWriter();
Console.SetOut(captured);
Console.Write("captured");
original.WriteLine(captured);
