// A large heap that two threads keep changing is collected with no call of GC.Collect, and loses nothing.
using System.Runtime.CompilerServices;

const int Slots = 100_000;
var notes = new ConditionalWeakTable<Cell, string>();
WeakReference[] dropped = Drop();
int fullCollections = GC.CollectionCount(2);
long[] faults = new long[2];
Thread[] threads = [new(() => faults[0] = Churn(1)), new(() => faults[1] = Churn(2))];
Array.ForEach(threads, thread => thread.Start());
Array.ForEach(threads, thread => thread.Join());
GC.WaitForPendingFinalizers();
Console.WriteLine($"faults: {faults.Sum()}");
Console.WriteLine($"most were freed: {dropped.Count(weak => !weak.IsAlive) > 900}, and finalized: {Mortal.Finalized > 900}");

[MethodImpl(MethodImplOptions.NoInlining)]
static WeakReference[] Drop()
{
    Mortal[] mortals = [.. Enumerable.Range(0, 1000).Select(_ => new Mortal())];
    GC.Collect();
    GC.Collect();
    WeakReference[] weak = [.. mortals.Select(mortal => new WeakReference(mortal))];
    var ballast = new Cell[Slots];
    for (int i = 0; i < Slots; i++) ballast[i] = new Cell(i);
    Cell.Ballast = ballast;
    GC.Collect();
    Array.Clear(mortals);
    return weak;
}

long Churn(ulong state)
{
    int Next() => (int)(((state = state * 6364136223846793005 + 1442695040888963407) >> 33) % Slots);
    var cells = new Cell[Slots];
    for (int i = 0; i < Slots; i++) cells[i] = new Cell(i);
    while (GC.CollectionCount(2) < fullCollections + 3)
    {
        int fresh = Next();
        cells[fresh] = new Cell(fresh);
        if (fresh % 1000 == 0) notes.Add(cells[fresh], $"note {fresh}");
        // Old objects move between holders that the marker has and has not seen.
        Cell first = cells[Next()], second = cells[Next()];
        (first.Payload, second.Payload) = (second.Payload, first.Payload);
    }
    return cells.Count(cell => cell.Payload[^1] != ~cell.Payload[0] || notes.TryGetValue(cell, out string? note) && note != $"note {cell.Id}");
}

sealed class Cell(int id)
{
    public static Cell[]? Ballast;
    public readonly int Id = id;
    public int[] Payload = [id, 0, 0, 0, 0, 0, 0, 0, 0, ~id];
}

sealed class Mortal
{
    public static int Finalized;
    ~Mortal() => Finalized++;
}
