// Marshal.SizeOf of structs that native code sees as they are.
using System.Runtime.InteropServices;

Console.WriteLine($"{Marshal.SizeOf<Padded>()} {Marshal.SizeOf(new Packed())} {Marshal.SizeOf(typeof(Nested))} {Marshal.SizeOf<long>()}");

struct Padded { public byte Tag; public double Value; }
[StructLayout(LayoutKind.Sequential, Pack = 1)] struct Packed { public byte Tag; public int Value; }
unsafe struct Nested { public Packed Head; public fixed short Tail[3]; public void* Next; }
