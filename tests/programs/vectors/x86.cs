// The x86-64-v3 intrinsics on seeded inputs that are rich in edge values, with a digest for each call.
// Immediate operands are tried as constants, and with every value as variables.
#pragma warning disable SYSLIB5004, CA1857
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

static unsafe class Program
{
    static readonly Dictionary<string, ulong> digests = [];
    static readonly Random random = new(3);
    static readonly byte* source = (byte*)NativeMemory.AlignedAlloc(1024, 32), target = (byte*)NativeMemory.AlignedAlloc(32, 32);
    static Inputs<sbyte> i8; static Inputs<short> i16; static Inputs<int> i32; static Inputs<long> i64;
    static Inputs<byte> u8; static Inputs<ushort> u16; static Inputs<uint> u32; static Inputs<ulong> u64;
    static Inputs<float> f32; static Inputs<double> f64;
    static byte any, scale;
    static FloatComparisonMode mode;

    static void Main()
    {
        Console.WriteLine(X86Base.X64.IsSupported && Sse42.X64.IsSupported && Avx2.IsSupported && Fma.IsSupported && Bmi2.IsSupported);
        for (int round = 0; round < 512; round++)
        {
            (any, scale, mode) = ((byte)round, (byte)(1 << round % 4), (FloatComparisonMode)(round % 32));
            random.NextBytes(new Span<byte>(source, 1024));
            (i8, i16, i32, i64, u8, u16, u32, u64, f32, f64) = (new(), new(), new(), new(), new(), new(), new(), new(), new(), new());
            TrySse(); TrySse2();
            if (Avx2.IsSupported) { TrySse3(); TrySse41(); TrySse42(); TryAvx(); TryAvx2(); TryFma(); TryBits(); }
            if (Aes.IsSupported && Pclmulqdq.IsSupported) TryCryptography();
        }
        foreach (var (call, digest) in digests) Console.WriteLine($"{call} {digest:x}");

        Show(() => X86Base.DivRem(7u, 3u, 5u));
        Show(() => X86Base.X64.DivRem(7ul, 3ul, 5ul));
        Show(() => X86Base.DivRem(7u, 5u, 5u));
        Show(() => X86Base.X64.DivRem(7ul, 0ul, 0ul));
        Show(() => (Aes.IsSupported, Aes.X64.IsSupported, Pclmulqdq.IsSupported));
        foreach ((uint low, int high, int divisor) in new[] { (7u, 0, -2), (~6u, -1, 2), (1u << 31, -1, 1), (1u << 31, 0, 1), (1u << 31, -1, -1), (1u, 1, -2), (2u, 1, -2), (1u, 0, 0) })
        {
            Show(() => X86Base.DivRem(low, high, divisor));
            Show(() => X86Base.X64.DivRem((ulong)low << 32, high, divisor));
        }
        Show(() => X86Base.CpuId(0, 0).Ebx);
        Show(() => Avx.Compare(f32.X128, f32.Y128, (FloatComparisonMode)any));
        Show(() => Avx2.GatherVector128(i32.Source, i32.Small128, Avx2.IsSupported ? any : (byte)4));
        Show(() => Sse2.LoadVector128((int*)null));
        Show(() => Avx2.MaskLoad((int*)null, Vector128<int>.Zero));
        Show(() => Avx2.MaskLoad((int*)null, Vector128<int>.AllBitsSet));
        Show(() => System.Runtime.Intrinsics.Arm.AdvSimd.Abs(f32.X128));
    }

    static void Show<T>(Func<T> compute)
    {
        try { Console.WriteLine(compute()); }
        catch (Exception error) { Console.WriteLine(error.GetType().Name); }
    }

    struct Inputs<T> where T : unmanaged, INumber<T>, IMinMaxValue<T>
    {
        static readonly double[] edges = [0, -0.0, 1, -1, 0.5, -2.5, 3.5, 127, 128, 255, -129, 32768, 65535, 2147483648, -2147483648,
            1e-40, 1e19, double.PositiveInfinity, double.NegativeInfinity, double.NaN];

        public Vector256<T> X256, Y256, Z256, Small256;
        public Vector128<T> X128, Y128, Z128, Small128, Count128;
        public readonly T* Source => (T*)source;
        public readonly T* Target => (T*)target;

        public Inputs()
        {
            for (int i = 0; i < Vector256<T>.Count; i++)
            {
                X256 = X256.WithElement(i, Next());
                Y256 = Y256.WithElement(i, random.Next(4) == 0 ? X256[i] : Next());
                Z256 = Z256.WithElement(i, Next());
                Small256 = Small256.WithElement(i, T.CreateTruncating(random.Next(70)));
            }
            if (random.Next(8) == 0) Y256 = random.Next(2) == 0 ? X256 : ~X256;
            (X128, Y128, Z128, Small128) = (X256.GetLower(), Y256.GetLower(), Z256.GetLower(), Small256.GetLower());
            Count128 = Vector128.Create(random.Next(70) + (random.Next(8) == 0 ? 1L << 32 : 0), -1).As<long, T>();
        }

        static T Next() => random.Next(3) == 0 ? T.CreateSaturating(edges[random.Next(edges.Length)])
            : T.CreateTruncating(random.NextInt64(long.MinValue, long.MaxValue) >> random.Next(64)) / T.CreateTruncating(random.Next(1, 4));
    }

