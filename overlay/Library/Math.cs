using System;
using System.Runtime.CompilerServices;

namespace Kiln;

// CoreCLR calls the same functions of the C library, so the results agree to the last bit.

[Replaces(typeof(Math))]
public static unsafe class MathOverlay
{
    // The library branches on the sign, which is seldom predictable.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int Abs(int value)
    {
        if (value == int.MinValue) Math.ThrowNegateTwosCompOverflow();
        return (value ^ value >> 31) - (value >> 31);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static long Abs(long value)
    {
        if (value == long.MinValue) Math.ThrowNegateTwosCompOverflow();
        return (value ^ value >> 63) - (value >> 63);
    }

    [ShortCut]
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool Sign(double value, out int sign)
    {
        sign = Unsafe.BitCast<bool, byte>(value > 0) - Unsafe.BitCast<bool, byte>(value < 0);
        return !double.IsNaN(value);
    }

    [RuntimeImport("acos", Pure = true)] public static extern double Acos(double x);
    [RuntimeImport("acosh", Pure = true)] public static extern double Acosh(double x);
    [RuntimeImport("asin", Pure = true)] public static extern double Asin(double x);
    [RuntimeImport("asinh", Pure = true)] public static extern double Asinh(double x);
    [RuntimeImport("atan", Pure = true)] public static extern double Atan(double x);
    [RuntimeImport("atan2", Pure = true)] public static extern double Atan2(double y, double x);
    [RuntimeImport("atanh", Pure = true)] public static extern double Atanh(double x);
    [RuntimeImport("cbrt", Pure = true)] public static extern double Cbrt(double x);
    [RuntimeImport("cos", Pure = true)] public static extern double Cos(double x);
    [RuntimeImport("cosh", Pure = true)] public static extern double Cosh(double x);
    [RuntimeImport("exp", Pure = true)] public static extern double Exp(double x);
    [RuntimeImport("log", Pure = true)] public static extern double Log(double x);
    [RuntimeImport("log10", Pure = true)] public static extern double Log10(double x);
    [RuntimeImport("log2", Pure = true)] public static extern double Log2(double x);
    [RuntimeImport("pow", Pure = true)] public static extern double Pow(double x, double y);
    [RuntimeImport("sin", Pure = true)] public static extern double Sin(double x);
    [RuntimeImport("sinh", Pure = true)] public static extern double Sinh(double x);
    [RuntimeImport("tan", Pure = true)] public static extern double Tan(double x);
    [RuntimeImport("tanh", Pure = true)] public static extern double Tanh(double x);
    [RuntimeImport("modf", Leaf = true)] public static extern double ModF(double x, double* whole);
    [RuntimeImport("sincos", Leaf = true)] public static extern void SinCos(double x, double* sin, double* cos);
}

[Replaces(typeof(MathF))]
public static unsafe class MathFOverlay
{
    [RuntimeImport("acosf", Pure = true)] public static extern float Acos(float x);
    [RuntimeImport("acoshf", Pure = true)] public static extern float Acosh(float x);
    [RuntimeImport("asinf", Pure = true)] public static extern float Asin(float x);
    [RuntimeImport("asinhf", Pure = true)] public static extern float Asinh(float x);
    [RuntimeImport("atanf", Pure = true)] public static extern float Atan(float x);
    [RuntimeImport("atan2f", Pure = true)] public static extern float Atan2(float y, float x);
    [RuntimeImport("atanhf", Pure = true)] public static extern float Atanh(float x);
    [RuntimeImport("cbrtf", Pure = true)] public static extern float Cbrt(float x);
    [RuntimeImport("cosf", Pure = true)] public static extern float Cos(float x);
    [RuntimeImport("coshf", Pure = true)] public static extern float Cosh(float x);
    [RuntimeImport("expf", Pure = true)] public static extern float Exp(float x);
    [RuntimeImport("logf", Pure = true)] public static extern float Log(float x);
    [RuntimeImport("log10f", Pure = true)] public static extern float Log10(float x);
    [RuntimeImport("log2f", Pure = true)] public static extern float Log2(float x);
    [RuntimeImport("powf", Pure = true)] public static extern float Pow(float x, float y);
    [RuntimeImport("sinf", Pure = true)] public static extern float Sin(float x);
    [RuntimeImport("sinhf", Pure = true)] public static extern float Sinh(float x);
    [RuntimeImport("tanf", Pure = true)] public static extern float Tan(float x);
    [RuntimeImport("tanhf", Pure = true)] public static extern float Tanh(float x);
    [RuntimeImport("modff", Leaf = true)] public static extern float ModF(float x, float* whole);
    [RuntimeImport("sincosf", Leaf = true)] public static extern void SinCos(float x, float* sin, float* cos);
}
