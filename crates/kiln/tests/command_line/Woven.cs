// State machines as a weaver may leave them. The test gives them Roslyn's names.
using System.Runtime.CompilerServices;
using System.Threading.Tasks.Sources;

struct Renamed00 : IAsyncStateMachine
{
    public AsyncValueTaskMethodBuilder<long> Renamed01___;
    public void MoveNext() => Renamed01___.SetResult(Program.Total += 7);
    public void SetStateMachine(IAsyncStateMachine machine) { }
}

// An iterator whose step gives a number.
class Renamed02
{
    public AsyncIteratorMethodBuilder Renamed01___;
    public ManualResetValueTaskSourceCore<bool> Renamed03_______________;
    public int MoveNext() => Renamed03_______________.Version + 3;
}

static class Program
{
    public static long Total;

    // Its type is not its builder's task.
    [AsyncStateMachine(typeof(Renamed00))]
    static void Forget()
    {
        Renamed00 machine;
        machine.Renamed01___ = AsyncValueTaskMethodBuilder<long>.Create();
        machine.Renamed01___.Start(ref machine);
    }

    static void Main()
    {
        Forget();
        Console.WriteLine(Total + new Renamed02().MoveNext());
    }
}
