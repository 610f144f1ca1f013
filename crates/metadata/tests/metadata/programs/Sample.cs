// A little of everything that the reader handles. The tests name lines of this file.
using System.Runtime.InteropServices;

static class Sample
{
    static int Main(string[] args)
    {
        int total = 0;
        foreach (string argument in args)
            total += Parse(argument);
        return total;
    }

    static int Parse(string text)
    {
        try { return int.Parse(text); }
        catch (FormatException) when (text == "h\u00e9\ud800") { return Primes[text.Length]; }
        catch (OverflowException) { return getpid(); }
        finally { Console.WriteLine(text); }
    }

    static ReadOnlySpan<int> Primes => [2, 3, 5];

    [DllImport("libc", SetLastError = true)]
    static extern int getpid();

    static unsafe int TwoFiles(int[,] grid, delegate* unmanaged[Cdecl]<int, int> callback)
    {
        fixed (int* first = grid) callback(*first);
#line 100 "Other.cs"
        return grid[0, 0] switch { 0 => 7, 1 => 9, 2 => 4, _ => callback(1) };
#line default
    }

    [StructLayout(LayoutKind.Explicit, Size = 16)]
    struct Overlaid
    {
        [FieldOffset(4)] public int Value;
        public const string Name = "name";
    }

    class Box<T> : IDisposable where T : class
    {
        public event Action? Disposed;
        public T? Item { get; set; }
        void IDisposable.Dispose() => Disposed?.Invoke();
    }
}
