using System.Runtime.InteropServices;

record struct Mixed(float X, int Tag, double Weight);
unsafe struct Floats { public fixed float Values[3]; }
[StructLayout(LayoutKind.Explicit)] struct Number { [FieldOffset(0)] public float Narrow; [FieldOffset(0)] public double Wide; }
[StructLayout(LayoutKind.Sequential, Pack = 1)] record struct Packed(byte Tag, int Value);
struct Large { public string? Name; public bool IsSet; [MarshalAs(UnmanagedType.ByValArray, SizeConst = 4)] public int[] Values; }

static unsafe class Shapes
{
    delegate Floats Visitor(Packed packed, Number number);

    [DllImport("shapes")] static extern Mixed scale(Mixed mixed, float factor);
    [DllImport("shapes")] static extern Floats reverse(Floats floats);
    [DllImport("shapes")] static extern Number widen(Number number);
    [DllImport("shapes")] static extern Packed bump(int before, Packed packed, int after);
    [DllImport("shapes")] static extern Large summarise(Large large);
    [DllImport("shapes")] static extern float visit(Visitor callback);
    [DllImport("shapes")] static extern float visit(delegate* unmanaged<Packed, Number, Floats> callback);

    static Floats Last(float value)
    {
        Floats floats = default;
        floats.Values[2] = value;
        return floats;
    }

    [UnmanagedCallersOnly]
    static Floats Add(Packed packed, Number number) => Last(packed.Tag + packed.Value + number.Narrow);

    static void Main()
    {
        (Mixed mixed, Floats floats, Packed packed) = (scale(new(1.5f, 7, 4), 2), reverse(Last(9)), bump(1, new(2, 30), 400));
        Large large = summarise(new Large { Name = "A", Values = [1, 2, 3, 4] });
        double[] results =
        [
            mixed.X, mixed.Tag, mixed.Weight, floats.Values[0], widen(new() { Narrow = 6 }).Wide, packed.Tag, packed.Value,
            large.IsSet ? large.Values[0] : 0, large.Values[1], visit((packed, number) => Last(packed.Value * number.Narrow)), visit(&Add) * 2,
        ];
        foreach (double result in results)
            Console.Write($"{(int)result} ");
    }
}
