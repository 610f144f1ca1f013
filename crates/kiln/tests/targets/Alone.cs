// For --static. With an argument, it needs that culture.
using System.Globalization;
using System.Runtime.InteropServices;

if (args is [string culture])
    Console.WriteLine(new CultureInfo(culture).TextInfo.ToUpper('i'));

int result = 0;
var thread = new Thread(() => result = abs(-3));
thread.Start();
thread.Join();
Console.WriteLine(result);
Console.WriteLine(File.ReadAllText("/proc/self/maps").Contains("libc.so") ? "shared C library" : "no shared C library");
try
{
    NativeLibrary.Load("libm.so.6");
}
catch (DllNotFoundException error)
{
    Console.WriteLine(error.Message.Split('\n')[1]);
}

[DllImport("libc")]
static extern int abs(int number);
