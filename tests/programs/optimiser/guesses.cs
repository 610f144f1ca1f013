// Indirect calls with few targets become tests and direct calls; a guess that misses still calls the right method.
using System.Runtime.CompilerServices;

interface IStep { int Apply(int x); }
sealed class AddOne : IStep { public int Apply(int x) => x + 1; }
sealed class Double : IStep { public int Apply(int x) => x * 2; }
sealed class Negate : IStep { public int Apply(int x) => -x; }
sealed class Halve : IStep { public int Apply(int x) => x / 2; }
sealed class Invert : IStep { public int Apply(int x) => 100 / x; }
struct Scale(int by) : IStep { public readonly int Apply(int x) => x * by; }
abstract class Shape { public abstract int Sides(); }
class Square : Shape { public override int Sides() => 4; }
sealed class Rhombus : Square;
sealed class Triangle : Shape { public override int Sides() => 3; }
sealed class Holder { public IStep Step = new Invert(); public Func<int, long> Convert = x => x + 7L; }
sealed class Twin { public IStep? Step; public Func<int, long>? Convert; }

static class Program
{
    const MethodImplOptions Own = MethodImplOptions.NoInlining;

    // ir-lacks: call
    [MethodImpl(Own)] static int FewClasses(Shape shape) => shape.Sides();

    // ir-has: has more than 4 targets
    [MethodImpl(Own)] static int ManyClasses(IStep step) => step.Apply(10);

    // ir-has: typeof "Invert"
    // ir-has: unlikely
    [MethodImpl(Own)]
    static int ThroughField(Holder holder, int x)
    {
        try { return holder.Step.Apply(x); }
        catch (DivideByZeroException) { return -1; }
    }

    // ir-has: unlikely
    [MethodImpl(Own)] static long ThroughDelegate(Holder holder) => holder.Convert(1);

    // The C# compiler keeps the delegate in the closure, and makes it in the first turn.
    // ir-lacks: where the code comes from is not known
    // ir-has: 7919
    [MethodImpl(Own)]
    static int CachedInClosure(int offset, int times)
    {
        int sum = 0;
        for (int i = 0; i < times; i++)
        {
            Func<short, int> scale = x => x * 7919 + offset;
            Launder(scale);
            sum += scale((short)i);
        }
        return sum;
    }

    static class Configured
    {
        public static readonly IStep Usual = Environment.GetEnvironmentVariable("NO_SUCH_VARIABLE") is null ? new Halve() : new Negate();
        public static readonly IStep Surprising = Environment.GetEnvironmentVariable("PATH") is null ? new Halve() : new Negate();
    }

    // The constructor stays for run time, and what it cannot know at compile time counts as null.
    // ir-has: unlikely
    [MethodImpl(Own)] static int ThroughLateStatic(int x) => Configured.Usual.Apply(x);

    // ir-has: unlikely
    [MethodImpl(Own)] static int ThroughMisjudgedStatic(int x) => Configured.Surprising.Apply(x);

    static int Repeat(IStep step, Func<int, int> after, int x, int times) => times == 0 ? x : after(Repeat(step, after, step.Apply(x), times - 1));

    // ir-has: call copy(class "Halve", object
    [MethodImpl(Own)] static int Copied(Halve step, int times) => Repeat(step, x => x + 3, 1000, times);

    // ir-lacks: call copy
    [MethodImpl(Own)] static int NotCopied(IStep step, Func<int, int> after, int times) => Repeat(step, after, 1000, times);

    static void Main()
    {
        foreach (Shape shape in new Shape[] { new Square(), new Rhombus(), new Triangle() }) Console.WriteLine(FewClasses(shape));
        foreach (IStep step in new IStep[] { new AddOne(), new Double(), new Negate(), new Halve(), new Invert(), new Scale(3) })
            Console.WriteLine(ManyClasses(step));
        Console.WriteLine($"{Copied(new Halve(), 4)} {NotCopied(new Negate(), x => x * 2, 3)} {CachedInClosure(2, 3)}");
        Console.WriteLine($"{ThroughLateStatic(10)} {ThroughMisjudgedStatic(10)}");
        var holder = new Holder();
        Console.WriteLine($"{ThroughField(holder, 5)} {ThroughField(holder, 0)} {ThroughDelegate(holder)}");
        Twin twin = Unsafe.As<Twin>(Launder(holder));
        (twin.Step, twin.Convert) = (new Scale(9), x => x - 7L);
        Console.WriteLine($"{ThroughField(holder, 5)} {ThroughDelegate(holder)}");
    }

    [MethodImpl(Own)] static object Launder(object value) => value;
}
