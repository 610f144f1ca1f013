// Vector128, Vector256 and Vector<T> over every lane type, on seeded inputs that are rich in edge values, with a digest
// for each operation.
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;

static class Program
{
    static readonly Dictionary<(string, string), ulong> digests = [];
    static readonly Random random = new(5);
    static string subject = "";

    static void Main()
    {
        Console.WriteLine($"{Vector128.IsHardwareAccelerated} {Vector256.IsHardwareAccelerated} {Vector.IsHardwareAccelerated}");
        for (int round = 0; round < 200; round++)
        {
            var inputs = new AllInputs(Try<sbyte>(), Try<byte>(), Try<short>(), Try<ushort>(), Try<int>(), Try<uint>(), Try<long>(),
                Try<ulong>(), Try<float>(), Try<double>());
            TryVector128(inputs); TryVector256(inputs); TryVector(inputs);
        }
        foreach (var ((type, call), digest) in digests) Console.WriteLine($"{type} {call} {digest:x}");

        Show(() => Vector128<char>.Count);
        Show(() => Vector256<bool>.Zero + default(Vector256<bool>));
        Show(() => Vector128<int>.One.As<int, decimal>());
        Show(() => Vector.Create(Half.One));
        Show(() => Vector128<Guid>.IsSupported);
        // Whether these messages name the parameter depends on the instructions that CoreCLR's JIT has.
        if (Vector256.IsHardwareAccelerated)
        {
            Show(() => Vector128<int>.One.GetElement(4));
            Show(() => Vector256<byte>.One.WithElement(32, (byte)0));
        }
        Show(() => Vector<byte>.One.WithElement(-1, (byte)0));
        Show(() => $"ConvertToIntegerNative {double.ConvertToIntegerNative<short>(7e4)} {float.ConvertToIntegerNative<int>(3e9f)} {double.ConvertToIntegerNative<long>(1e30)}");
        Show(() => Vector256<int>.One / Vector256<int>.Indices);
        Show(() => Vector128.LoadUnsafe(ref Unsafe.NullRef<int>()));
        Show(() => Vector128.ConvertToInt32(Vector128.Create(3e9f)));
        Show(() => $"ConvertToInt32Native {Vector128.ConvertToInt32Native(Vector128.Create(3e9f))}");
        Show(() => Vector256<nint>.Indices * -3 >> 1);
        Show(() => Vector128.Sum(Vector128.Create(-0f)) + " " + Vector.Sum(new Vector<double>(-0.0)));
        Show(() => Vector512.Sum(Vector512<short>.Indices) + " " + (Vector64<float>.One + Vector128<float>.Indices.GetUpper()));
    }

    static void Show<T>(Func<T> compute)
    {
        try { Console.WriteLine(compute()); }
        catch (Exception error) { Console.WriteLine($"{error.GetType().Name}: {error.Message}"); }
    }

    static Inputs<T> Try<T>() where T : unmanaged, INumber<T>
    {
        var inputs = new Inputs<T>();
        (T scalar, int number) = (inputs.Y[1], random.Next(-70, 70));
        T[] data = new T[48];
        inputs.Z.CopyTo(data, 3);
        TryVector128(inputs, scalar, number, data); TryVector256(inputs, scalar, number, data); TryVector(inputs, scalar, number, data);
        return inputs;
    }

    record struct AllInputs(Inputs<sbyte> I8, Inputs<byte> U8, Inputs<short> I16, Inputs<ushort> U16, Inputs<int> I32, Inputs<uint> U32,
        Inputs<long> I64, Inputs<ulong> U64, Inputs<float> F32, Inputs<double> F64);

    class Inputs<T> where T : unmanaged, INumber<T>
    {
        static readonly double[] edges = [0, -0.0, 1, -1, 0.5, -2.5, 3.5, 127, 128, 255, -129, 32768, 65535, 2147483648, -2147483648,
            4294967296, 1e-40, 1e19, 1e300, double.PositiveInfinity, double.NegativeInfinity, double.NaN];

        public readonly Vector256<T> X = Fill(_ => Next()), Y, Z = Fill(_ => Next());
        public readonly Vector256<T> Divisor = Fill(_ => T.CreateTruncating(random.Next(1, 100)));
        public readonly Vector256<T> Index = Fill(_ => T.CreateTruncating(random.Next(-2, Vector256<T>.Count + 2)));

