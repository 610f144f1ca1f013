// System.GC's counters, modes and errors; the order of finalizers; handles that are reassigned.
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.ConstrainedExecution;
using System.Runtime.InteropServices;

class Ordinary { public static int Finalized; ~Ordinary() => Finalized++; }
class Critical : CriticalFinalizerObject { public static int Finalized, OrdinaryBefore = -1; ~Critical() { if (Finalized++ == 0) OrdinaryBefore = Ordinary.Finalized; } }
class Twice { public static int Finalized; bool again; ~Twice() { Finalized++; if (!again) GC.ReRegisterForFinalize(this); again = true; } }
class Waiter { public static int Background; ~Waiter() { GC.WaitForPendingFinalizers(); if (Thread.CurrentThread.IsBackground) Background++; } }
class Copyable { public static int Finalized; public object Copy() => MemberwiseClone(); ~Copyable() => Finalized++; }
class DerivedWeak(object target) : WeakReference(target) { public static int Finalized; ~DerivedWeak() => Finalized++; }

static class Program
{
    const int N = 500;
    static object? sink;

    static void P(string label, object? value) => Console.WriteLine(label + ": " + value);
    static void Most(string label, int count) => P(label, count >= N * 9 / 10);
    static void Collect() { GC.Collect(); GC.WaitForPendingFinalizers(); }
    static void Fails(string label, Action action) { try { action(); P(label, "no error"); } catch (Exception e) { P(label, e.GetType().Name); } }
    [MethodImpl(MethodImplOptions.NoInlining)] static T[] Many<T>(Func<int, T> make) => Enumerable.Range(0, N).Select(make).ToArray();
    [MethodImpl(MethodImplOptions.NoInlining)] static void Drop(Func<object> make) { sink = Many(_ => make()); Array.Clear((Array)sink); }

    static void Main()
    {
        Counters();
        Finalizers();
        Handles();
        P("server", GCSettings.IsServerGC);
        GCSettings.LatencyMode = GCLatencyMode.SustainedLowLatency;
        P("latency", GCSettings.LatencyMode);
        GCSettings.LargeObjectHeapCompactionMode = GCLargeObjectHeapCompactionMode.CompactOnce;
        GC.Collect(2, GCCollectionMode.Aggressive, blocking: true, compacting: true);
        P("compaction mode resets", GCSettings.LargeObjectHeapCompactionMode);
        Fails("no region to end", GC.EndNoGCRegion);
        P("region starts", GC.TryStartNoGCRegion(1 << 20));
        GC.Collect();
        Fails("region ended by a collection", GC.EndNoGCRegion);
        Fails("negative generation", () => GC.Collect(-1));
        Fails("negative pressure", () => GC.AddMemoryPressure(-1));
        Fails("negative length", () => sink = GC.AllocateUninitializedArray<byte>(-1));
        Fails("negative pinned length", () => sink = GC.AllocateArray<byte>(-1, pinned: true));
        Fails("too long", () => sink = GC.AllocateUninitializedArray<byte>(int.MaxValue));
    }

    static void Counters()
    {
        long mine = GC.GetAllocatedBytesForCurrentThread();
        for (int i = 0; i < 1000; i++) sink = new byte[1000];
        P("bytes of this thread", GC.GetAllocatedBytesForCurrentThread() - mine is >= 1_000_000 and < 1_050_000);
        long all = GC.GetTotalAllocatedBytes(precise: true);
        var thread = new Thread(() => { for (int i = 0; i < 1000; i++) sink = new byte[1000]; });
        thread.Start(); thread.Join();
        P("bytes of an ended thread", GC.GetTotalAllocatedBytes(precise: true) - all is >= 1_000_000 and < 1_100_000);

        long before = GC.GetTotalMemory(forceFullCollection: true);
        byte[][] held = Many(_ => new byte[4000]);
        P("total memory follows what lives", GC.GetTotalMemory(forceFullCollection: true) - before is > 1_900_000 and < 2_200_000);
        GC.Collect();
        P("generation of a survivor", GC.GetGeneration(held) + " of " + GC.MaxGeneration);
        P("generation of a large array", GC.GetGeneration(new byte[100_000]));

        (int young, int full) = (GC.CollectionCount(0), GC.CollectionCount(2));
        GC.Collect();
        P("collections are counted", GC.CollectionCount(0) > young && GC.CollectionCount(2) > full && GC.CollectionCount(3) == 0);
        GCMemoryInfo info = GC.GetGCMemoryInfo();
        P("memory info", info.Index > 0 && info.HeapSizeBytes > 2_000_000 && info.TotalCommittedBytes >= info.HeapSizeBytes && info.MemoryLoadBytes < info.TotalAvailableMemoryBytes);
        P("pauses take time", GC.GetTotalPauseDuration() > TimeSpan.Zero);
        GC.KeepAlive(held);
        GC.AddMemoryPressure(100 << 20);
        GC.RemoveMemoryPressure(100 << 20);
    }

    static void Finalizers()
    {
        Drop(() => (new Critical(), new Ordinary())); Collect();
        Most("ordinary finalizers precede critical ones", Critical.OrdinaryBefore);
        Drop(() => new Twice()); Collect(); Collect();
        Most("registered again by the finalizer", Twice.Finalized / 2);
        Drop(() => new Waiter()); Collect();
        Most("the finalizer thread does not wait for itself", Waiter.Background);
        var original = new Copyable();
        Drop(original.Copy); Collect();
        Most("clones are finalized", Copyable.Finalized);
        Drop(() => new DerivedWeak(original)); Collect();
        Most("derived weak references are finalized", DerivedWeak.Finalized);
        GC.KeepAlive(original);
    }

    static void Handles()
    {
        Most("a weak reference does not keep its neighbour", CountAfterCollection(Many(_ => new WeakReference(new object())), w => !w.IsAlive));
        GCHandle[] handles = Many(_ => GCHandle.Alloc(null));
        Collect();
        Many(i => handles[i].Target = new StrongBox<int>(i));
        GC.Collect(0);
        P("old handles, young targets", handles.Sum(handle => ((StrongBox<int>)handle.Target!).Value));
        foreach (GCHandle handle in handles) handle.Free();

        object[] keys = Many(_ => new object());
        DependentHandle[] dependents = Many(i => new DependentHandle(keys[i], null));
        Collect();
        Many(i => dependents[i].Dependent = new StrongBox<int>(i));
        GC.Collect(0);
        P("old keys, young dependents", dependents.Sum(handle => ((StrongBox<int>)handle.Dependent!).Value));
        dependents[0].Target = null;
        P("a cleared key", dependents[0].Dependent is null);
        Array.Clear(keys);
        Most("dependents die with their keys", CountAfterCollection(dependents, handle => handle.TargetAndDependent == (null, null)));

        var literal = new WeakReference<string>("literal");
        Collect();
        P("weak reference to a literal", literal.TryGetTarget(out string? text) ? text : null);
    }

    static int CountAfterCollection<T>(T[] items, Func<T, bool> test) { Collect(); return items.Count(test); }
}
