// Mistakes on the stack. Each method reports its first.
class Stack
{
    static void Takes(string text, long n) { }
    static int Gives() => 0;

    static void Underflow()
    {
        il(ldc.i4_4);
        il(add); // error: stack underflow: add needs 2 values, but the stack holds only int
    }

    static int NoResult() => il<int>(nop); // error: the result of il<int> needs a value, but the stack is empty
    static int NothingToReturn() { il(ret); } // error: the method's result needs a value
    static int NotCSharpsValues(int n) => n + il<int>(dup); // error: dup needs a value, but the stack is empty

    static void LeftOver()
    {
        il(ldc.i4_4); // error: this int is left on the stack when the method returns
        Console.WriteLine();
    }

    static void Store() { string text; il(ldc.i4_4); il(stloc, text); } // error: the variable 'text' is string, but the value on the stack is int
    static long Widths() { il(ldc.i4_1); il(ldc.i8, 1); return il<long>(add); } // error: add cannot take int and long
    static long Result() => il<long>(ldc.i4_1); // error: the result of il<long> is long, but the value on the stack is int
    static double Bits(double x) { il(ldarg, x); il(dup); return il<double>(xor); } // error: xor cannot take double and double
    static void Argument() { il(ldnull); il(ldc.i4_0); il(call, Takes); } // error: call needs long for value 2 of 2, but finds int
    static string Receiver(int n) { il(ldarg, n); return il<string>(call, n.ToString()); } // error: needs the address of the instance
    static Guid Structs(DateTime time) => il<Guid>(ldarg, time); // error: is Guid, but the value on the stack is DateTime
    static object Unboxed<T>(T value) => il<object>(ldarg, value); // error: is object, but the value on the stack is T
    static int Address() { il(ldc.i4_0); return il<int>(ldind.i4); } // error: ldind.i4 needs an address, but finds int
    static bool Ordered() { il(ldnull); il(ldnull); return il<bool>(clt); } // error: clt cannot take object and object
    static void Condition() { il(ldc.r8, 1); il(brtrue, end); end:; } // error: brtrue needs an integer, a pointer or an object

    static void Depths(bool flag)
    {
        il(ldarg, flag);
        il(brtrue, join);
        il(ldc.i4_1);
    join: // error: the stacks differ where paths join: one holds nothing, and another int
        il(pop);
    }

    static void Types(bool flag)
    {
        if (flag) il(ldc.i4_1); else il(ldstr, "");
        il(pop); // error: one holds int, and another string
    }

    static void Growing() { again: il(ldnull); il(br, again); } // error: the stacks differ where paths join

    static async Task Await()
    {
        il(ldc.i4_1); // error: this int is left on the stack across await
        await Task.Yield();
        il(pop);
    }

    static IEnumerable<int> Yield()
    {
        il(ldc.i4_1); // error: this int is left on the stack across yield
        yield return 0;
        il(pop);
    }

    static void IntoTry() { il(ldnull); try { Gives(); } finally { Gives(); } il(pop); } // error: where a try block begins
    static void OutOfTry() { try { il(ldnull); } finally { Gives(); } il(pop); } // error: where control leaves a try block
    static void Allocates() { il(ldnull); il(ldc.i4_8); il(localloc); } // error: this object is left on the stack at localloc
    static int NotLast() { il(tail); return il<int>(call, Gives) + 1; } // error: a tail call must be followed at once by il(ret)
    static int Protected() { try { il(jmp, Gives); } finally { Gives(); } } // error: cannot be given up inside try
    static void Captures(int n) { int Local() => n; il(call, Local); il(pop); } // error: declare it static
    static System.Linq.Expressions.Expression<Func<int>> Quoted() => () => il<int>(ldc.i4_1); // error: an expression tree is data
}