        public Inputs() => Y = random.Next(8) switch
        {
            0 => X,
            1 => X + Vector256<T>.One,
            2 => X - Vector256<T>.One,
            3 => -X,
            _ => Fill(i => random.Next(4) == 0 ? X[i] : Next()),
        };

        static Vector256<T> Fill(Func<int, T> lane)
        {
            T[] lanes = new T[Vector256<T>.Count];
            for (int i = 0; i < lanes.Length; i++) lanes[i] = lane(i);
            return Vector256.Create(lanes);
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
        ulong digest = digests.GetValueOrDefault((subject, call));
        for (int i = 0; i < 4; i++) digest = BitOperations.RotateLeft(digest ^ value.AsUInt64()[i], 23) * 0x9e3779b97f4a7c15 + 1;
        digests[(subject, call)] = digest;
    }

    static void Note<T>(Vector128<T> value, [CallerArgumentExpression(nameof(value))] string call = "") => Note(value.ToVector256(), call);

    static void Note<T>(Vector<T> value, [CallerArgumentExpression(nameof(value))] string call = "") => Note(value.AsVector256(), call);

    static void Note(bool value, [CallerArgumentExpression(nameof(value))] string call = "") => Note(value ? 1 : 0, call);

    static void Note<T>(T value, [CallerArgumentExpression(nameof(value))] string call = "") where T : INumber<T> =>
        Note(Vector256.CreateScalar(value), call);

    static void TryVector128<T>(Inputs<T> inputs, T s, int n, T[] data) where T : unmanaged, INumber<T>
    {
        Vector128<T> x = inputs.X.GetLower(), y = inputs.Y.GetLower(), z = inputs.Z.GetLower(), divisor = inputs.Divisor.GetLower();
        subject = "Vector128<" + typeof(T).Name + ">";
        Note(x + y); Note(x - y); Note(x * y); Note(x * s); Note(s * x); Note(-x); Note(~x); Note(x & y); Note(x | y);
        Note(x ^ y); Note(x << n); Note(x >> n); Note(x >>> n); Note(x == y); Note(x != y); Note(x.Equals(y));
        Note(x / divisor); Note(x / divisor[0]); Note(x[n & (Vector128<T>.Count - 1)]); Note(x.GetElement(1));
        Note(x.WithElement(1, s)); Note(x.WithElement(n & (Vector128<T>.Count - 1), s)); Note(x.ToScalar());
        Note(Vector128<T>.Zero); Note(Vector128<T>.One); Note(Vector128<T>.AllBitsSet); Note(Vector128<T>.Indices);
        Note(Vector128<T>.Count); Note(Vector128.Create(s)); Note(Vector128.CreateScalar(s));
        Note(Vector128.CreateSequence(s, s)); Note(Vector128.LoadUnsafe(ref data[1], (nuint)(n & 7)));
        Note(Vector128.Abs(x)); Note(Vector128.Sum(x)); Note(Vector128.IsNaN(x)); Note(Vector128.IsNegative(x));
        Note(Vector128.IsZero(x)); Note(Vector128.Sqrt(Vector128.Max(x, Vector128<T>.Zero)));
        Note(x.ExtractMostSignificantBits()); Note(Vector128.Min(x, y)); Note(Vector128.Max(x, y));
        Note(Vector128.MinNative(x, y)); Note(Vector128.MaxNative(x, y)); Note(Vector128.MinNumber(x, y));
        Note(Vector128.MaxMagnitude(x, y)); Note(Vector128.CopySign(x, y)); Note(Vector128.AndNot(x, y));
        Note(Vector128.AddSaturate(x, y)); Note(Vector128.SubtractSaturate(x, y)); Note(Vector128.Dot(x, y));
        Note(Vector128.Equals(x, y)); Note(Vector128.EqualsAll(x, y)); Note(Vector128.EqualsAny(x, y));
        Note(Vector128.LessThan(x, y)); Note(Vector128.LessThanAll(x, y)); Note(Vector128.LessThanAny(x, y));
        Note(Vector128.LessThanOrEqual(x, y)); Note(Vector128.LessThanOrEqualAll(x, y));
        Note(Vector128.LessThanOrEqualAny(x, y)); Note(Vector128.GreaterThan(x, y));
        Note(Vector128.GreaterThanAll(x, y)); Note(Vector128.GreaterThanAny(x, y));
        Note(Vector128.GreaterThanOrEqual(x, y)); Note(Vector128.GreaterThanOrEqualAll(x, y));
        Note(Vector128.GreaterThanOrEqualAny(x, y)); Note(Vector128.ConditionalSelect(z, x, y));
        Note(Vector128.IndexOf(x, s));
        x.StoreUnsafe(ref data[2], (nuint)(n & 7));
        Note(Vector128.Create<T>(data));
    }

