// Running out of stack, on any thread, aborts the program without running handlers.
using System.Runtime.CompilerServices;

var thread = new Thread(() =>
{
    try { Console.WriteLine(Descend(0)); }
    catch (Exception) { Console.WriteLine("caught"); }
    finally { Console.WriteLine("finally"); }
}, 256 * 1024);
Console.WriteLine("descending");
thread.Start();

[MethodImpl(MethodImplOptions.NoInlining)]
static int Descend(int depth) => depth < 0 ? 0 : Descend(depth + 1) / Descend(depth + 2);
