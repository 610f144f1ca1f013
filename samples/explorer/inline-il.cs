// Inline IL: instructions in the middle of a C# method, checked at compile time and free at run time.

class Program
{
    static void Main()
    {
        Console.WriteLine(SizeOf<Guid>());
        Console.WriteLine(IsInRange(-1, 10));
        Console.WriteLine(IsInRange(3, 10));
    }

    // This compiles to a constant.
    static int SizeOf<T>() => il<int>(@sizeof, T);

    // One unsigned comparison tests both ends.
    static bool IsInRange(int index, int length)
    {
        il(ldarg, index);
        il(ldarg, length);
        return il<bool>(clt.un);
    }
}