    static void TryVector256<T>(Inputs<T> inputs, T s, int n, T[] data) where T : unmanaged, INumber<T>
    {
        Vector256<T> x = inputs.X, y = inputs.Y, z = inputs.Z, divisor = inputs.Divisor;
        subject = "Vector256<" + typeof(T).Name + ">";
        Note(x + y); Note(x - y); Note(x * y); Note(x * s); Note(s * x); Note(-x); Note(~x); Note(x & y); Note(x | y);
        Note(x ^ y); Note(x << n); Note(x >> n); Note(x >>> n); Note(x == y); Note(x != y); Note(x.Equals(y));
        Note(x / divisor); Note(x / divisor[0]); Note(x[n & (Vector256<T>.Count - 1)]); Note(x.GetElement(1));
        Note(x.WithElement(1, s)); Note(x.WithElement(n & (Vector256<T>.Count - 1), s)); Note(x.ToScalar());
        Note(Vector256<T>.Zero); Note(Vector256<T>.One); Note(Vector256<T>.AllBitsSet); Note(Vector256<T>.Indices);
        Note(Vector256<T>.Count); Note(Vector256.Create(s)); Note(Vector256.CreateScalar(s));
        Note(Vector256.CreateSequence(s, s)); Note(Vector256.LoadUnsafe(ref data[1], (nuint)(n & 7)));
        Note(Vector256.Abs(x)); Note(Vector256.Sum(x)); Note(Vector256.IsNaN(x)); Note(Vector256.IsNegative(x));
        Note(Vector256.IsZero(x)); Note(Vector256.Sqrt(Vector256.Max(x, Vector256<T>.Zero)));
        Note(x.ExtractMostSignificantBits()); Note(Vector256.Min(x, y)); Note(Vector256.Max(x, y));
        Note(Vector256.MinNative(x, y)); Note(Vector256.MaxNative(x, y)); Note(Vector256.MinNumber(x, y));
        Note(Vector256.MaxMagnitude(x, y)); Note(Vector256.CopySign(x, y)); Note(Vector256.AndNot(x, y));
        Note(Vector256.AddSaturate(x, y)); Note(Vector256.SubtractSaturate(x, y)); Note(Vector256.Dot(x, y));
        Note(Vector256.Equals(x, y)); Note(Vector256.EqualsAll(x, y)); Note(Vector256.EqualsAny(x, y));
        Note(Vector256.LessThan(x, y)); Note(Vector256.LessThanAll(x, y)); Note(Vector256.LessThanAny(x, y));
        Note(Vector256.LessThanOrEqual(x, y)); Note(Vector256.LessThanOrEqualAll(x, y));
        Note(Vector256.LessThanOrEqualAny(x, y)); Note(Vector256.GreaterThan(x, y));
        Note(Vector256.GreaterThanAll(x, y)); Note(Vector256.GreaterThanAny(x, y));
        Note(Vector256.GreaterThanOrEqual(x, y)); Note(Vector256.GreaterThanOrEqualAll(x, y));
        Note(Vector256.GreaterThanOrEqualAny(x, y)); Note(Vector256.ConditionalSelect(z, x, y));
        Note(Vector256.IndexOf(x, s)); Note(x.GetLower()); Note(x.GetUpper()); Note(x.WithLower(y.GetUpper()));
        Note(x.WithUpper(y.GetLower())); Note(Vector256.Create(x.GetUpper(), y.GetLower()));
        Note(x.GetUpper().ToVector256());
        x.StoreUnsafe(ref data[2], (nuint)(n & 7));
        Note(Vector256.Create<T>(data));
    }

