// Native layouts, the Marshal class, and each kind of argument in both directions. A callback plays the native side.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using static System.Runtime.InteropServices.UnmanagedType;

struct Padded { public byte Tag; public double Value; }
[StructLayout(LayoutKind.Sequential, Pack = 1)] struct Packed { public byte Tag; public int Value; }
unsafe struct Nested { public Packed Head; public fixed short Tail[3]; public void* Next; }
[StructLayout(LayoutKind.Sequential, Size = 21)] struct Roomy { public bool Flag; }
[StructLayout(LayoutKind.Explicit)] struct Placed { [FieldOffset(0)] public char Letter; [FieldOffset(4)] public bool Flag; [FieldOffset(8)] public string Text; }
[StructLayout(LayoutKind.Sequential, CharSet = CharSet.Unicode)] struct Wide { public char Letter; [MarshalAs(ByValTStr, SizeConst = 4)] public string Short; public string Long; }
[StructLayout(LayoutKind.Sequential)] class Base { public byte Tag; public string? Name; }
[StructLayout(LayoutKind.Sequential)] class Derived : Base { public bool Flag; public Derived() => Flag = true; }
[StructLayout(LayoutKind.Sequential, Pack = 2)] struct Outer { public byte Tag; public Base? Inner; [MarshalAs(ByValArray, SizeConst = 2, ArraySubType = U1)] public bool[]? Flags; public Flags Three; public DateTime When; public Guid Id; public decimal Sum; }
[InlineArray(3)] struct Flags { bool first; }
struct Operations { public Program.Binary Apply; }
struct Unmarshallable { public int[] Items; }
[StructLayout(LayoutKind.Sequential)] class Frozen { public readonly int Value = 1; public static readonly Frozen Shared = new(); }
class Automatic { }
enum Colour : byte { Red = 1 }

class Shouting : ICustomMarshaler
{
    string suffix = "";
    public static ICustomMarshaler GetInstance(string cookie) => new Shouting { suffix = cookie };
    public nint MarshalManagedToNative(object value) => Marshal.StringToHGlobalAnsi(value + suffix);
    public object MarshalNativeToManaged(nint value) => Marshal.PtrToStringAnsi(value)!.ToUpperInvariant();
    public void CleanUpNativeData(nint value) { Console.WriteLine("cleaned " + Marshal.PtrToStringAnsi(value)); Marshal.FreeHGlobal(value); }
    public void CleanUpManagedData(object value) { }
    public int GetNativeDataSize() => -1;
}

class Memory : SafeHandle
{
    Memory() : base(-1, true) { }
    public override bool IsInvalid => handle == -1;
    protected override bool ReleaseHandle() { Marshal.FreeHGlobal(handle); Console.WriteLine("released"); return true; }
}

class Unmakeable(int unused) : SafeHandle(unused, true) { public override bool IsInvalid => true; protected override bool ReleaseHandle() => true; }

