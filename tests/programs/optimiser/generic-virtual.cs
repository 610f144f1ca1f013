// Generic virtual methods on receivers whose class is evident cost nothing: no object, no look-up, no call.
using System.Numerics;
using System.Runtime.CompilerServices;

interface IMerge
{
    T Merge<T>(T a, T b) where T : INumber<T>;
    T MergeThree<T>(T a, T b, T c) where T : INumber<T> => Merge(Merge(a, b), c);
    T Fresh<T>() where T : new() => new T();
}

class Adder : IMerge { public virtual T Merge<T>(T a, T b) where T : INumber<T> => a + b; }
sealed class Multiplier : Adder { public override T Merge<T>(T a, T b) => a * b; }
struct Weighted(int weight) : IMerge { public readonly T Merge<T>(T a, T b) where T : INumber<T> => a + b * T.CreateTruncating(weight); }
interface IPass<M> { M Forward(M message) => Echo(message); T Echo<T>(T value); }
sealed class Mirror : IPass<string> { public T Echo<T>(T value) => value; }
sealed class Seeded { public int Value = 11; }

static class Program
{
    const MethodImplOptions Own = MethodImplOptions.NoInlining;

    // ir-has: return(26)
    [MethodImpl(Own)]
    static int OnClasses() { IMerge adder = new Adder(), multiplier = new Multiplier(); return adder.MergeThree(1, 2, 3) + multiplier.Merge(4, 5); }

    // ir-lacks: box
    // ir-lacks: call
    [MethodImpl(Own)]
    static double OnStruct(int weight) { IMerge merge = new Weighted(weight); return merge.MergeThree(1.0, 2.0, 3.0) + merge.Merge(4L, 5L); }

    // ir-has: return("text")
    [MethodImpl(Own)]
    static string WithReferences() { IPass<string> pass = new Mirror(); return pass.Forward("text"); }

    // ir-has: return(11)
    [MethodImpl(Own)]
    static int Constructs() { IMerge merge = new Adder(); return merge.Fresh<Seeded>().Value; }

    // ir-lacks: call
    // ir-lacks: new
    [MethodImpl(Own)]
    static T FromGenericCaller<T>(T x) where T : INumber<T> { IMerge merge = new Multiplier(); return merge.MergeThree(x, x, x); }

    static void Main() =>
        Console.WriteLine($"{OnClasses()} {OnStruct(3)} {WithReferences()} {Constructs()} {FromGenericCaller(3)} {FromGenericCaller(1.5f)}");
}