    static void TryVector<T>(Inputs<T> inputs, T s, int n, T[] data) where T : unmanaged, INumber<T>
    {
        Vector<T> x = inputs.X.AsVector(), y = inputs.Y.AsVector(), z = inputs.Z.AsVector(), divisor = inputs.Divisor.AsVector();
        subject = "Vector<" + typeof(T).Name + ">";
        Note(x + y); Note(x - y); Note(x * y); Note(x * s); Note(s * x); Note(-x); Note(~x); Note(x & y); Note(x | y);
        Note(x ^ y); Note(x << n); Note(x >> n); Note(x >>> n); Note(x == y); Note(x != y); Note(x.Equals(y));
        Note(x / divisor); Note(x / divisor[0]); Note(x[n & (Vector<T>.Count - 1)]); Note(x.GetElement(1));
        Note(x.WithElement(1, s)); Note(x.WithElement(n & (Vector<T>.Count - 1), s)); Note(x.ToScalar());
        Note(Vector<T>.Zero); Note(Vector<T>.One); Note(Vector<T>.AllBitsSet); Note(Vector<T>.Indices);
        Note(Vector<T>.Count); Note(Vector.Create(s)); Note(Vector.CreateScalar(s)); Note(Vector.CreateSequence(s, s));
        Note(Vector.LoadUnsafe(ref data[1], (nuint)(n & 7))); Note(Vector.Abs(x)); Note(Vector.Sum(x));
        Note(Vector.IsNaN(x)); Note(Vector.IsNegative(x)); Note(Vector.IsZero(x));
        Note(Vector.SquareRoot(Vector.Max(x, Vector<T>.Zero))); Note(Vector.Min(x, y)); Note(Vector.Max(x, y));
        Note(Vector.AndNot(x, y)); Note(Vector.AddSaturate(x, y)); Note(Vector.Dot(x, y)); Note(Vector.Equals(x, y));
        Note(Vector.LessThan(x, y)); Note(Vector.GreaterThanAll(x, y)); Note(Vector.LessThanOrEqualAny(x, y));
        Note(Vector.ConditionalSelect(z, x, y)); Note(Vector.IndexOf(x, s)); Note(x.AsVector128());
        Note(x.AsVector128().AsVector()); Note(new Vector<T>(s)); Note((Vector<byte>)x);
        x.StoreUnsafe(ref data[2], (nuint)(n & 7));
        Note(Vector.Create<T>(data));
    }