    // Which NaN comes of arithmetic on NaNs depends on the order of operands, which compilers choose.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Note<T>(Vector256<T> value, [CallerArgumentExpression(nameof(value))] string call = "")
    {
        for (int i = 0; i < Vector256<T>.Count; i++)
        {
            if (value[i] is float.NaN or double.NaN) value = value.WithElement(i, Vector256<T>.AllBitsSet[0]);
        }
        for (int i = 0; i < 4; i++) Note(value.AsUInt64()[i], call);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Note<T>(Vector128<T> value, [CallerArgumentExpression(nameof(value))] string call = "") => Note(value.ToVector256(), call);

    static void Note(bool value, [CallerArgumentExpression(nameof(value))] string call = "") => Note(value ? 1 : 0, call);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Note<T>(T value, [CallerArgumentExpression(nameof(value))] string call = "") where T : INumber<T> =>
        digests[call] = BitOperations.RotateLeft(digests.GetValueOrDefault(call) ^ ulong.CreateTruncating(value), 23) * 0x9e3779b97f4a7c15 + 1;

    static void Stored(Action store, [CallerArgumentExpression(nameof(store))] string call = "")
    {
        *(Vector256<byte>*)target = Vector256<byte>.Indices;
        store();
        Note(*(Vector256<byte>*)target, call);
    }

    static void TrySse()
    {
        Note(Sse.Add(f32.X128, f32.Y128)); Note(Sse.AddScalar(f32.X128, f32.Y128)); Note(Sse.And(f32.X128, f32.Y128));
        Note(Sse.AndNot(f32.X128, f32.Y128)); Note(Sse.CompareEqual(f32.X128, f32.Y128));
        Note(Sse.CompareGreaterThan(f32.X128, f32.Y128)); Note(Sse.CompareGreaterThanOrEqual(f32.X128, f32.Y128));
        Note(Sse.CompareLessThan(f32.X128, f32.Y128)); Note(Sse.CompareLessThanOrEqual(f32.X128, f32.Y128));
        Note(Sse.CompareNotEqual(f32.X128, f32.Y128)); Note(Sse.CompareNotGreaterThan(f32.X128, f32.Y128));
        Note(Sse.CompareNotGreaterThanOrEqual(f32.X128, f32.Y128)); Note(Sse.CompareNotLessThan(f32.X128, f32.Y128));
        Note(Sse.CompareNotLessThanOrEqual(f32.X128, f32.Y128)); Note(Sse.CompareOrdered(f32.X128, f32.Y128));
        Note(Sse.CompareScalarEqual(f32.X128, f32.Y128)); Note(Sse.CompareScalarGreaterThan(f32.X128, f32.Y128));
        Note(Sse.CompareScalarGreaterThanOrEqual(f32.X128, f32.Y128));
        Note(Sse.CompareScalarLessThan(f32.X128, f32.Y128)); Note(Sse.CompareScalarLessThanOrEqual(f32.X128, f32.Y128));
        Note(Sse.CompareScalarNotEqual(f32.X128, f32.Y128)); Note(Sse.CompareScalarNotGreaterThan(f32.X128, f32.Y128));
        Note(Sse.CompareScalarNotGreaterThanOrEqual(f32.X128, f32.Y128));
        Note(Sse.CompareScalarNotLessThan(f32.X128, f32.Y128));
        Note(Sse.CompareScalarNotLessThanOrEqual(f32.X128, f32.Y128));
        Note(Sse.CompareScalarOrdered(f32.X128, f32.Y128)); Note(Sse.CompareScalarOrderedEqual(f32.X128, f32.Y128));
        Note(Sse.CompareScalarOrderedGreaterThan(f32.X128, f32.Y128));
        Note(Sse.CompareScalarOrderedGreaterThanOrEqual(f32.X128, f32.Y128));
        Note(Sse.CompareScalarOrderedLessThan(f32.X128, f32.Y128));
        Note(Sse.CompareScalarOrderedLessThanOrEqual(f32.X128, f32.Y128));
        Note(Sse.CompareScalarOrderedNotEqual(f32.X128, f32.Y128));
        Note(Sse.CompareScalarUnordered(f32.X128, f32.Y128)); Note(Sse.CompareScalarUnorderedEqual(f32.X128, f32.Y128));
        Note(Sse.CompareScalarUnorderedGreaterThan(f32.X128, f32.Y128));
        Note(Sse.CompareScalarUnorderedGreaterThanOrEqual(f32.X128, f32.Y128));
        Note(Sse.CompareScalarUnorderedLessThan(f32.X128, f32.Y128));
        Note(Sse.CompareScalarUnorderedLessThanOrEqual(f32.X128, f32.Y128));
        Note(Sse.CompareScalarUnorderedNotEqual(f32.X128, f32.Y128)); Note(Sse.CompareUnordered(f32.X128, f32.Y128));
        Note(Sse.ConvertScalarToVector128Single(f32.X128, i32.Y128[0])); Note(Sse.ConvertToInt32(f32.X128));
        Note(Sse.ConvertToInt32WithTruncation(f32.X128)); Note(Sse.Divide(f32.X128, f32.Y128));
        Note(Sse.DivideScalar(f32.X128, f32.Y128)); Note(Sse.LoadAlignedVector128(f32.Source));
        Note(Sse.LoadHigh(f32.X128, f32.Source)); Note(Sse.LoadLow(f32.X128, f32.Source));
        Note(Sse.LoadScalarVector128(f32.Source)); Note(Sse.LoadVector128(f32.Source));
        Note(Sse.Max(f32.X128, f32.Y128)); Note(Sse.MaxScalar(f32.X128, f32.Y128)); Note(Sse.Min(f32.X128, f32.Y128));
        Note(Sse.MinScalar(f32.X128, f32.Y128)); Note(Sse.MoveHighToLow(f32.X128, f32.Y128));
        Note(Sse.MoveLowToHigh(f32.X128, f32.Y128)); Note(Sse.MoveMask(f32.X128));
        Note(Sse.MoveScalar(f32.X128, f32.Y128)); Note(Sse.Multiply(f32.X128, f32.Y128));
        Note(Sse.MultiplyScalar(f32.X128, f32.Y128)); Note(Sse.Or(f32.X128, f32.Y128)); Sse.Prefetch0(u8.Source);
        Sse.Prefetch1(u8.Source); Sse.Prefetch2(u8.Source); Sse.PrefetchNonTemporal(u8.Source);
        Note(Sse.Reciprocal(f32.X128)); Note(Sse.ReciprocalScalar(f32.X128));
        Note(Sse.ReciprocalScalar(f32.X128, f32.Y128)); Note(Sse.ReciprocalSqrt(f32.X128));
        Note(Sse.ReciprocalSqrtScalar(f32.X128)); Note(Sse.ReciprocalSqrtScalar(f32.X128, f32.Y128));
        Note(Sse.Shuffle(f32.X128, f32.Y128, any)); Note(Sse.Shuffle(f32.X128, f32.Y128, 0x9d));
        Note(Sse.Sqrt(f32.X128)); Note(Sse.SqrtScalar(f32.X128)); Note(Sse.SqrtScalar(f32.X128, f32.Y128));
        Stored(() => Sse.Store(f32.Target, f32.X128)); Stored(() => Sse.StoreAligned(f32.Target, f32.X128));
        Stored(() => Sse.StoreAlignedNonTemporal(f32.Target, f32.X128)); Sse.StoreFence();
        Stored(() => Sse.StoreHigh(f32.Target, f32.X128)); Stored(() => Sse.StoreLow(f32.Target, f32.X128));
        Stored(() => Sse.StoreScalar(f32.Target, f32.X128)); Note(Sse.Subtract(f32.X128, f32.Y128));
        Note(Sse.SubtractScalar(f32.X128, f32.Y128)); Note(Sse.UnpackHigh(f32.X128, f32.Y128));
        Note(Sse.UnpackLow(f32.X128, f32.Y128)); Note(Sse.Xor(f32.X128, f32.Y128));
        Note(Sse.X64.ConvertScalarToVector128Single(f32.X128, i64.Y128[0])); Note(Sse.X64.ConvertToInt64(f32.X128));
        Note(Sse.X64.ConvertToInt64WithTruncation(f32.X128));
    }

    static void TrySse2()
    {
        Note(Sse2.Add(f64.X128, f64.Y128)); Note(Sse2.AddScalar(f64.X128, f64.Y128));
        Note(Sse2.AddSaturate(i8.X128, i8.Y128)); Note(Sse2.AddSaturate(u8.X128, u8.Y128));
        Note(Sse2.AddSaturate(i16.X128, i16.Y128)); Note(Sse2.AddSaturate(u16.X128, u16.Y128));
        Note(Sse2.And(f64.X128, f64.Y128)); Note(Sse2.AndNot(f64.X128, f64.Y128)); Note(Sse2.Average(u8.X128, u8.Y128));
        Note(Sse2.Average(u16.X128, u16.Y128)); Note(Sse2.CompareEqual(i8.X128, i8.Y128));
        Note(Sse2.CompareEqual(i16.X128, i16.Y128)); Note(Sse2.CompareEqual(i32.X128, i32.Y128));
        Note(Sse2.CompareEqual(f64.X128, f64.Y128)); Note(Sse2.CompareGreaterThan(i8.X128, i8.Y128));
        Note(Sse2.CompareGreaterThan(i16.X128, i16.Y128)); Note(Sse2.CompareGreaterThan(i32.X128, i32.Y128));
        Note(Sse2.CompareGreaterThan(f64.X128, f64.Y128)); Note(Sse2.CompareGreaterThanOrEqual(f64.X128, f64.Y128));
        Note(Sse2.CompareLessThan(i8.X128, i8.Y128)); Note(Sse2.CompareLessThan(i16.X128, i16.Y128));
        Note(Sse2.CompareLessThan(i32.X128, i32.Y128)); Note(Sse2.CompareLessThan(f64.X128, f64.Y128));
        Note(Sse2.CompareLessThanOrEqual(f64.X128, f64.Y128)); Note(Sse2.CompareNotEqual(f64.X128, f64.Y128));
        Note(Sse2.CompareNotGreaterThan(f64.X128, f64.Y128));
        Note(Sse2.CompareNotGreaterThanOrEqual(f64.X128, f64.Y128)); Note(Sse2.CompareNotLessThan(f64.X128, f64.Y128));
        Note(Sse2.CompareNotLessThanOrEqual(f64.X128, f64.Y128)); Note(Sse2.CompareOrdered(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarEqual(f64.X128, f64.Y128)); Note(Sse2.CompareScalarGreaterThan(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarGreaterThanOrEqual(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarLessThan(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarLessThanOrEqual(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarNotEqual(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarNotGreaterThan(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarNotGreaterThanOrEqual(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarNotLessThan(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarNotLessThanOrEqual(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarOrdered(f64.X128, f64.Y128)); Note(Sse2.CompareScalarOrderedEqual(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarOrderedGreaterThan(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarOrderedGreaterThanOrEqual(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarOrderedLessThan(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarOrderedLessThanOrEqual(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarOrderedNotEqual(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarUnordered(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarUnorderedEqual(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarUnorderedGreaterThan(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarUnorderedGreaterThanOrEqual(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarUnorderedLessThan(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarUnorderedLessThanOrEqual(f64.X128, f64.Y128));
        Note(Sse2.CompareScalarUnorderedNotEqual(f64.X128, f64.Y128)); Note(Sse2.CompareUnordered(f64.X128, f64.Y128));
        Note(Sse2.ConvertScalarToVector128Double(f64.X128, i32.Y128[0]));
        Note(Sse2.ConvertScalarToVector128Double(f64.X128, f32.Y128));
        Note(Sse2.ConvertScalarToVector128Int32(i32.X128[0]));
        Note(Sse2.ConvertScalarToVector128Single(f32.X128, f64.Y128));
        Note(Sse2.ConvertScalarToVector128UInt32(u32.X128[0])); Note(Sse2.ConvertToInt32(i32.X128));
        Note(Sse2.ConvertToInt32(f64.X128)); Note(Sse2.ConvertToInt32WithTruncation(f64.X128));
        Note(Sse2.ConvertToUInt32(u32.X128)); Note(Sse2.ConvertToVector128Double(i32.X128));
        Note(Sse2.ConvertToVector128Double(f32.X128)); Note(Sse2.ConvertToVector128Int32(f32.X128));
        Note(Sse2.ConvertToVector128Int32(f64.X128)); Note(Sse2.ConvertToVector128Int32WithTruncation(f32.X128));
        Note(Sse2.ConvertToVector128Int32WithTruncation(f64.X128)); Note(Sse2.ConvertToVector128Single(i32.X128));
        Note(Sse2.ConvertToVector128Single(f64.X128)); Note(Sse2.Divide(f64.X128, f64.Y128));
        Note(Sse2.DivideScalar(f64.X128, f64.Y128)); Note(Sse2.Extract(u16.X128, any));
        Note(Sse2.Extract(u16.X128, 0x9d)); Note(Sse2.Insert(i16.X128, i16.Y128[0], any));
        Note(Sse2.Insert(u16.X128, u16.Y128[0], any)); Note(Sse2.Insert(u16.X128, u16.Y128[0], 0x9d));
        Note(Sse2.LoadAlignedVector128(f64.Source)); Sse2.LoadFence(); Note(Sse2.LoadHigh(f64.X128, f64.Source));
        Note(Sse2.LoadLow(f64.X128, f64.Source)); Note(Sse2.LoadScalarVector128(i32.Source));
        Note(Sse2.LoadScalarVector128(i64.Source)); Note(Sse2.LoadScalarVector128(f64.Source));
        Note(Sse2.LoadVector128(f64.Source)); Stored(() => Sse2.MaskMove(i8.X128, i8.Y128, i8.Target));
        Stored(() => Sse2.MaskMove(u8.X128, u8.Y128, u8.Target)); Note(Sse2.Max(u8.X128, u8.Y128));
        Note(Sse2.Max(i16.X128, i16.Y128)); Note(Sse2.Max(f64.X128, f64.Y128));
        Note(Sse2.MaxScalar(f64.X128, f64.Y128)); Sse2.MemoryFence(); Note(Sse2.Min(u8.X128, u8.Y128));
        Note(Sse2.Min(i16.X128, i16.Y128)); Note(Sse2.Min(f64.X128, f64.Y128));
        Note(Sse2.MinScalar(f64.X128, f64.Y128)); Note(Sse2.MoveMask(i8.X128)); Note(Sse2.MoveMask(u8.X128));
        Note(Sse2.MoveMask(f64.X128)); Note(Sse2.MoveScalar(i64.X128)); Note(Sse2.MoveScalar(u64.X128));
        Note(Sse2.MoveScalar(f64.X128, f64.Y128)); Note(Sse2.Multiply(u32.X128, u32.Y128));
        Note(Sse2.Multiply(f64.X128, f64.Y128)); Note(Sse2.MultiplyAddAdjacent(i16.X128, i16.Y128));
        Note(Sse2.MultiplyHigh(i16.X128, i16.Y128)); Note(Sse2.MultiplyHigh(u16.X128, u16.Y128));
        Note(Sse2.MultiplyLow(i16.X128, i16.Y128)); Note(Sse2.MultiplyLow(u16.X128, u16.Y128));
        Note(Sse2.MultiplyScalar(f64.X128, f64.Y128)); Note(Sse2.Or(f64.X128, f64.Y128));
        Note(Sse2.PackSignedSaturate(i16.X128, i16.Y128)); Note(Sse2.PackSignedSaturate(i32.X128, i32.Y128));
        Note(Sse2.PackUnsignedSaturate(i16.X128, i16.Y128)); Note(Sse2.ShiftLeftLogical(i16.X128, i16.Count128));
        Note(Sse2.ShiftLeftLogical(i32.X128, i32.Count128)); Note(Sse2.ShiftLeftLogical(i64.X128, i64.Count128));
        Note(Sse2.ShiftLeftLogical(i16.X128, any)); Note(Sse2.ShiftLeftLogical(i32.X128, any));
        Note(Sse2.ShiftLeftLogical(i64.X128, any)); Note(Sse2.ShiftLeftLogical(i64.X128, 5));
        Note(Sse2.ShiftLeftLogical128BitLane(u64.X128, any)); Note(Sse2.ShiftLeftLogical128BitLane(u64.X128, 5));
        Note(Sse2.ShiftRightArithmetic(i16.X128, i16.Count128));
        Note(Sse2.ShiftRightArithmetic(i32.X128, i32.Count128)); Note(Sse2.ShiftRightArithmetic(i16.X128, any));
        Note(Sse2.ShiftRightArithmetic(i32.X128, any)); Note(Sse2.ShiftRightArithmetic(i32.X128, 5));
        Note(Sse2.ShiftRightLogical(i16.X128, i16.Count128)); Note(Sse2.ShiftRightLogical(i32.X128, i32.Count128));
        Note(Sse2.ShiftRightLogical(i64.X128, i64.Count128)); Note(Sse2.ShiftRightLogical(i16.X128, any));
        Note(Sse2.ShiftRightLogical(i32.X128, any)); Note(Sse2.ShiftRightLogical(i64.X128, any));
        Note(Sse2.ShiftRightLogical(i64.X128, 5)); Note(Sse2.ShiftRightLogical128BitLane(u64.X128, any));
        Note(Sse2.ShiftRightLogical128BitLane(u64.X128, 5)); Note(Sse2.Shuffle(i32.X128, any));
        Note(Sse2.Shuffle(u32.X128, any)); Note(Sse2.Shuffle(f64.X128, f64.Y128, any));
        Note(Sse2.Shuffle(f64.X128, f64.Y128, 0x9d)); Note(Sse2.ShuffleHigh(i16.X128, any));
        Note(Sse2.ShuffleHigh(u16.X128, any)); Note(Sse2.ShuffleHigh(u16.X128, 0x9d));
        Note(Sse2.ShuffleLow(i16.X128, any)); Note(Sse2.ShuffleLow(u16.X128, any));
        Note(Sse2.ShuffleLow(u16.X128, 0x9d)); Note(Sse2.Sqrt(f64.X128)); Note(Sse2.SqrtScalar(f64.X128));
        Note(Sse2.SqrtScalar(f64.X128, f64.Y128)); Stored(() => Sse2.Store(f64.Target, f64.X128));
        Stored(() => Sse2.StoreAligned(f64.Target, f64.X128));
        Stored(() => Sse2.StoreAlignedNonTemporal(f64.Target, f64.X128));
        Stored(() => Sse2.StoreHigh(f64.Target, f64.X128)); Stored(() => Sse2.StoreLow(f64.Target, f64.X128));
        Stored(() => Sse2.StoreNonTemporal(i32.Target, i32.Y128[0]));
        Stored(() => Sse2.StoreNonTemporal(u32.Target, u32.Y128[0]));
        Stored(() => Sse2.StoreScalar(i32.Target, i32.X128)); Stored(() => Sse2.StoreScalar(i64.Target, i64.X128));
        Stored(() => Sse2.StoreScalar(f64.Target, f64.X128)); Note(Sse2.Subtract(f64.X128, f64.Y128));
        Note(Sse2.SubtractScalar(f64.X128, f64.Y128)); Note(Sse2.SubtractSaturate(i8.X128, i8.Y128));
        Note(Sse2.SubtractSaturate(i16.X128, i16.Y128)); Note(Sse2.SubtractSaturate(u8.X128, u8.Y128));
        Note(Sse2.SubtractSaturate(u16.X128, u16.Y128)); Note(Sse2.SumAbsoluteDifferences(u8.X128, u8.Y128));
        Note(Sse2.UnpackHigh(u8.X128, u8.Y128)); Note(Sse2.UnpackHigh(i16.X128, i16.Y128));
        Note(Sse2.UnpackHigh(i32.X128, i32.Y128)); Note(Sse2.UnpackHigh(i64.X128, i64.Y128));
        Note(Sse2.UnpackHigh(f64.X128, f64.Y128)); Note(Sse2.UnpackLow(u8.X128, u8.Y128));
        Note(Sse2.UnpackLow(i16.X128, i16.Y128)); Note(Sse2.UnpackLow(i32.X128, i32.Y128));
        Note(Sse2.UnpackLow(i64.X128, i64.Y128)); Note(Sse2.UnpackLow(f64.X128, f64.Y128));
        Note(Sse2.Xor(f64.X128, f64.Y128)); Note(Sse2.X64.ConvertScalarToVector128Double(f64.X128, i64.Y128[0]));
        Note(Sse2.X64.ConvertScalarToVector128Int64(i64.X128[0]));
        Note(Sse2.X64.ConvertScalarToVector128UInt64(u64.X128[0])); Note(Sse2.X64.ConvertToInt64(i64.X128));
        Note(Sse2.X64.ConvertToInt64(f64.X128)); Note(Sse2.X64.ConvertToInt64WithTruncation(f64.X128));
        Note(Sse2.X64.ConvertToUInt64(u64.X128)); Stored(() => Sse2.X64.StoreNonTemporal(i64.Target, i64.Y128[0]));
        Stored(() => Sse2.X64.StoreNonTemporal(u64.Target, u64.Y128[0]));
    }

    static void TrySse3()
    {
        Note(Sse3.AddSubtract(f32.X128, f32.Y128)); Note(Sse3.AddSubtract(f64.X128, f64.Y128));
        Note(Sse3.HorizontalAdd(f32.X128, f32.Y128)); Note(Sse3.HorizontalAdd(f64.X128, f64.Y128));
        Note(Sse3.HorizontalSubtract(f32.X128, f32.Y128)); Note(Sse3.HorizontalSubtract(f64.X128, f64.Y128));
        Note(Sse3.LoadAndDuplicateToVector128(f64.Source)); Note(Sse3.LoadDquVector128(u64.Source));
        Note(Sse3.MoveAndDuplicate(f64.X128)); Note(Sse3.MoveHighAndDuplicate(f32.X128));
        Note(Sse3.MoveLowAndDuplicate(f32.X128)); Note(Ssse3.Abs(i8.X128)); Note(Ssse3.Abs(i16.X128));
        Note(Ssse3.Abs(i32.X128)); Note(Ssse3.AlignRight(u64.X128, u64.Y128, any));
        Note(Ssse3.AlignRight(u64.X128, u64.Y128, 5)); Note(Ssse3.HorizontalAdd(i16.X128, i16.Y128));
        Note(Ssse3.HorizontalAdd(i32.X128, i32.Y128)); Note(Ssse3.HorizontalAddSaturate(i16.X128, i16.Y128));
        Note(Ssse3.HorizontalSubtract(i16.X128, i16.Y128)); Note(Ssse3.HorizontalSubtract(i32.X128, i32.Y128));
        Note(Ssse3.HorizontalSubtractSaturate(i16.X128, i16.Y128)); Note(Ssse3.MultiplyAddAdjacent(u8.X128, i8.Y128));
        Note(Ssse3.MultiplyHighRoundScale(i16.X128, i16.Y128)); Note(Ssse3.Shuffle(i8.X128, i8.Y128));
        Note(Ssse3.Shuffle(u8.X128, u8.Y128)); Note(Ssse3.Sign(i8.X128, i8.Y128)); Note(Ssse3.Sign(i16.X128, i16.Y128));
        Note(Ssse3.Sign(i32.X128, i32.Y128));
    }

    static void TrySse41()
    {
        Note(Sse41.Blend(i16.X128, i16.Y128, any)); Note(Sse41.Blend(u16.X128, u16.Y128, any));
        Note(Sse41.Blend(f32.X128, f32.Y128, any)); Note(Sse41.Blend(f64.X128, f64.Y128, any));
        Note(Sse41.Blend(f64.X128, f64.Y128, 0x9d)); Note(Sse41.BlendVariable(i8.X128, i8.Y128, i8.Z128));
        Note(Sse41.BlendVariable(i16.X128, i16.Y128, i16.Z128));
        Note(Sse41.BlendVariable(i32.X128, i32.Y128, i32.Z128));
        Note(Sse41.BlendVariable(i64.X128, i64.Y128, i64.Z128));
        Note(Sse41.BlendVariable(f32.X128, f32.Y128, f32.Z128));
        Note(Sse41.BlendVariable(f64.X128, f64.Y128, f64.Z128)); Note(Sse41.Ceiling(f32.X128));
        Note(Sse41.Ceiling(f64.X128)); Note(Sse41.CeilingScalar(f32.X128));
        Note(Sse41.CeilingScalar(f32.X128, f32.Y128)); Note(Sse41.CeilingScalar(f64.X128));
        Note(Sse41.CeilingScalar(f64.X128, f64.Y128)); Note(Sse41.CompareEqual(i64.X128, i64.Y128));
        Note(Sse41.CompareEqual(u64.X128, u64.Y128)); Note(Sse41.ConvertToVector128Int16(i8.X128));
        Note(Sse41.ConvertToVector128Int16(u8.X128)); Note(Sse41.ConvertToVector128Int16(i8.Source));
        Note(Sse41.ConvertToVector128Int16(u8.Source)); Note(Sse41.ConvertToVector128Int32(i8.X128));
        Note(Sse41.ConvertToVector128Int32(i16.X128)); Note(Sse41.ConvertToVector128Int32(i8.Source));
        Note(Sse41.ConvertToVector128Int32(i16.Source)); Note(Sse41.ConvertToVector128Int32(u16.Source));
        Note(Sse41.ConvertToVector128Int64(i8.X128)); Note(Sse41.ConvertToVector128Int64(i16.X128));
        Note(Sse41.ConvertToVector128Int64(i32.X128)); Note(Sse41.ConvertToVector128Int64(i8.Source));
        Note(Sse41.ConvertToVector128Int64(i16.Source)); Note(Sse41.ConvertToVector128Int64(i32.Source));
        Note(Sse41.ConvertToVector128Int64(u32.Source)); Note(Sse41.DotProduct(f32.X128, f32.Y128, any));
        Note(Sse41.DotProduct(f64.X128, f64.Y128, any)); Note(Sse41.DotProduct(f64.X128, f64.Y128, 0x9d));
        Note(Sse41.Extract(u8.X128, any)); Note(Sse41.Extract(i32.X128, any)); Note(Sse41.Extract(u32.X128, any));
        Note(Sse41.Extract(f32.X128, any)); Note(Sse41.Extract(f32.X128, 0x9d)); Note(Sse41.Floor(f32.X128));
        Note(Sse41.Floor(f64.X128)); Note(Sse41.FloorScalar(f32.X128)); Note(Sse41.FloorScalar(f32.X128, f32.Y128));
        Note(Sse41.FloorScalar(f64.X128)); Note(Sse41.FloorScalar(f64.X128, f64.Y128));
        Note(Sse41.Insert(i8.X128, i8.Y128[0], any)); Note(Sse41.Insert(i32.X128, i32.Y128[0], any));
        Note(Sse41.Insert(f32.X128, f32.Y128, any)); Note(Sse41.Insert(f32.X128, f32.Y128, 0x9d));
        Note(Sse41.LoadAlignedVector128NonTemporal(u64.Source)); Note(Sse41.Max(i8.X128, i8.Y128));
        Note(Sse41.Max(u16.X128, u16.Y128)); Note(Sse41.Max(i32.X128, i32.Y128)); Note(Sse41.Max(u32.X128, u32.Y128));
        Note(Sse41.Min(i8.X128, i8.Y128)); Note(Sse41.Min(u16.X128, u16.Y128)); Note(Sse41.Min(i32.X128, i32.Y128));
        Note(Sse41.Min(u32.X128, u32.Y128)); Note(Sse41.MinHorizontal(u16.X128));
        Note(Sse41.MultipleSumAbsoluteDifferences(u8.X128, u8.Y128, any));
        Note(Sse41.MultipleSumAbsoluteDifferences(u8.X128, u8.Y128, 0x9d)); Note(Sse41.Multiply(i32.X128, i32.Y128));
        Note(Sse41.MultiplyLow(i32.X128, i32.Y128)); Note(Sse41.MultiplyLow(u32.X128, u32.Y128));
        Note(Sse41.PackUnsignedSaturate(i32.X128, i32.Y128)); Note(Sse41.RoundCurrentDirection(f32.X128));
        Note(Sse41.RoundCurrentDirection(f64.X128)); Note(Sse41.RoundCurrentDirectionScalar(f64.X128, f64.Y128));
        Note(Sse41.RoundToNearestInteger(f32.X128)); Note(Sse41.RoundToNearestInteger(f64.X128));
        Note(Sse41.RoundToNearestIntegerScalar(f64.X128, f64.Y128)); Note(Sse41.RoundToNegativeInfinity(f32.X128));
        Note(Sse41.RoundToNegativeInfinity(f64.X128)); Note(Sse41.RoundToNegativeInfinityScalar(f64.X128, f64.Y128));
        Note(Sse41.RoundToPositiveInfinity(f32.X128)); Note(Sse41.RoundToPositiveInfinity(f64.X128));
        Note(Sse41.RoundToPositiveInfinityScalar(f64.X128, f64.Y128)); Note(Sse41.RoundToZero(f32.X128));
        Note(Sse41.RoundToZero(f64.X128)); Note(Sse41.RoundToZeroScalar(f64.X128, f64.Y128));
        Note(Sse41.TestC(i8.X128, i8.Y128)); Note(Sse41.TestC(i16.X128, i16.Y128));
        Note(Sse41.TestC(i32.X128, i32.Y128)); Note(Sse41.TestC(i64.X128, i64.Y128));
        Note(Sse41.TestNotZAndNotC(i8.X128, i8.Y128)); Note(Sse41.TestNotZAndNotC(i16.X128, i16.Y128));
        Note(Sse41.TestNotZAndNotC(i32.X128, i32.Y128)); Note(Sse41.TestNotZAndNotC(i64.X128, i64.Y128));
        Note(Sse41.TestZ(i8.X128, i8.Y128)); Note(Sse41.TestZ(i16.X128, i16.Y128));
        Note(Sse41.TestZ(i32.X128, i32.Y128)); Note(Sse41.TestZ(i64.X128, i64.Y128));
        Note(Sse41.X64.Extract(i64.X128, any)); Note(Sse41.X64.Extract(u64.X128, any));
        Note(Sse41.X64.Extract(u64.X128, 0x9d)); Note(Sse41.X64.Insert(i64.X128, i64.Y128[0], any));
        Note(Sse41.X64.Insert(u64.X128, u64.Y128[0], any)); Note(Sse41.X64.Insert(u64.X128, u64.Y128[0], 0x9d));
    }

    static void TrySse42()
    {
        Note(Sse42.CompareGreaterThan(i64.X128, i64.Y128)); Note(Sse42.Crc32(u32.X128[0], u8.Y128[0]));
        Note(Sse42.Crc32(u32.X128[0], u16.Y128[0])); Note(Sse42.Crc32(u32.X128[0], u32.Y128[0]));
        Note(Sse42.X64.Crc32(u64.X128[0], u64.Y128[0]));
    }

    // Optimised for AVX-512, CoreCLR throws here for valid comparison modes that are not constant.
    [MethodImpl(MethodImplOptions.NoOptimization)]
    static void TryAvx()
    {
        Note(Avx.Add(f64.X256, f64.Y256)); Note(Avx.AddSubtract(f32.X256, f32.Y256));
        Note(Avx.AddSubtract(f64.X256, f64.Y256)); Note(Avx.And(f64.X256, f64.Y256));
        Note(Avx.AndNot(f64.X256, f64.Y256)); Note(Avx.Blend(f32.X256, f32.Y256, any));
        Note(Avx.Blend(f64.X256, f64.Y256, any)); Note(Avx.Blend(f64.X256, f64.Y256, 0x9d));
        Note(Avx.BlendVariable(f32.X256, f32.Y256, f32.Z256)); Note(Avx.BlendVariable(f64.X256, f64.Y256, f64.Z256));
        Note(Avx.BroadcastScalarToVector128(f32.Source)); Note(Avx.BroadcastScalarToVector256(f32.Source));
        Note(Avx.BroadcastScalarToVector256(f64.Source)); Note(Avx.BroadcastVector128ToVector256(f64.Source));
        Note(Avx.Ceiling(f32.X256)); Note(Avx.Ceiling(f64.X256)); Note(Avx.Compare(f32.X128, f32.Y128, mode));
        Note(Avx.Compare(f32.X256, f32.Y256, mode)); Note(Avx.Compare(f64.X128, f64.Y128, mode));
        Note(Avx.Compare(f64.X256, f64.Y256, mode)); Note(Avx.Compare(f64.X256, f64.Y256, (FloatComparisonMode)12));
        Note(Avx.Compare(f64.X256, f64.Y256, (FloatComparisonMode)25)); Note(Avx.CompareEqual(f32.X256, f32.Y256));
        Note(Avx.CompareEqual(f64.X256, f64.Y256)); Note(Avx.CompareGreaterThan(f32.X256, f32.Y256));
        Note(Avx.CompareGreaterThan(f64.X256, f64.Y256)); Note(Avx.CompareGreaterThanOrEqual(f32.X256, f32.Y256));
        Note(Avx.CompareGreaterThanOrEqual(f64.X256, f64.Y256)); Note(Avx.CompareLessThan(f32.X256, f32.Y256));
        Note(Avx.CompareLessThan(f64.X256, f64.Y256)); Note(Avx.CompareLessThanOrEqual(f32.X256, f32.Y256));
        Note(Avx.CompareLessThanOrEqual(f64.X256, f64.Y256)); Note(Avx.CompareNotEqual(f32.X256, f32.Y256));
        Note(Avx.CompareNotEqual(f64.X256, f64.Y256)); Note(Avx.CompareNotGreaterThan(f32.X256, f32.Y256));
        Note(Avx.CompareNotGreaterThan(f64.X256, f64.Y256)); Note(Avx.CompareNotGreaterThanOrEqual(f32.X256, f32.Y256));
        Note(Avx.CompareNotGreaterThanOrEqual(f64.X256, f64.Y256)); Note(Avx.CompareNotLessThan(f32.X256, f32.Y256));
        Note(Avx.CompareNotLessThan(f64.X256, f64.Y256)); Note(Avx.CompareNotLessThanOrEqual(f32.X256, f32.Y256));
        Note(Avx.CompareNotLessThanOrEqual(f64.X256, f64.Y256)); Note(Avx.CompareOrdered(f32.X256, f32.Y256));
        Note(Avx.CompareOrdered(f64.X256, f64.Y256)); Note(Avx.CompareUnordered(f32.X256, f32.Y256));
        Note(Avx.CompareUnordered(f64.X256, f64.Y256)); Note(Avx.CompareScalar(f32.X128, f32.Y128, mode));
        Note(Avx.CompareScalar(f64.X128, f64.Y128, mode));
        Note(Avx.CompareScalar(f64.X128, f64.Y128, (FloatComparisonMode)12));
        Note(Avx.CompareScalar(f64.X128, f64.Y128, (FloatComparisonMode)25));
        Note(Avx.ConvertToVector128Int32(f64.X256)); Note(Avx.ConvertToVector128Single(f64.X256));
        Note(Avx.ConvertToVector256Double(i32.X128)); Note(Avx.ConvertToVector256Double(f32.X128));
        Note(Avx.ConvertToVector256Int32(f32.X256)); Note(Avx.ConvertToVector256Single(i32.X256));
        Note(Avx.ConvertToVector256Int32WithTruncation(f32.X256));
        Note(Avx.ConvertToVector128Int32WithTruncation(f64.X256)); Note(Avx.Divide(f32.X256, f32.Y256));
        Note(Avx.Divide(f64.X256, f64.Y256)); Note(Avx.DotProduct(f32.X256, f32.Y256, any));
        Note(Avx.DotProduct(f32.X256, f32.Y256, 0x9d)); Note(Avx.DuplicateEvenIndexed(f32.X256));
        Note(Avx.DuplicateEvenIndexed(f64.X256)); Note(Avx.DuplicateOddIndexed(f32.X256));
        Note(Avx.ExtractVector128(f64.X256, any)); Note(Avx.ExtractVector128(f64.X256, 0x9d));
        Note(Avx.Floor(f32.X256)); Note(Avx.Floor(f64.X256)); Note(Avx.HorizontalAdd(f32.X256, f32.Y256));
        Note(Avx.HorizontalAdd(f64.X256, f64.Y256)); Note(Avx.HorizontalSubtract(f32.X256, f32.Y256));
        Note(Avx.HorizontalSubtract(f64.X256, f64.Y256)); Note(Avx.InsertVector128(f64.X256, f64.Y128, any));
        Note(Avx.InsertVector128(f64.X256, f64.Y128, 0x9d)); Note(Avx.LoadAlignedVector256(f64.Source));
        Note(Avx.LoadDquVector256(u64.Source)); Note(Avx.LoadVector256(f64.Source));
        Note(Avx.MaskLoad(f32.Source, f32.X128)); Note(Avx.MaskLoad(f64.Source, f64.X128));
        Note(Avx.MaskLoad(f32.Source, f32.X256)); Note(Avx.MaskLoad(f64.Source, f64.X256));
        Stored(() => Avx.MaskStore(f32.Target, f32.X128, f32.Y128));
        Stored(() => Avx.MaskStore(f64.Target, f64.X128, f64.Y128));
        Stored(() => Avx.MaskStore(f32.Target, f32.X256, f32.Y256));
        Stored(() => Avx.MaskStore(f64.Target, f64.X256, f64.Y256)); Note(Avx.Max(f32.X256, f32.Y256));
        Note(Avx.Max(f64.X256, f64.Y256)); Note(Avx.Min(f32.X256, f32.Y256)); Note(Avx.Min(f64.X256, f64.Y256));
        Note(Avx.MoveMask(f32.X256)); Note(Avx.MoveMask(f64.X256)); Note(Avx.Multiply(f32.X256, f32.Y256));
        Note(Avx.Multiply(f64.X256, f64.Y256)); Note(Avx.Or(f64.X256, f64.Y256)); Note(Avx.Permute(f32.X128, any));
        Note(Avx.Permute(f64.X128, any)); Note(Avx.Permute(f32.X256, any)); Note(Avx.Permute(f64.X256, any));
        Note(Avx.Permute(f64.X256, 0x9d)); Note(Avx.Permute2x128(f64.X256, f64.Y256, any));
        Note(Avx.Permute2x128(f64.X256, f64.Y256, 0x9d)); Note(Avx.PermuteVar(f32.X128, i32.Y128));
        Note(Avx.PermuteVar(f64.X128, i64.Y128)); Note(Avx.PermuteVar(f32.X256, i32.Y256));
        Note(Avx.PermuteVar(f64.X256, i64.Y256)); Note(Avx.Reciprocal(f32.X256)); Note(Avx.ReciprocalSqrt(f32.X256));
        Note(Avx.RoundCurrentDirection(f32.X256)); Note(Avx.RoundCurrentDirection(f64.X256));
        Note(Avx.RoundToNearestInteger(f32.X256)); Note(Avx.RoundToNearestInteger(f64.X256));
        Note(Avx.RoundToNegativeInfinity(f32.X256)); Note(Avx.RoundToNegativeInfinity(f64.X256));
        Note(Avx.RoundToPositiveInfinity(f32.X256)); Note(Avx.RoundToPositiveInfinity(f64.X256));
        Note(Avx.RoundToZero(f32.X256)); Note(Avx.RoundToZero(f64.X256)); Note(Avx.Shuffle(f32.X256, f32.Y256, any));
        Note(Avx.Shuffle(f64.X256, f64.Y256, any)); Note(Avx.Shuffle(f64.X256, f64.Y256, 0x9d));
        Note(Avx.Sqrt(f32.X256)); Note(Avx.Sqrt(f64.X256)); Stored(() => Avx.Store(f64.Target, f64.X256));
        Stored(() => Avx.StoreAligned(f64.Target, f64.X256));
        Stored(() => Avx.StoreAlignedNonTemporal(f64.Target, f64.X256)); Note(Avx.Subtract(f64.X256, f64.Y256));
        Note(Avx.TestC(f32.X128, f32.Y128)); Note(Avx.TestC(u8.X256, u8.Y256)); Note(Avx.TestC(i32.X256, i32.Y256));
        Note(Avx.TestC(f32.X256, f32.Y256)); Note(Avx.TestC(f64.X256, f64.Y256));
        Note(Avx.TestNotZAndNotC(f32.X128, f32.Y128)); Note(Avx.TestNotZAndNotC(u8.X256, u8.Y256));
        Note(Avx.TestNotZAndNotC(i32.X256, i32.Y256)); Note(Avx.TestNotZAndNotC(f32.X256, f32.Y256));
        Note(Avx.TestNotZAndNotC(f64.X256, f64.Y256)); Note(Avx.TestZ(f32.X128, f32.Y128));
        Note(Avx.TestZ(u8.X256, u8.Y256)); Note(Avx.TestZ(i32.X256, i32.Y256)); Note(Avx.TestZ(f32.X256, f32.Y256));
        Note(Avx.TestZ(f64.X256, f64.Y256)); Note(Avx.UnpackHigh(f32.X256, f32.Y256));
        Note(Avx.UnpackHigh(f64.X256, f64.Y256)); Note(Avx.UnpackLow(f32.X256, f32.Y256));
        Note(Avx.UnpackLow(f64.X256, f64.Y256)); Note(Avx.Xor(f64.X256, f64.Y256));
    }

    static void TryAvx2()
    {
        Note(Avx2.Abs(i8.X256)); Note(Avx2.Abs(i16.X256)); Note(Avx2.Abs(i32.X256)); Note(Avx2.Add(u64.X256, u64.Y256));
        Note(Avx2.AddSaturate(i8.X256, i8.Y256)); Note(Avx2.AddSaturate(u8.X256, u8.Y256));
        Note(Avx2.AddSaturate(i16.X256, i16.Y256)); Note(Avx2.AddSaturate(u16.X256, u16.Y256));
        Note(Avx2.AlignRight(u64.X256, u64.Y256, any)); Note(Avx2.AlignRight(u64.X256, u64.Y256, 5));
        Note(Avx2.And(u64.X256, u64.Y256)); Note(Avx2.AndNot(u64.X256, u64.Y256)); Note(Avx2.Average(u8.X256, u8.Y256));
        Note(Avx2.Average(u16.X256, u16.Y256)); Note(Avx2.Blend(i32.X128, i32.Y128, any));
        Note(Avx2.Blend(i16.X256, i16.Y256, any)); Note(Avx2.Blend(i32.X256, i32.Y256, any));
        Note(Avx2.Blend(i32.X256, i32.Y256, 0x9d)); Note(Avx2.BlendVariable(i8.X256, i8.Y256, i8.Z256));
        Note(Avx2.BlendVariable(i16.X256, i16.Y256, i16.Z256)); Note(Avx2.BlendVariable(i32.X256, i32.Y256, i32.Z256));
        Note(Avx2.BlendVariable(i64.X256, i64.Y256, i64.Z256)); Note(Avx2.BroadcastScalarToVector128(u8.X128));
        Note(Avx2.BroadcastScalarToVector128(i32.X128)); Note(Avx2.BroadcastScalarToVector128(f32.X128));
        Note(Avx2.BroadcastScalarToVector128(u8.Source)); Note(Avx2.BroadcastScalarToVector128(i32.Source));
        Note(Avx2.BroadcastScalarToVector128(i64.Source)); Note(Avx2.BroadcastScalarToVector256(u8.X128));
        Note(Avx2.BroadcastScalarToVector256(i32.X128)); Note(Avx2.BroadcastScalarToVector256(f32.X128));
        Note(Avx2.BroadcastScalarToVector256(u8.Source)); Note(Avx2.BroadcastScalarToVector256(i32.Source));
        Note(Avx2.BroadcastScalarToVector256(i64.Source)); Note(Avx2.BroadcastVector128ToVector256(u64.Source));
        Note(Avx2.CompareEqual(i8.X256, i8.Y256)); Note(Avx2.CompareEqual(i16.X256, i16.Y256));
        Note(Avx2.CompareEqual(i32.X256, i32.Y256)); Note(Avx2.CompareEqual(i64.X256, i64.Y256));
        Note(Avx2.CompareGreaterThan(i8.X256, i8.Y256)); Note(Avx2.CompareGreaterThan(i16.X256, i16.Y256));
        Note(Avx2.CompareGreaterThan(i32.X256, i32.Y256)); Note(Avx2.CompareGreaterThan(i64.X256, i64.Y256));
        Note(Avx2.ConvertToInt32(i32.X256)); Note(Avx2.ConvertToUInt32(u32.X256));
        Note(Avx2.ConvertToVector256Int16(i8.X128)); Note(Avx2.ConvertToVector256Int16(u8.X128));
        Note(Avx2.ConvertToVector256Int16(i8.Source)); Note(Avx2.ConvertToVector256Int16(u8.Source));
        Note(Avx2.ConvertToVector256Int32(i8.X128)); Note(Avx2.ConvertToVector256Int32(i16.X128));
        Note(Avx2.ConvertToVector256Int32(i8.Source)); Note(Avx2.ConvertToVector256Int32(i16.Source));
        Note(Avx2.ConvertToVector256Int32(u16.Source)); Note(Avx2.ConvertToVector256Int64(i8.X128));
        Note(Avx2.ConvertToVector256Int64(i16.X128)); Note(Avx2.ConvertToVector256Int64(i32.X128));
        Note(Avx2.ConvertToVector256Int64(i8.Source)); Note(Avx2.ConvertToVector256Int64(i16.Source));
        Note(Avx2.ConvertToVector256Int64(i32.Source)); Note(Avx2.ConvertToVector256Int64(u32.Source));
        Note(Avx2.ExtractVector128(u64.X256, any)); Note(Avx2.ExtractVector128(u64.X256, 0x9d));
        Note(Avx2.GatherVector128(i32.Source, i32.Small128, scale));
        Note(Avx2.GatherVector128(f32.Source, i32.Small128, scale));
        Note(Avx2.GatherVector128(i32.Source, i64.Small128, scale));
        Note(Avx2.GatherVector128(f32.Source, i64.Small128, scale));
        Note(Avx2.GatherVector128(i32.Source, i64.Small256, scale));
        Note(Avx2.GatherVector128(f32.Source, i64.Small256, scale));
        Note(Avx2.GatherVector256(i32.Source, i32.Small256, scale));
        Note(Avx2.GatherVector256(i64.Source, i32.Small128, scale));
        Note(Avx2.GatherVector256(f32.Source, i32.Small256, scale));
        Note(Avx2.GatherVector256(f64.Source, i32.Small128, scale));
        Note(Avx2.GatherVector256(i64.Source, i64.Small256, scale));
        Note(Avx2.GatherVector256(f64.Source, i64.Small256, scale));
        Note(Avx2.GatherMaskVector128(i32.X128, i32.Source, i32.Small128, i32.Y128, scale));
        Note(Avx2.GatherMaskVector128(f32.X128, f32.Source, i32.Small128, f32.Y128, scale));
        Note(Avx2.GatherMaskVector128(i32.X128, i32.Source, i64.Small128, i32.Y128, scale));
        Note(Avx2.GatherMaskVector128(f32.X128, f32.Source, i64.Small128, f32.Y128, scale));
        Note(Avx2.GatherMaskVector128(i32.X128, i32.Source, i64.Small256, i32.Y128, scale));
        Note(Avx2.GatherMaskVector128(f32.X128, f32.Source, i64.Small256, f32.Y128, scale));
        Note(Avx2.GatherMaskVector256(i32.X256, i32.Source, i32.Small256, i32.Y256, scale));
        Note(Avx2.GatherMaskVector256(i64.X256, i64.Source, i32.Small128, i64.Y256, scale));
        Note(Avx2.GatherMaskVector256(f32.X256, f32.Source, i32.Small256, f32.Y256, scale));
        Note(Avx2.GatherMaskVector256(f64.X256, f64.Source, i32.Small128, f64.Y256, scale));
        Note(Avx2.GatherMaskVector256(i64.X256, i64.Source, i64.Small256, i64.Y256, scale));
        Note(Avx2.GatherMaskVector256(f64.X256, f64.Source, i64.Small256, f64.Y256, scale));
        Note(Avx2.HorizontalAdd(i16.X256, i16.Y256)); Note(Avx2.HorizontalAdd(i32.X256, i32.Y256));
        Note(Avx2.HorizontalAddSaturate(i16.X256, i16.Y256)); Note(Avx2.HorizontalSubtract(i16.X256, i16.Y256));
        Note(Avx2.HorizontalSubtract(i32.X256, i32.Y256)); Note(Avx2.HorizontalSubtractSaturate(i16.X256, i16.Y256));
        Note(Avx2.InsertVector128(u64.X256, u64.Y128, any)); Note(Avx2.InsertVector128(u64.X256, u64.Y128, 0x9d));
        Note(Avx2.LoadAlignedVector256NonTemporal(u64.Source)); Note(Avx2.MaskLoad(i32.Source, i32.X128));
        Note(Avx2.MaskLoad(i64.Source, i64.X128)); Note(Avx2.MaskLoad(i32.Source, i32.X256));
        Note(Avx2.MaskLoad(i64.Source, i64.X256)); Stored(() => Avx2.MaskStore(i32.Target, i32.X128, i32.Y128));
        Stored(() => Avx2.MaskStore(i64.Target, i64.X128, i64.Y128));
        Stored(() => Avx2.MaskStore(i32.Target, i32.X256, i32.Y256));
        Stored(() => Avx2.MaskStore(i64.Target, i64.X256, i64.Y256));
        Note(Avx2.MultiplyAddAdjacent(i16.X256, i16.Y256)); Note(Avx2.MultiplyAddAdjacent(u8.X256, i8.Y256));
        Note(Avx2.Max(i8.X256, i8.Y256)); Note(Avx2.Max(u8.X256, u8.Y256)); Note(Avx2.Max(i16.X256, i16.Y256));
        Note(Avx2.Max(u16.X256, u16.Y256)); Note(Avx2.Max(i32.X256, i32.Y256)); Note(Avx2.Max(u32.X256, u32.Y256));
        Note(Avx2.Min(i8.X256, i8.Y256)); Note(Avx2.Min(u8.X256, u8.Y256)); Note(Avx2.Min(i16.X256, i16.Y256));
        Note(Avx2.Min(u16.X256, u16.Y256)); Note(Avx2.Min(i32.X256, i32.Y256)); Note(Avx2.Min(u32.X256, u32.Y256));
        Note(Avx2.MoveMask(i8.X256)); Note(Avx2.MoveMask(u8.X256));
        Note(Avx2.MultipleSumAbsoluteDifferences(u8.X256, u8.Y256, any));
        Note(Avx2.MultipleSumAbsoluteDifferences(u8.X256, u8.Y256, 0x9d)); Note(Avx2.Multiply(i32.X256, i32.Y256));
        Note(Avx2.Multiply(u32.X256, u32.Y256)); Note(Avx2.MultiplyHigh(i16.X256, i16.Y256));
        Note(Avx2.MultiplyHigh(u16.X256, u16.Y256)); Note(Avx2.MultiplyHighRoundScale(i16.X256, i16.Y256));
        Note(Avx2.MultiplyLow(i16.X256, i16.Y256)); Note(Avx2.MultiplyLow(u16.X256, u16.Y256));
        Note(Avx2.MultiplyLow(i32.X256, i32.Y256)); Note(Avx2.MultiplyLow(u32.X256, u32.Y256));
        Note(Avx2.Or(u64.X256, u64.Y256)); Note(Avx2.PackSignedSaturate(i16.X256, i16.Y256));
        Note(Avx2.PackSignedSaturate(i32.X256, i32.Y256)); Note(Avx2.PackUnsignedSaturate(i16.X256, i16.Y256));
        Note(Avx2.PackUnsignedSaturate(i32.X256, i32.Y256)); Note(Avx2.Permute2x128(u64.X256, u64.Y256, any));
        Note(Avx2.Permute2x128(u64.X256, u64.Y256, 0x9d)); Note(Avx2.Permute4x64(i64.X256, any));
        Note(Avx2.Permute4x64(u64.X256, any)); Note(Avx2.Permute4x64(f64.X256, any));
        Note(Avx2.Permute4x64(f64.X256, 0x9d)); Note(Avx2.PermuteVar8x32(i32.X256, i32.Y256));
        Note(Avx2.PermuteVar8x32(u32.X256, u32.Y256)); Note(Avx2.PermuteVar8x32(f32.X256, i32.Y256));
        Note(Avx2.ShiftLeftLogical(i16.X256, i16.Count128)); Note(Avx2.ShiftLeftLogical(i32.X256, i32.Count128));
        Note(Avx2.ShiftLeftLogical(i64.X256, i64.Count128)); Note(Avx2.ShiftLeftLogical(i16.X256, any));
        Note(Avx2.ShiftLeftLogical(i32.X256, any)); Note(Avx2.ShiftLeftLogical(i64.X256, any));
        Note(Avx2.ShiftLeftLogical(i64.X256, 5)); Note(Avx2.ShiftLeftLogical128BitLane(u64.X256, any));
        Note(Avx2.ShiftLeftLogical128BitLane(u64.X256, 5)); Note(Avx2.ShiftLeftLogicalVariable(i32.X128, u32.Small128));
        Note(Avx2.ShiftLeftLogicalVariable(i64.X128, u64.Small128));
        Note(Avx2.ShiftLeftLogicalVariable(i32.X256, u32.Small256));
        Note(Avx2.ShiftLeftLogicalVariable(i64.X256, u64.Small256));
        Note(Avx2.ShiftRightArithmetic(i16.X256, i16.Count128));
        Note(Avx2.ShiftRightArithmetic(i32.X256, i32.Count128)); Note(Avx2.ShiftRightArithmetic(i16.X256, any));
        Note(Avx2.ShiftRightArithmetic(i32.X256, any)); Note(Avx2.ShiftRightArithmetic(i32.X256, 5));
        Note(Avx2.ShiftRightArithmeticVariable(i32.X128, u32.Small128));
        Note(Avx2.ShiftRightArithmeticVariable(i32.X256, u32.Small256));
        Note(Avx2.ShiftRightLogical(i16.X256, i16.Count128)); Note(Avx2.ShiftRightLogical(i32.X256, i32.Count128));
        Note(Avx2.ShiftRightLogical(i64.X256, i64.Count128)); Note(Avx2.ShiftRightLogical(i16.X256, any));
        Note(Avx2.ShiftRightLogical(i32.X256, any)); Note(Avx2.ShiftRightLogical(i64.X256, any));
        Note(Avx2.ShiftRightLogical(i64.X256, 5)); Note(Avx2.ShiftRightLogical128BitLane(u64.X256, any));
        Note(Avx2.ShiftRightLogical128BitLane(u64.X256, 5));
        Note(Avx2.ShiftRightLogicalVariable(i32.X128, u32.Small128));
        Note(Avx2.ShiftRightLogicalVariable(i64.X128, u64.Small128));
        Note(Avx2.ShiftRightLogicalVariable(i32.X256, u32.Small256));
        Note(Avx2.ShiftRightLogicalVariable(i64.X256, u64.Small256)); Note(Avx2.Shuffle(i8.X256, i8.Y256));
        Note(Avx2.Shuffle(u8.X256, u8.Y256)); Note(Avx2.Shuffle(i32.X256, any)); Note(Avx2.Shuffle(u32.X256, any));
        Note(Avx2.Shuffle(u32.X256, 0x9d)); Note(Avx2.ShuffleHigh(i16.X256, any));
        Note(Avx2.ShuffleHigh(u16.X256, any)); Note(Avx2.ShuffleHigh(u16.X256, 0x9d));
        Note(Avx2.ShuffleLow(i16.X256, any)); Note(Avx2.ShuffleLow(u16.X256, any));
        Note(Avx2.ShuffleLow(u16.X256, 0x9d)); Note(Avx2.Sign(i8.X256, i8.Y256)); Note(Avx2.Sign(i16.X256, i16.Y256));
        Note(Avx2.Sign(i32.X256, i32.Y256)); Note(Avx2.Subtract(u64.X256, u64.Y256));
        Note(Avx2.SubtractSaturate(i8.X256, i8.Y256)); Note(Avx2.SubtractSaturate(i16.X256, i16.Y256));
        Note(Avx2.SubtractSaturate(u8.X256, u8.Y256)); Note(Avx2.SubtractSaturate(u16.X256, u16.Y256));
        Note(Avx2.SumAbsoluteDifferences(u8.X256, u8.Y256)); Note(Avx2.UnpackHigh(i8.X256, i8.Y256));
        Note(Avx2.UnpackHigh(i16.X256, i16.Y256)); Note(Avx2.UnpackHigh(i32.X256, i32.Y256));
        Note(Avx2.UnpackHigh(i64.X256, i64.Y256)); Note(Avx2.UnpackLow(i8.X256, i8.Y256));
        Note(Avx2.UnpackLow(i16.X256, i16.Y256)); Note(Avx2.UnpackLow(i32.X256, i32.Y256));
        Note(Avx2.UnpackLow(i64.X256, i64.Y256)); Note(Avx2.Xor(u64.X256, u64.Y256));
    }

    static void TryFma()
    {
        Note(Fma.MultiplyAdd(f32.X128, f32.Y128, f32.Z128)); Note(Fma.MultiplyAdd(f64.X128, f64.Y128, f64.Z128));
        Note(Fma.MultiplyAdd(f32.X256, f32.Y256, f32.Z256)); Note(Fma.MultiplyAdd(f64.X256, f64.Y256, f64.Z256));
        Note(Fma.MultiplyAddScalar(f32.X128, f32.Y128, f32.Z128));
        Note(Fma.MultiplyAddScalar(f64.X128, f64.Y128, f64.Z128));
        Note(Fma.MultiplyAddSubtract(f32.X128, f32.Y128, f32.Z128));
        Note(Fma.MultiplyAddSubtract(f64.X128, f64.Y128, f64.Z128));
        Note(Fma.MultiplyAddSubtract(f32.X256, f32.Y256, f32.Z256));
        Note(Fma.MultiplyAddSubtract(f64.X256, f64.Y256, f64.Z256));
        Note(Fma.MultiplySubtract(f32.X128, f32.Y128, f32.Z128));
        Note(Fma.MultiplySubtract(f64.X128, f64.Y128, f64.Z128));
        Note(Fma.MultiplySubtract(f32.X256, f32.Y256, f32.Z256));
        Note(Fma.MultiplySubtract(f64.X256, f64.Y256, f64.Z256));
        Note(Fma.MultiplySubtractScalar(f32.X128, f32.Y128, f32.Z128));
        Note(Fma.MultiplySubtractScalar(f64.X128, f64.Y128, f64.Z128));
        Note(Fma.MultiplySubtractAdd(f32.X128, f32.Y128, f32.Z128));
        Note(Fma.MultiplySubtractAdd(f64.X128, f64.Y128, f64.Z128));
        Note(Fma.MultiplySubtractAdd(f32.X256, f32.Y256, f32.Z256));
        Note(Fma.MultiplySubtractAdd(f64.X256, f64.Y256, f64.Z256));
        Note(Fma.MultiplyAddNegated(f32.X128, f32.Y128, f32.Z128));
        Note(Fma.MultiplyAddNegated(f64.X128, f64.Y128, f64.Z128));
        Note(Fma.MultiplyAddNegated(f32.X256, f32.Y256, f32.Z256));
        Note(Fma.MultiplyAddNegated(f64.X256, f64.Y256, f64.Z256));
        Note(Fma.MultiplyAddNegatedScalar(f32.X128, f32.Y128, f32.Z128));
        Note(Fma.MultiplyAddNegatedScalar(f64.X128, f64.Y128, f64.Z128));
        Note(Fma.MultiplySubtractNegated(f32.X128, f32.Y128, f32.Z128));
        Note(Fma.MultiplySubtractNegated(f64.X128, f64.Y128, f64.Z128));
        Note(Fma.MultiplySubtractNegated(f32.X256, f32.Y256, f32.Z256));
        Note(Fma.MultiplySubtractNegated(f64.X256, f64.Y256, f64.Z256));
        Note(Fma.MultiplySubtractNegatedScalar(f32.X128, f32.Y128, f32.Z128));
        Note(Fma.MultiplySubtractNegatedScalar(f64.X128, f64.Y128, f64.Z128));
    }

    static void TryCryptography()
    {
        Note(Aes.Encrypt(u8.X128, u8.Y128)); Note(Aes.EncryptLast(u8.X128, u8.Y128)); Note(Aes.Decrypt(u8.X128, u8.Y128));
        Note(Aes.DecryptLast(u8.X128, u8.Y128)); Note(Aes.InverseMixColumns(u8.X128));
        Note(Aes.KeygenAssist(u8.X128, any)); Note(Aes.KeygenAssist(u8.X128, 0x9d));
        Note(Pclmulqdq.CarrylessMultiply(i64.X128, i64.Y128, any)); Note(Pclmulqdq.CarrylessMultiply(u64.X128, u64.Y128, 0x10));
    }

    static void TryBits()
    {
        Note(Bmi1.AndNot(u32.X128[0], u32.Y128[0]));
        Note(Bmi1.BitFieldExtract(u32.X128[0], (byte)(any % 69), (byte)(any % 71)));
        Note(Bmi1.BitFieldExtract(u32.X128[0], u16.Y128[0])); Note(Bmi1.ExtractLowestSetBit(u32.X128[0]));
        Note(Bmi1.GetMaskUpToLowestSetBit(u32.X128[0])); Note(Bmi1.ResetLowestSetBit(u32.X128[0]));
        Note(Bmi1.TrailingZeroCount(u32.X128[0])); Note(Bmi1.X64.AndNot(u64.X128[0], u64.Y128[0]));
        Note(Bmi1.X64.BitFieldExtract(u64.X128[0], (byte)(any % 69), (byte)(any % 71)));
        Note(Bmi1.X64.BitFieldExtract(u64.X128[0], u16.Y128[0])); Note(Bmi1.X64.ExtractLowestSetBit(u64.X128[0]));
        Note(Bmi1.X64.GetMaskUpToLowestSetBit(u64.X128[0])); Note(Bmi1.X64.ResetLowestSetBit(u64.X128[0]));
        Note(Bmi1.X64.TrailingZeroCount(u64.X128[0])); Note(Bmi2.ZeroHighBits(u32.X128[0], any));
        Note(Bmi2.MultiplyNoFlags(u32.X128[0], u32.Y128[0]));
        Note(Bmi2.MultiplyNoFlags(u32.X128[0], u32.Y128[0], u32.Target)); Note(*u32.Target);
        Note(Bmi2.ParallelBitDeposit(u32.X128[0], u32.Y128[0]));
        Note(Bmi2.ParallelBitExtract(u32.X128[0], u32.Y128[0])); Note(Bmi2.X64.ZeroHighBits(u64.X128[0], any));
        Note(Bmi2.X64.MultiplyNoFlags(u64.X128[0], u64.Y128[0]));
        Note(Bmi2.X64.MultiplyNoFlags(u64.X128[0], u64.Y128[0], u64.Target)); Note(*u64.Target);
        Note(Bmi2.X64.ParallelBitDeposit(u64.X128[0], u64.Y128[0]));
        Note(Bmi2.X64.ParallelBitExtract(u64.X128[0], u64.Y128[0])); Note(Popcnt.PopCount(u32.X128[0]));
        Note(Popcnt.X64.PopCount(u64.X128[0])); Note(Lzcnt.LeadingZeroCount(u32.X128[0]));
        Note(Lzcnt.X64.LeadingZeroCount(u64.X128[0]));
    }
}
