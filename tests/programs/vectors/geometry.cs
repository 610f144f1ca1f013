// System.Numerics' geometry gives the same bits as on CoreCLR: the order of additions and the use of fused
// multiplications both show in the last digit.
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

var digests = new Dictionary<string, ulong>();
var random = new Random(11);
for (int round = 0; round < 200; round++)
{
    Vector4 a4 = new(Next(), Next(), Next(), Next()), b4 = new(Next(), Next(), Next(), Next());
    Vector3 a3 = a4.AsVector3(), b3 = new(b4.X, b4.Y, b4.Z);
    Vector2 a2 = a3.AsVector2(), b2 = new(b3.X, b3.Y);
    float s = Next();
    Quaternion p = Quaternion.CreateFromYawPitchRoll(a3.X, a3.Y, a3.Z), q = Quaternion.Normalize(b4.AsQuaternion());
    Matrix4x4 m = Matrix4x4.CreateFromQuaternion(p) * Matrix4x4.CreateTranslation(b3) * Matrix4x4.CreateScale(a3);
    Matrix3x2 n = Matrix3x2.CreateRotation(s, a2) * Matrix3x2.CreateScale(b2);

    Note(a2 * b2 - a2 / s); Note(Vector2.Dot(a2, b2)); Note(Vector2.Normalize(a2)); Note(Vector2.Reflect(a2, b2));
    Note(Vector2.Transform(a2, n)); Note(Vector2.Min(a2, b2)); Note(a2.AsVector128()); Note(a2 == b2 ? 1f : 0f);
    Note(a3 / b3 + -a3); Note(Vector3.Dot(a3, b3)); Note(Vector3.Cross(a3, b3)); Note(Vector3.Distance(a3, b3));
    Note(Vector3.Lerp(a3, b3, s)); Note(Vector3.Clamp(a3, -Vector3.One, Vector3.Abs(b3))); Note(Vector3.Sum(a3));
    Note(Vector3.Transform(a3, m)); Note(Vector3.Transform(a3, q)); Note(Vector3.TransformNormal(a3, m));
    Note(a3[round % 3]); Note(a3.AsVector128()); Note(Vector3.Sin(a3)); Note(new Vector3(a2, s)); Note(new Vector4(a3, s));
    Note(a4 * s + b4); Note(Vector4.Dot(a4, b4)); Note(a4.Length()); Note(Vector4.Transform(a4, m));
    Note(p * q); Note(p / q); Note(Quaternion.Slerp(p, q, 0.3f)); Note(Quaternion.CreateFromRotationMatrix(m));
    Note(m); Note(m.GetDeterminant()); Note(Matrix4x4.Transpose(m)); Note(Matrix4x4.CreateLookAt(a3, b3, Vector3.UnitY));
    Note(Matrix4x4.Invert(m, out var inverse) ? inverse : default); Note(Matrix3x2.Invert(n, out var back) ? back : default);
    Note(Plane.CreateFromVertices(a3, b3, Vector3.One)); Note(Plane.DotCoordinate(new Plane(a4), b3));
}
foreach (var (call, digest) in digests) Console.WriteLine($"{call} {digest:x}");

float Next() => random.Next(20) switch { 0 => 0f, 1 => -0f, _ => (random.NextSingle() - 0.5f) * 20 };

void Note<T>(T value, [CallerArgumentExpression(nameof(value))] string call = "") where T : unmanaged
{
    foreach (float lane in MemoryMarshal.Cast<T, float>(new Span<T>(ref value)))
    {
        uint bits = BitConverter.SingleToUInt32Bits(float.IsNaN(lane) ? float.NaN : lane);
        digests[call] = BitOperations.RotateLeft(digests.GetValueOrDefault(call) ^ bits, 23) * 0x9e3779b97f4a7c15 + 1;
    }
}