    static void TryVector128(AllInputs inputs)
    {
        static (Vector128<T> X, Vector128<T> Y, Vector128<T> Z, Vector128<T> Index) Of<T>(Inputs<T> inputs) where T : unmanaged, INumber<T> =>
            (inputs.X.GetLower(), inputs.Y.GetLower(), inputs.Z.GetLower(), inputs.Index.GetLower());
        var i8 = Of(inputs.I8); var u8 = Of(inputs.U8); var i16 = Of(inputs.I16); var u16 = Of(inputs.U16);
        var i32 = Of(inputs.I32); var u32 = Of(inputs.U32); var i64 = Of(inputs.I64); var u64 = Of(inputs.U64);
        var f32 = Of(inputs.F32); var f64 = Of(inputs.F64);
        subject = "Vector128";
        Note(Vector128.Floor(f32.X)); Note(Vector128.Ceiling(f32.X)); Note(Vector128.Round(f32.X));
        Note(Vector128.Truncate(f32.X)); Note(Vector128.FusedMultiplyAdd(f32.X, f32.Y, f32.Z));
        Note(Vector128.MultiplyAddEstimate(f32.X, f32.Y, f32.Z)); Note(f32.X / f32.Y); Note(Vector128.Exp(f32.X));
        Note(Vector128.Log(f32.X)); Note(Vector128.Sin(f32.X)); Note(Vector128.Hypot(f32.X, f32.Y));
        Note(Vector128.Floor(f64.X)); Note(Vector128.Ceiling(f64.X)); Note(Vector128.Round(f64.X));
        Note(Vector128.Truncate(f64.X)); Note(Vector128.FusedMultiplyAdd(f64.X, f64.Y, f64.Z));
        Note(Vector128.MultiplyAddEstimate(f64.X, f64.Y, f64.Z)); Note(f64.X / f64.Y); Note(Vector128.Exp(f64.X));
        Note(Vector128.Log(f64.X)); Note(Vector128.Sin(f64.X)); Note(Vector128.Hypot(f64.X, f64.Y));
        Note(Vector128.ConvertToInt32(f32.X)); Note(Vector128.ConvertToUInt32(f32.X));
        Note(Vector128.ConvertToInt64(f64.X)); Note(Vector128.ConvertToUInt64(f64.X));
        Note(Vector128.ConvertToInt32Native(f32.X)); Note(Vector128.ConvertToInt64Native(f64.X));
        Note(Vector128.ConvertToSingle(i32.X)); Note(Vector128.ConvertToSingle(u32.X));
        Note(Vector128.ConvertToDouble(i64.X)); Note(Vector128.ConvertToDouble(u64.X));
        Note(Vector128.WidenLower(i8.X)); Note(Vector128.WidenUpper(i8.X)); Note(Vector128.WidenLower(u8.X));
        Note(Vector128.WidenUpper(u8.X)); Note(Vector128.WidenLower(i16.X)); Note(Vector128.WidenUpper(i16.X));
        Note(Vector128.WidenLower(u16.X)); Note(Vector128.WidenUpper(u16.X)); Note(Vector128.WidenLower(i32.X));
        Note(Vector128.WidenUpper(i32.X)); Note(Vector128.WidenLower(u32.X)); Note(Vector128.WidenUpper(u32.X));
        Note(Vector128.WidenLower(f32.X)); Note(Vector128.WidenUpper(f32.X)); Note(Vector128.Narrow(i16.X, i16.Y));
        Note(Vector128.NarrowWithSaturation(i16.X, i16.Y)); Note(Vector128.Narrow(u16.X, u16.Y));
        Note(Vector128.NarrowWithSaturation(u16.X, u16.Y)); Note(Vector128.Narrow(i32.X, i32.Y));
        Note(Vector128.NarrowWithSaturation(i32.X, i32.Y)); Note(Vector128.Narrow(u32.X, u32.Y));
        Note(Vector128.NarrowWithSaturation(u32.X, u32.Y)); Note(Vector128.Narrow(i64.X, i64.Y));
        Note(Vector128.NarrowWithSaturation(i64.X, i64.Y)); Note(Vector128.Narrow(u64.X, u64.Y));
        Note(Vector128.NarrowWithSaturation(u64.X, u64.Y)); Note(Vector128.Narrow(f64.X, f64.Y));
        Note(Vector128.NarrowWithSaturation(f64.X, f64.Y)); Note(Vector128.Shuffle(i8.X, i8.Index));
        Note(Vector128.Shuffle(u8.X, u8.Index)); Note(Vector128.Shuffle(i16.X, i16.Index));
        Note(Vector128.Shuffle(u16.X, u16.Index)); Note(Vector128.Shuffle(i32.X, i32.Index));
        Note(Vector128.Shuffle(u32.X, u32.Index)); Note(Vector128.Shuffle(i64.X, i64.Index));
        Note(Vector128.Shuffle(u64.X, u64.Index)); Note(Vector128.Shuffle(f32.X, i32.Index));
        Note(Vector128.Shuffle(f64.X, i64.Index));
        Note(Vector128.ShuffleNative(u8.X, u8.Index & (Vector128.Create((byte)Vector128<byte>.Count) - Vector128<byte>.One)));
        Note(Vector128.ShuffleNative(i16.X, i16.Index & (Vector128.Create((short)Vector128<short>.Count) - Vector128<short>.One)));
        Note(Vector128.ShuffleNative(u32.X, u32.Index & (Vector128.Create((uint)Vector128<uint>.Count) - Vector128<uint>.One)));
        Note(Vector128.ShuffleNative(i64.X, i64.Index & (Vector128.Create((long)Vector128<long>.Count) - Vector128<long>.One)));
        Note(Vector128.Shuffle(f32.X, Vector128.Create(3, 9, 0, 1))); Note(Vector128.Create(f64.X[1], -0.0));
    }

