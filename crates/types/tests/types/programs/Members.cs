#pragma warning disable CS0169, CS0649
using System.Runtime.InteropServices;

namespace Members;

enum Level : short { Low = -1, High = 7 }

class MarkAttribute(string? text, Type type, Level level, object boxed, long[] numbers) : Attribute
{
    public object?[] Arguments = [text, type, level, boxed, numbers];
    public double Ratio { get; set; }
    public DayOfWeek Day = default;
}

[Mark(null, typeof(Dictionary<string, int[,]>.Enumerator[]), Level.Low, new object[] { true, "x" }, [3, -4], Ratio = 0.5, Day = DayOfWeek.Friday)]
class Marked;

unsafe class Box<T>
{
    T? value;
    [ThreadStatic] static int perThread;

    void Take(T item) { }
    void Take(int item) { }
    static void Call(delegate* unmanaged[Cdecl]<void> target) { }
    static void Call(delegate* unmanaged[Stdcall]<void> target) { }

    void Uses<U>(U[,] grid, Box<U> other, byte[] bytes, delegate*<T, U> convert)
    {
        other.Take(grid[0, 1]);
        other.Take(1);
        Call((delegate* unmanaged[Stdcall]<void>)null);
        fixed (byte* pinned = bytes) grid[*pinned, 0] = convert(value!);
        Enumerable.Empty<List<T>>();
        typeof(List<>).ToString();
        typeof(List<T>).ToString();
    }
}

static class Native
{
    static ReadOnlySpan<byte> Data => [1, 2, 3];

    [DllImport("libc", EntryPoint = "getpid", SetLastError = true)] static extern int ProcessId(int first, int second);
}
