// An async method as a weaver may leave it: its type is not its builder's task. The test gives the machine Roslyn's names.
using System.Runtime.CompilerServices;

struct Renamed00 : IAsyncStateMachine
{
    public AsyncValueTaskMethodBuilder<long> Renamed01___;
    public void MoveNext() => Renamed01___.SetResult(Program.Total += 7);
    public void SetStateMachine(IAsyncStateMachine machine) { }
}

static class Program
{
    public static long Total;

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
        Console.WriteLine(Total);
    }
}
