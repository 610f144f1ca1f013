// A library for host.c. It has no Main.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

public enum Side : sbyte { Left = -1, Right = 1 }

public record struct Point(float X, float Y, float Z);

public unsafe struct Chain
{
    public Chain* Next;
    public fixed byte Tag[3];
    public Side Side;
}

[StructLayout(LayoutKind.Sequential, Pack = 1)]
public struct Packed { public byte Low; public long High; }

[StructLayout(LayoutKind.Explicit)]
public struct Bits { [FieldOffset(0)] public float Number; [FieldOffset(0)] public uint Word; }

public static unsafe class Tally
{
    private static int s_initializations, s_finalized;
    [ThreadStatic] private static int t_calls;

    private sealed record Node(long Value, Node? Next);

    private sealed class Mortal
    {
        ~Mortal() => Interlocked.Increment(ref s_finalized);
    }

    [ModuleInitializer]
    internal static void Initialize() => Interlocked.Increment(ref s_initializations);

    /// <summary>A list of 1 to count, which only the handle keeps.</summary>
    [UnmanagedCallersOnly(EntryPoint = "tally_new")]
    public static nint New(int count)
    {
        Node? list = null;
        for (int i = 1; i <= count; i++)
            list = new Node(i, list);
        _ = new Mortal();
        t_calls++;
        return GCHandle.ToIntPtr(GCHandle.Alloc(list));
    }

    /// <summary>Frees the handle first, so that only this frame keeps the list while C runs.</summary>
    [UnmanagedCallersOnly(EntryPoint = "tally_sum")]
    public static long Sum(nint handle, delegate* unmanaged<long, long> map)
    {
        var list = (Node?)GCHandle.FromIntPtr(handle).Target;
        GCHandle.FromIntPtr(handle).Free();
        long sum = 0;
        for (; list is not null; list = list.Next)
            sum += map(list.Value);
        return sum;
    }

    [UnmanagedCallersOnly(EntryPoint = "tally_collect")]
    public static int Collect(int generation)
    {
        GC.Collect(generation);
        return GC.CollectionCount(0);
    }

    [UnmanagedCallersOnly(EntryPoint = "tally_calls_on_this_thread")]
    public static int Calls() => t_calls;

    [UnmanagedCallersOnly(EntryPoint = "tally_initializations")]
    public static int Initializations() => s_initializations;

    [UnmanagedCallersOnly(EntryPoint = "tally_finalized")]
    public static int Finalized()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        return s_finalized;
    }

    [UnmanagedCallersOnly(EntryPoint = "tally_scale")]
    public static Point Scale(Point point, Chain* chain, Packed @class, Bits bits)
    {
        float factor = (int)chain->Next->Side * chain->Tag[2] * @class.High * bits.Number;
        return new(point.X * factor, point.Y * factor, point.Z * factor);
    }

    [UnmanagedCallersOnly(EntryPoint = "tally_cube_root")]
    public static double CubeRoot(double x) => Math.Cbrt(x);

    [UnmanagedCallersOnly(EntryPoint = "tally_divide")]
    public static int Divide(int x, int y) => x / y;
}
