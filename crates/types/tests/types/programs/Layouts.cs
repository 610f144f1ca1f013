#pragma warning disable CS0169, CS0649, CS8618, CS9265
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

namespace Layouts;

enum Small : byte { }
enum Wide : long { }
struct Empty;
struct Padded { byte a; long b; short c; }
struct Tight { int a; Small b; byte c; short d; }
struct Floats { float a; int b; }
struct OwnEquals { int a; public override int GetHashCode() => throw null!; }
struct HoldsOwnEquals { OwnEquals a; }
struct Pair<A, B> { A first; B second; }
struct Outer { Empty a; Padded b; byte c; }
unsafe struct Pointers { byte a; int* b; delegate*<void> c; }
[StructLayout(LayoutKind.Sequential, Pack = 1)] struct Packed { byte a; long b; short c; }
[StructLayout(LayoutKind.Sequential, Pack = 2)] struct Packed2 { byte a; int b; }
[StructLayout(LayoutKind.Sequential, Pack = 1)] struct PackedReference { byte a; string b; }
[StructLayout(LayoutKind.Sequential, Size = 41)] struct Sized { int a; }
[StructLayout(LayoutKind.Sequential, Size = 1)] struct Undersized { long a; byte b; }
[StructLayout(LayoutKind.Sequential, Size = 40)] struct SizedReference { object a; }
struct WithReferences { byte a; Padded b; string c; long d; short e; object f; Small g; }
[StructLayout(LayoutKind.Auto)] struct Auto3 { byte a, b, c; }
[StructLayout(LayoutKind.Auto)] struct Auto12 { int a, b, c; }
[StructLayout(LayoutKind.Auto)] struct AutoOfStructs { Auto3 a, b, c; }
struct HoldsAuto { byte a; Auto3 b; DateTime c; byte d; }
struct Vectors { byte a; Vector64<int> b; byte c; Vector128<int> d; byte e; Vector256<int> f; byte g; Vector512<int> h; }
struct HoldsVector { byte a; Vector<int> b; }
struct WideAndReference { byte a; Int128 b; object c; }
[StructLayout(LayoutKind.Explicit)] struct Union { [FieldOffset(0)] int a; [FieldOffset(1)] ushort b; [FieldOffset(3)] sbyte c; }
[StructLayout(LayoutKind.Explicit)] struct Variant { [FieldOffset(0)] string a; [FieldOffset(0)] object b; [FieldOffset(8)] byte c; }
[StructLayout(LayoutKind.Explicit, Pack = 1, Size = 11)] struct PackedVariant { [FieldOffset(0)] string a; }
unsafe struct Fixed { byte a; fixed short b[5]; }
[InlineArray(3)] struct Three<T> { T element; }
[InlineArray(3)] struct ThreeSized { Sized element; }
[InlineArray(4), StructLayout(LayoutKind.Auto)] struct FourBytes { byte element; }
struct HoldsTight { Tight a; }
ref struct Cursor { byte a; ref int b; short c; }
ref struct SpanAndReference { byte a; Span<int> b; object c; }

class Odd { byte a; }
class FillsGap : Odd { long a; short b; byte c; object d; int e; byte f; }
class NothingLarger : Odd { byte a; }
class StructAfterGap : Odd { Auto3 a; Wide b; }
class Holder<T> : Odd { T a; short b; }
abstract class AfterLibraryClass() : SafeHandle(0, false) { byte a; long b; }
class HoldsVectors { byte a; Vector128<int> b; }
[StructLayout(LayoutKind.Sequential)] class InOrder { byte a; long b; byte c; }
[StructLayout(LayoutKind.Sequential)] class StillInOrder : InOrder { byte a; int b; }
class AfterInOrder : InOrder { byte a; }
[StructLayout(LayoutKind.Explicit)] class Overlaid { [FieldOffset(0)] long a; [FieldOffset(4)] int b; [FieldOffset(9)] byte c; }
[StructLayout(LayoutKind.Explicit, Size = 64)] class OverlaidAgain : Overlaid { [FieldOffset(2)] int a; }
[StructLayout(LayoutKind.Sequential)] class Nothing;
class AfterNothing : Nothing { long a; }
class EndsInBuffer { Three<long> a; }
class PaddingAfterBuffer { Fixed a; }
class AfterOverlaid : Overlaid { byte a; }
