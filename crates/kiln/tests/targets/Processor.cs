// Prints what depends on the processor.
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

static string If(bool isPresent, string name) => isPresent ? " " + name : "";
Console.WriteLine(RuntimeInformation.ProcessArchitecture + " " + RuntimeInformation.RuntimeIdentifier + " " + Vector<byte>.Count
    + If(Sse2.IsSupported, "Sse2") + If(Sse42.IsSupported, "Sse42") + If(Avx2.IsSupported, "Avx2")
    + If(Vector128.IsHardwareAccelerated, "Vector128") + If(Vector256.IsHardwareAccelerated, "Vector256"));

// Rounding the square loses its last term.
double x = 1 + 1.0 / (1 << (30 + args.Length)), z = -(x * x);
static string How(double rest) => rest == 0 ? "unfused" : "fused";
Console.WriteLine(How(Math.FusedMultiplyAdd(x, x, z)) + " " + How(double.MultiplyAddEstimate(x, x, z)) + " "
    + How(Vector128.MultiplyAddEstimate(Vector128.Create(x), Vector128.Create(x), Vector128.Create(z))[1]));
Console.WriteLine(double.ConvertToIntegerNative<int>(x * 1e30));
unsafe
{
    // Arm's ordered loads and stores would fault here.
    int* odd = (int*)((byte*)NativeMemory.AlignedAlloc(32, 16) + 15);
    Volatile.Write(ref *odd, args.Length);
    Environment.ExitCode = Volatile.Read(ref *odd);
}
Ordering.Publish(args, Vector128.Create((float)x));
GC.KeepAlive(Ordering.Shared);

static class Ordering
{
    private static volatile bool s_ready;
    public static object? Shared;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Vector128<float> Publish(object value, Vector128<float> lanes)
    {
        if (!s_ready)
            Shared = value;
        s_ready = true;
        return lanes * lanes;
    }
}