static unsafe class Program
{
    public delegate int Binary(int x, int y);
    delegate string Texts(string narrow, [MarshalAs(LPWStr)] string wide, ref string changed, out string made, StringBuilder builder);
    delegate bool Small(bool four, [MarshalAs(U1)] bool one, char narrow, ref bool flipped, sbyte signed, Colour colour);
    delegate void Arrays([MarshalAs(LPArray, SizeParamIndex = 1)] string[] names, int count, [In, Out, MarshalAs(LPArray, SizeConst = 2)] bool[] flags);
    delegate void Supply([MarshalAs(LPArray, SizeParamIndex = 1)] out int[] items, out short count);
    delegate Wide Structs(Placed placed, ref Wide wide, [In, Out] Derived derived);
    delegate int Higher(Binary apply, Operations operations);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl, SetLastError = true)] delegate int Close(int file);

    [DllImport("libc", EntryPoint = "strlen", CharSet = CharSet.Unicode)] static extern int WideLength(string text);
    [DllImport("libc", EntryPoint = "strdup")] [return: MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Shouting))]
    static extern string Shout([MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Shouting), MarshalCookie = "!")] string text);
    [DllImport("libc", EntryPoint = "memcpy")] static extern nint CopyId(out Guid target, [MarshalAs(LPStruct)] Guid source, nuint size);
    [DllImport("libc", EntryPoint = "memcpy")] static extern nint CopyLetters([Out] char[] target, string source, nuint size);
    [DllImport("libc", EntryPoint = "memcpy")] static extern nint CopyUnseen(bool[] target, int[,] source, nuint size);
    [DllImport("libc", EntryPoint = "memset")] static extern nint Overwrite(Frozen target, int value, nuint size);
    [DllImport("libc", EntryPoint = "labs")] static extern long Unwrap(HandleRef handle);
    [DllImport("libc", EntryPoint = "abs", PreserveSig = false)] static extern void Succeed(int code);
    [DllImport("libc", EntryPoint = "atoi", PreserveSig = false)] static extern void Fail(string code);
    [DllImport("libc")] static extern int posix_memalign(out Memory block, nuint alignment, nuint size);
    [DllImport("libc", EntryPoint = "labs")] static extern long Lend(Memory? block);
    [DllImport("libc", EntryPoint = "labs")] static extern Unmakeable Make(long value);
    [DllImport("libc", EntryPoint = "labs")] static extern long BadField(ref Unmarshallable value);
    [DllImport("libc", EntryPoint = "labs")] static extern long BadClass(Automatic value);
    [DllImport("libc", EntryPoint = "labs")] static extern long BadGeneric(List<int> value);
    [DllImport("libc", EntryPoint = "labs")] static extern long BadPair([MarshalAs(R8)] int value);
    [DllImport("libc", EntryPoint = "labs")] static extern int[] BadResult(long value);
    [DllImport("alias")] static extern int toupper(int letter);
    [DllImport("libm.so.6")] static extern float fmaf(float x, float y, float z);
    [DllImport("libc")] static extern void absent();

    static void Show(string label, Func<object?> compute)
    {
        try { Console.WriteLine($"{label}: {compute()}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name}: {e.Message.Split('\n')[0]}"); }
    }

    // A delegate for the same C function that does not know the delegate behind it, so that values cross both ways.
    static TCaller Via<TCallee, TCaller>(TCallee callee) where TCallee : notnull
    {
        kept.Add(callee);
        target = Marshal.GetFunctionPointerForDelegate(callee);
        return Marshal.GetDelegateForFunctionPointer<TCaller>(callee is Structs
            ? (nint)(delegate* unmanaged<nint, nint, nint, nint, ThreeWords>)&RelayResultInMemory
            : (nint)(delegate* unmanaged<nint, nint, nint, nint, nint, nint, nint>)&Relay);
    }

    static readonly List<object> kept = [];
    static nint target;
    [UnmanagedCallersOnly] static nint Relay(nint a, nint b, nint c, nint d, nint e, nint f) => ((delegate* unmanaged<nint, nint, nint, nint, nint, nint, nint>)target)(a, b, c, d, e, f);
    record struct ThreeWords(nint A, nint B, nint C);
    [UnmanagedCallersOnly] static ThreeWords RelayResultInMemory(nint a, nint b, nint c, nint d) => ((delegate* unmanaged<nint, nint, nint, nint, ThreeWords>)target)(a, b, c, d);
    static T Across<T>(T callee) where T : notnull => Via<T, T>(callee);

    static void Layouts()
    {
        Type[] types = [typeof(Padded), typeof(Packed), typeof(Nested), typeof(Roomy), typeof(Placed), typeof(Wide), typeof(Derived), typeof(Outer), typeof(bool), typeof(char), typeof(int*), typeof(System.Numerics.Vector3)];
        Show("sizes", () => string.Join(" ", types.Select(type => Marshal.SizeOf(type))));
        Show("known sizes", () => $"{Marshal.SizeOf<Outer>()} {Marshal.SizeOf(new Packed())} {Marshal.SizeOf(typeof(Nested))} {Marshal.SizeOf<Base>(new Derived())}");
        Show("offsets", () => string.Join(" ", new[] { "Inner", "Flags", "Three", "When", "Id", "Sum" }.Select(name => Marshal.OffsetOf<Outer>(name))));
        Show("inherited offset", () => Marshal.OffsetOf(types[6], "Name"));
        Show("no field", () => Marshal.OffsetOf<Outer>("Nothing"));
        Show("no layout", () => Marshal.SizeOf<Automatic>());
        Show("enum", () => Marshal.SizeOf(typeof(Colour)));
        Show("bad field", () => Marshal.SizeOf<Unmarshallable>());
        Show("generic", () => Marshal.SizeOf<KeyValuePair<int, int>>());

        nint memory = (nint)NativeMemory.AllocZeroed(256);
        var outer = new Outer { Tag = 1, Inner = new() { Tag = 2, Name = "né" }, Flags = [true, false, true], When = new(2001, 2, 3), Id = new(1, 2, 3, new byte[8]), Sum = 1.5m };
        outer.Three[2] = true;
        Marshal.StructureToPtr(outer, memory, false);
        Marshal.StructureToPtr((object)outer, memory, true);
        Show("bytes", () => Convert.ToHexString(new ReadOnlySpan<byte>((byte*)memory + Marshal.OffsetOf<Outer>("Flags"), 54)));
        Show("back", () => Marshal.PtrToStructure(memory, types[7]) is Outer o ? $"{o.Inner!.Name} {string.Join(",", o.Flags!)} {o.Three[2]} {o.When.Day} {o.Id} {o.Sum * 2}" : null);
        Marshal.DestroyStructure<Outer>(memory);
        Show("short array", () => { Marshal.StructureToPtr(new Outer { Flags = [true] }, memory, false); return null; });
        Marshal.StructureToPtr(new Wide { Letter = 'λ', Short = "abcdef", Long = "λong" }, memory, false);
        Show("wide", () => Marshal.PtrToStructure<Wide>(memory) is var w ? $"{w.Letter} {w.Short} {w.Long}" : null);
        Marshal.StructureToPtr<Base>(new Derived { Name = "kept", Flag = false }, memory, false);
        Show("into an object", () => { var into = new Derived(); Marshal.PtrToStructure(memory, into); return $"{into.Name} {into.Flag}"; });
        Show("into a box", () => { Marshal.PtrToStructure(memory, (object)new Padded()); return null; });
        Show("automatic", () => { Marshal.StructureToPtr(new Automatic(), memory, false); return null; });
    }

    static void BothWays()
    {
        string changed = "old"; var builder = new StringBuilder("abcdef");
        string result = Across<Texts>((string narrow, string wide, ref string changed, out string made, StringBuilder builder) =>
        {
            GC.Collect();
            (made, changed) = (changed + "er", "new");
            builder.Remove(0, 2);
            return narrow.Length + wide;
        })(new string('é', 200), "λ", ref changed, out string made, builder);
        Show("texts", () => $"{result} {changed} {made} {builder}");

        bool flipped = false;
        Show("small", () => Across<Small>((bool four, bool one, char narrow, ref bool flipped, sbyte signed, Colour colour) =>
        {
            Console.WriteLine($"{four} {one} {narrow} {signed} {colour}");
            return flipped = !flipped;
        })(true, false, 'x', ref flipped, -3, Colour.Red) + " " + flipped);

        bool[] flags = [true, false];
        Across<Arrays>((names, _, flags) => { Console.WriteLine(string.Join("|", names)); flags.AsSpan().Reverse(); })(["a", null!, "c", "unseen"], 3, flags);
        Across<Supply>((out int[] items, out short count) => (items, count) = ([7, 8, 9], 2))(out int[] supplied, out _);
        Show("arrays", () => string.Join(",", flags) + " " + string.Join(",", supplied));

        var (wide, derived) = (new Wide { Short = "in" }, new Derived { Name = "before" });
        Wide returned = Across<Structs>((Placed placed, ref Wide wide, Derived derived) =>
        {
            (wide.Long, derived.Name) = (placed.Text + placed.Letter + placed.Flag, derived.Name + " after");
            return new Wide { Short = wide.Short + "!" };
        })(new Placed { Letter = 'p', Flag = true, Text = "t" }, ref wide, derived);
        Show("structs", () => $"{returned.Short} {returned.Long is null} {wide.Long} {derived.Name}");

        Binary add = (x, y) => x + y;
        Show("delegates", () => Across<Higher>((apply, operations) => apply(2, 3) * operations.Apply(2, 3) + (ReferenceEquals(apply, add) ? 100 : 0))(add, new() { Apply = (x, y) => x * y }));
        Delegate any = Marshal.GetDelegateForFunctionPointer(Marshal.GetFunctionPointerForDelegate((Delegate)add), add.GetType());
        Show("by type", () => ReferenceEquals(any, add));
        Show("generic delegate", () => Marshal.GetFunctionPointerForDelegate(new Func<int>(() => 1)));
        long sum = 0;
        for (int i = 0; i < 10_000; i++)
        {
            int step = i;
            Binary brief = (x, y) => x + y + step;
            sum += ((delegate* unmanaged<int, int, int>)Marshal.GetFunctionPointerForDelegate(brief))(1, 2);
            GC.KeepAlive(brief);
        }
        Show("stubs are used again", () => sum);
    }

    static void Imports()
    {
        Show("wide string", () => WideLength("ab"));
        Show("custom", () => Shout("quiet"));
        Show("LPStruct", () => { CopyId(out Guid copy, new Guid(9, 8, 7, new byte[8]), 16); return copy; });
        Show("out characters", () => { var letters = new char[3]; CopyLetters(letters, "xyz", 3); return new string(letters); });
        Show("in only", () => { var unseen = new bool[2]; CopyUnseen(unseen, new[,] { { 1 }, { 1 } }, 8); return unseen[0]; });
        Show("read-only field", () => { Overwrite(Frozen.Shared, 2, 2); return Frozen.Shared.Value; });
        Show("HandleRef", () => Unwrap(new HandleRef(new object(), -12)));
        Show("floats", () => fmaf(1.5f, 2, 0.25f));
        Succeed(1);
        foreach (uint code in new[] { 0x80070057, 0x80004001, 0x80131509, 0x80070002, 0x80004005, 0x8badf00d })
        {
            try { Fail(((int)code).ToString()); } catch (Exception e) { Console.WriteLine($"{e.GetType().Name} {e.HResult:x}"); }
        }
        Show("refused handle", () => posix_memalign(out Memory none, 3, 8) + " " + none.IsInvalid);
        posix_memalign(out Memory block, 64, 8);
        Show("received handle", () => Lend(block) % 64);
        block.Dispose();
        Show("null handle", () => Lend(null));
        Show("no constructor", () => Make(1));
        Show("bad field", () => { var value = new Unmarshallable(); return BadField(ref value); });
        Show("bad class", () => BadClass(new()));
        Show("bad generic", () => BadGeneric([]));
        Show("bad pair", () => BadPair(1));
        Show("bad result", () => BadResult(1));
        Show("absent", () => { absent(); return null; });

        Show("unresolved", () => toupper('a'));
        NativeLibrary.SetDllImportResolver(typeof(Program).Assembly, (name, assembly, paths) => name == "alias" ? NativeLibrary.Load("libc", assembly, paths) : 0);
        Show("resolved", () => (char)toupper('a'));
        Show("second resolver", () => { NativeLibrary.SetDllImportResolver(typeof(Program).Assembly, (_, _, _) => 0); return null; });
        Show("try", () => $"{NativeLibrary.TryLoad("no-such-library", out _)} {NativeLibrary.TryGetExport(NativeLibrary.GetMainProgramHandle(), "atoi", out _)}");
        nint libc = NativeLibrary.Load("libc.so.6"), export = NativeLibrary.GetExport(libc, "close");
        Close close = Marshal.GetDelegateForFunctionPointer<Close>(export);
        Show("export", () => $"{close(-1)} {Marshal.GetLastPInvokeError()} {Marshal.GetFunctionPointerForDelegate(close) == export} {close.Target is null}");
        Show("equal", () => close.Equals(Marshal.GetDelegateForFunctionPointer<Close>(export)));
        Show("no export", () => NativeLibrary.GetExport(libc, "absent"));
        Show("converting pointer", () => ((delegate* unmanaged<char, bool>)NativeLibrary.GetExport(libc, "isalpha"))('a'));
    }

    static void Main()
    {
        Layouts();
        BothWays();
        Imports();
    }
}