    static void TryVector256(AllInputs inputs)
    {
        static (Vector256<T> X, Vector256<T> Y, Vector256<T> Z, Vector256<T> Index) Of<T>(Inputs<T> inputs) where T : unmanaged, INumber<T> =>
            (inputs.X, inputs.Y, inputs.Z, inputs.Index);
        var i8 = Of(inputs.I8); var u8 = Of(inputs.U8); var i16 = Of(inputs.I16); var u16 = Of(inputs.U16);
        var i32 = Of(inputs.I32); var u32 = Of(inputs.U32); var i64 = Of(inputs.I64); var u64 = Of(inputs.U64);
        var f32 = Of(inputs.F32); var f64 = Of(inputs.F64);
        subject = "Vector256";
        Note(Vector256.Floor(f32.X)); Note(Vector256.Ceiling(f32.X)); Note(Vector256.Round(f32.X));
        Note(Vector256.Truncate(f32.X)); Note(Vector256.FusedMultiplyAdd(f32.X, f32.Y, f32.Z));
        Note(Vector256.MultiplyAddEstimate(f32.X, f32.Y, f32.Z)); Note(f32.X / f32.Y); Note(Vector256.Floor(f64.X));
        Note(Vector256.Ceiling(f64.X)); Note(Vector256.Round(f64.X)); Note(Vector256.Truncate(f64.X));
        Note(Vector256.FusedMultiplyAdd(f64.X, f64.Y, f64.Z)); Note(Vector256.MultiplyAddEstimate(f64.X, f64.Y, f64.Z));
        Note(f64.X / f64.Y); Note(Vector256.ConvertToInt32(f32.X)); Note(Vector256.ConvertToUInt32(f32.X));
        Note(Vector256.ConvertToInt64(f64.X)); Note(Vector256.ConvertToUInt64(f64.X));
        Note(Vector256.ConvertToInt32Native(f32.X)); Note(Vector256.ConvertToInt64Native(f64.X));
        Note(Vector256.ConvertToSingle(i32.X)); Note(Vector256.ConvertToSingle(u32.X));
        Note(Vector256.ConvertToDouble(i64.X)); Note(Vector256.ConvertToDouble(u64.X));
        Note(Vector256.WidenLower(i8.X)); Note(Vector256.WidenUpper(i8.X)); Note(Vector256.WidenLower(u8.X));
        Note(Vector256.WidenUpper(u8.X)); Note(Vector256.WidenLower(i16.X)); Note(Vector256.WidenUpper(i16.X));
        Note(Vector256.WidenLower(u16.X)); Note(Vector256.WidenUpper(u16.X)); Note(Vector256.WidenLower(i32.X));
        Note(Vector256.WidenUpper(i32.X)); Note(Vector256.WidenLower(u32.X)); Note(Vector256.WidenUpper(u32.X));
        Note(Vector256.WidenLower(f32.X)); Note(Vector256.WidenUpper(f32.X)); Note(Vector256.Narrow(i16.X, i16.Y));
        Note(Vector256.NarrowWithSaturation(i16.X, i16.Y)); Note(Vector256.Narrow(u16.X, u16.Y));
        Note(Vector256.NarrowWithSaturation(u16.X, u16.Y)); Note(Vector256.Narrow(i32.X, i32.Y));
        Note(Vector256.NarrowWithSaturation(i32.X, i32.Y)); Note(Vector256.Narrow(u32.X, u32.Y));
        Note(Vector256.NarrowWithSaturation(u32.X, u32.Y)); Note(Vector256.Narrow(i64.X, i64.Y));
        Note(Vector256.NarrowWithSaturation(i64.X, i64.Y)); Note(Vector256.Narrow(u64.X, u64.Y));
        Note(Vector256.NarrowWithSaturation(u64.X, u64.Y)); Note(Vector256.Narrow(f64.X, f64.Y));
        Note(Vector256.NarrowWithSaturation(f64.X, f64.Y)); Note(Vector256.Shuffle(i8.X, i8.Index));
        Note(Vector256.Shuffle(u8.X, u8.Index)); Note(Vector256.Shuffle(i16.X, i16.Index));
        Note(Vector256.Shuffle(u16.X, u16.Index)); Note(Vector256.Shuffle(i32.X, i32.Index));
        Note(Vector256.Shuffle(u32.X, u32.Index)); Note(Vector256.Shuffle(i64.X, i64.Index));
        Note(Vector256.Shuffle(u64.X, u64.Index)); Note(Vector256.Shuffle(f32.X, i32.Index));
        Note(Vector256.Shuffle(f64.X, i64.Index));
        Note(Vector256.ShuffleNative(u8.X, u8.Index & (Vector256.Create((byte)Vector256<byte>.Count) - Vector256<byte>.One)));
        Note(Vector256.ShuffleNative(i16.X, i16.Index & (Vector256.Create((short)Vector256<short>.Count) - Vector256<short>.One)));
        Note(Vector256.ShuffleNative(u32.X, u32.Index & (Vector256.Create((uint)Vector256<uint>.Count) - Vector256<uint>.One)));
        Note(Vector256.ShuffleNative(i64.X, i64.Index & (Vector256.Create((long)Vector256<long>.Count) - Vector256<long>.One)));
        Note(Vector256.Shuffle(f32.X, Vector256.Create(3, 9, 0, 1, 7, -1, 4, 4)));
        Note(Vector256.Create(f64.X[1], -0.0, 2.5, f64.Y[0]));
    }

