// Optimised code stays right when it meets subclasses that are made at run time, and that do what no compiled one does.
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

interface IMarked;
sealed class Counter { public int Value; }

class Animal
{
    public virtual string? Name() => "animal";
    public virtual void Visit(Counter counter) { }
}

class Plant;
class Bird : Animal;

sealed class Unseen<T> : Bird, IMarked
{
    public override string? Name() => null;

    public override void Visit(Counter counter)
    {
        Program.Kept = counter;
        Program.Local.Value = "changed";
        SynchronizationContext.SetSynchronizationContext(new SynchronizationContext());
        if (++counter.Value > 2) throw new InvalidOperationException();
    }
}

sealed class Backwards<T> : List<int>, IEnumerable<int>
{
    IEnumerator<int> IEnumerable<int>.GetEnumerator()
    {
        for (int i = Count - 1; i >= 0; i--) yield return this[i];
    }
}

static class Program
{
    public static Counter? Kept;
    public static readonly AsyncLocal<string> Local = new();

    static bool Is<T>(object? value) => value is T;

    // No class at all can pass these, or fail the last.
    // ir-lacks: is_instance
    [MethodImpl(NoInlining)]
    static int Decided(Animal? animal) => (Is<Plant>(animal) ? 1 : 0) + (Is<int[]>(animal) ? 2 : 0) + (Is<Animal>(animal) ? 4 : 0);

    [MethodImpl(NoInlining)]
    static string Undecided(Animal animal, Func<Animal> make, IMarked?[] marked) =>
        $"{Is<Bird>(animal)} {Is<IMarked>(animal)} {Is<Func<Bird>>(make)} {Is<Func<IMarked>>(make)} {Is<Animal[]>(marked)} {Is<Animal>(marked[0])}";

    [MethodImpl(NoInlining)]
    static string Visits(Animal animal)
    {
        var counter = new Counter();
        int seen = 0;
        try
        {
            for (int i = 0; i < 4; i++)
            {
                animal.Visit(counter);
                seen = 10 * seen + counter.Value;
            }
        }
        catch (InvalidOperationException) { seen = -seen; }
        return $"{seen} {Kept == counter} {animal.Name()?.Length}";
    }

    static async Task<string> VisitsAtOnce(Animal animal)
    {
        await Task.CompletedTask;
        return $"{Visits(animal)} {Local.Value}";
    }

    [MethodImpl(NoInlining)]
    static int Digits(List<int> digits)
    {
        int number = 0;
        foreach (int digit in (IEnumerable<int>)digits) number = 10 * number + digit;
        return number;
    }

    [MethodImpl(NoInlining)]
    static object Make(Type definition, object sample) => Activator.CreateInstance(definition.MakeGenericType(sample.GetType()))!;

    [MethodImpl(NoInlining)]
    static Func<Animal> Maker<T>(T animal) where T : Animal => new Func<T>(() => animal);

    static void Main()
    {
        GC.KeepAlive(new Plant());
        var unseen = (Bird)Make(typeof(Unseen<>), 1.5m);
        var flock = (IMarked[])Array.CreateInstance(unseen.GetType(), 1);
        flock[0] = (IMarked)unseen;
        Console.WriteLine($"{Decided(null)} {Decided(new Animal())} {Decided(unseen)}");
        Console.WriteLine(Undecided(new Animal(), Maker(new Animal()), new IMarked?[1]));
        Console.WriteLine(Undecided(unseen, Maker(unseen), flock));
        foreach (Animal animal in (Animal[])[new Animal(), new Bird(), unseen])
            Console.WriteLine($"{VisitsAtOnce(animal).Result} [{Local.Value}] {SynchronizationContext.Current is null}");

        var backwards = (List<int>)Make(typeof(Backwards<>), 'c');
        backwards.AddRange([1, 2, 3]);
        Console.WriteLine($"{Digits([1, 2, 3])} {Digits(backwards)}");
    }
}
