using System.Runtime.CompilerServices;

static class Program
{
    static readonly Func<int, int> s_uncached = y => y - 1;
    static Func<int, int>? s_own;

    static int Twice(int x) => 2 * x;

    // ir-lacks: new
    // ir-lacks: initialize
    // ir-lacks: call_indirect
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Lambda(int x)
    {
        Func<int, int> next = y => y + 1;
        return next(x);
    }

    // ir-lacks: new
    // ir-lacks: call_indirect
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int MethodGroup(int x)
    {
        Func<int, int> twice = Twice;
        return twice(x);
    }

    // ir-lacks: new
    [MethodImpl(MethodImplOptions.NoInlining)]
    static Func<int, int> Choose(bool first) => first ? y => y : Twice;

    // ir-lacks: new
    [MethodImpl(MethodImplOptions.NoInlining)]
    static Func<string> Name<T>() => () => typeof(T).Name;

    // ir-has: new
    [MethodImpl(MethodImplOptions.NoInlining)]
    static Func<int, int> OwnCache() => s_own ??= new Func<int, int>(Twice);

    // ir-has: new
    [MethodImpl(MethodImplOptions.NoInlining)]
    static Func<int, int> Fresh() => new Func<int, int>(Twice);

    static void Main()
    {
        Console.WriteLine(Lambda(1) + MethodGroup(2) + Choose(true)(3) + Choose(false)(4));
        Console.WriteLine(ReferenceEquals(Choose(true), Choose(true)));
        Console.WriteLine(ReferenceEquals(Choose(false), (Func<int, int>)Twice));
        Console.WriteLine(ReferenceEquals(Name<int>(), Name<long>()) + Name<int>()() + Name<string>()());
        Console.WriteLine(ReferenceEquals(Fresh(), Fresh()) + " " + Fresh().Equals(Fresh()));
        Console.WriteLine(ReferenceEquals(s_uncached.Target, Choose(true).Target) + " " + (Choose(false).Target is null));
        s_own = y => -y;
        Console.WriteLine(OwnCache()(5));
        Func<int, int> both = Choose(true) + Choose(false);
        GC.Collect();
        lock (Choose(true))
        {
            Console.WriteLine(both(6) + " " + Monitor.IsEntered(Choose(true)) + " " + ReferenceEquals(both - Choose(false), Choose(true)));
        }
    }
}