    static void TryVector(AllInputs inputs)
    {
        static (Vector<T> X, Vector<T> Y, Vector<T> Z, Vector<T> Index) Of<T>(Inputs<T> inputs) where T : unmanaged, INumber<T> =>
            (inputs.X.AsVector(), inputs.Y.AsVector(), inputs.Z.AsVector(), inputs.Index.AsVector());
        var i8 = Of(inputs.I8); var u8 = Of(inputs.U8); var i16 = Of(inputs.I16); var u16 = Of(inputs.U16);
        var i32 = Of(inputs.I32); var u32 = Of(inputs.U32); var i64 = Of(inputs.I64); var u64 = Of(inputs.U64);
        var f32 = Of(inputs.F32); var f64 = Of(inputs.F64);
        subject = "Vector";
        Note(Vector.Floor(f32.X)); Note(Vector.Ceiling(f32.X)); Note(Vector.Round(f32.X)); Note(Vector.Truncate(f32.X));
        Note(Vector.FusedMultiplyAdd(f32.X, f32.Y, f32.Z)); Note(Vector.MultiplyAddEstimate(f32.X, f32.Y, f32.Z));
        Note(f32.X / f32.Y); Note(Vector.Floor(f64.X)); Note(Vector.Ceiling(f64.X)); Note(Vector.Round(f64.X));
        Note(Vector.Truncate(f64.X)); Note(Vector.FusedMultiplyAdd(f64.X, f64.Y, f64.Z));
        Note(Vector.MultiplyAddEstimate(f64.X, f64.Y, f64.Z)); Note(f64.X / f64.Y); Note(Vector.ConvertToInt32(f32.X));
        Note(Vector.ConvertToUInt32(f32.X)); Note(Vector.ConvertToInt64(f64.X)); Note(Vector.ConvertToUInt64(f64.X));
        Note(Vector.ConvertToInt32Native(f32.X)); Note(Vector.ConvertToInt64Native(f64.X));
        Note(Vector.ConvertToSingle(i32.X)); Note(Vector.ConvertToSingle(u32.X)); Note(Vector.ConvertToDouble(i64.X));
        Note(Vector.ConvertToDouble(u64.X)); Note(Vector.WidenLower(i8.X)); Note(Vector.WidenUpper(i8.X));
        Note(Vector.WidenLower(u8.X)); Note(Vector.WidenUpper(u8.X)); Note(Vector.WidenLower(i16.X));
        Note(Vector.WidenUpper(i16.X)); Note(Vector.WidenLower(u16.X)); Note(Vector.WidenUpper(u16.X));
        Note(Vector.WidenLower(i32.X)); Note(Vector.WidenUpper(i32.X)); Note(Vector.WidenLower(u32.X));
        Note(Vector.WidenUpper(u32.X)); Note(Vector.WidenLower(f32.X)); Note(Vector.WidenUpper(f32.X));
        Note(Vector.Narrow(i16.X, i16.Y)); Note(Vector.NarrowWithSaturation(i16.X, i16.Y));
        Note(Vector.Narrow(u16.X, u16.Y)); Note(Vector.NarrowWithSaturation(u16.X, u16.Y));
        Note(Vector.Narrow(i32.X, i32.Y)); Note(Vector.NarrowWithSaturation(i32.X, i32.Y));
        Note(Vector.Narrow(u32.X, u32.Y)); Note(Vector.NarrowWithSaturation(u32.X, u32.Y));
        Note(Vector.Narrow(i64.X, i64.Y)); Note(Vector.NarrowWithSaturation(i64.X, i64.Y));
        Note(Vector.Narrow(u64.X, u64.Y)); Note(Vector.NarrowWithSaturation(u64.X, u64.Y));
        Note(Vector.Narrow(f64.X, f64.Y)); Note(Vector.NarrowWithSaturation(f64.X, f64.Y));
        Note(Vector.LessThan(f32.X, f32.Y)); Note(Vector.ConditionalSelect(i32.X, f32.X, f32.Y));
    }
}
