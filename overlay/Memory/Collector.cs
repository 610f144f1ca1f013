using System;
using System.Runtime.CompilerServices;
using Kiln;

[assembly: Refuses("System.GC", "a feature of CoreCLR's collector",
    "CancelFullGCNotification", "GetConfigurationVariables", "RefreshMemoryLimit", "RegisterForFullGCNotification",
    "RegisterNoGCRegionCallback", "WaitForFullGCApproach", "WaitForFullGCComplete")]

namespace Kiln;

/// <summary>Collecting, and asking about the heap. Objects are young or old; the old count as generation 2.</summary>
[Replaces(typeof(GC))]
public static unsafe class Collector
{
    private const int OldestGeneration = 2;

    // Bits of the mode that GC.Collect passes down.
    private const int OptimizedMode = 4;
    private const int AggressiveMode = 16;

    public static int GetMaxGeneration() => OldestGeneration;

    public static void _Collect(int generation, int mode, bool lowMemoryPressure)
    {
        // This mode leaves the choice to the collector, which already collects whenever that pays.
        if ((mode & OptimizedMode) == 0)
        {
            NoCollectionRegion.NoteInducedCollection();
            Collect((uint)generation, shrink: (mode & AggressiveMode) != 0);
        }
    }

    public static int _CollectionCount(int generation, int getSpecialGCCount)
    {
        HeapStatistics statistics = Statistics();
        return generation <= OldestGeneration ? (int)statistics.Collections[generation] : 0;
    }

    [RuntimeImport("kiln_gc_generation", Leaf = true)]
    public static extern int GetGenerationInternal(object value);

    public static void _AddMemoryPressure(ulong bytes) => ChangePressure((nint)bytes);

    public static void _RemoveMemoryPressure(ulong bytes) => ChangePressure(-(nint)bytes);

    public static long GetTotalMemory() => (long)Statistics().ObjectsSize;

    [RuntimeImport("kiln_gc_thread_allocated_bytes")]
    public static extern long GetAllocatedBytesForCurrentThread();

    [RuntimeImport("kiln_gc_total_allocated_bytes")]
    public static extern long GetTotalAllocatedBytes(bool precise);

    public static long _GetTotalPauseDuration() => Ticks(Statistics().TotalPauseNanoseconds);

    public static void GetMemoryInfo(GCMemoryInfoData data, int kind)
    {
        HeapStatistics statistics = Statistics();
        data._totalAvailableMemoryBytes = (long)statistics.Limit;
        data._highMemoryLoadThresholdBytes = (long)PhysicalMemory() / 10 * 9;

        // Only the last collection is on record.
        GCKind last = statistics.WasInBackground != 0 ? GCKind.Background
            : statistics.Generation == OldestGeneration ? GCKind.FullBlocking
            : GCKind.Ephemeral;
        if (statistics.Collections[0] == 0 || ((GCKind)kind != GCKind.Any && (GCKind)kind != last))
        {
            return;
        }
        data._index = (long)statistics.Collections[0];
        data._generation = (int)statistics.Generation;
        data._concurrent = (byte)statistics.WasInBackground;
        data._compacted = (byte)(1 - statistics.WasInBackground);
        data._memoryLoadBytes = (long)MemoryLoad();
        data._heapSizeBytes = (long)statistics.OccupiedSize;
        data._fragmentedBytes = (long)(statistics.OccupiedSize - statistics.OldSize);
        data._totalCommittedBytes = (long)statistics.CommittedSize;
        data._promotedBytes = (long)statistics.PromotedSize;
        data._pinnedObjectsCount = (long)statistics.PinnedObjects;
        data._finalizationPendingCount = (long)statistics.PendingFinalizers;
        data._pauseDuration0 = new TimeSpan(Ticks(statistics.PauseNanoseconds));
        data._pauseTimePercentage = (int)(statistics.TotalPauseNanoseconds * 10_000 / statistics.ElapsedNanoseconds);

        // Its fields are the size and fragmentation before the collection, then both after it.
        ref long oldGeneration = ref Unsafe.As<GCGenerationInfo, long>(ref data._generationInfo2);
        Unsafe.Add(ref oldGeneration, 2) = data._heapSizeBytes;
        Unsafe.Add(ref oldGeneration, 3) = data._fragmentedBytes;
    }

    internal static HeapStatistics Statistics()
    {
        HeapStatistics statistics;
        ReadStatistics(&statistics);
        return statistics;
    }

    private static long Ticks(ulong nanoseconds) => (long)nanoseconds / TimeSpan.NanosecondsPerTick;

    [RuntimeImport("kiln_gc_collect")]
    internal static extern void Collect(uint generation, bool shrink);

    [RuntimeImport("kiln_gc_change_pressure")]
    private static extern void ChangePressure(nint bytes);

    [RuntimeImport("kiln_gc_statistics")]
    private static extern void ReadStatistics(HeapStatistics* statistics);

    [RuntimeImport("kiln_gc_physical_memory", Leaf = true)]
    private static extern ulong PhysicalMemory();

    [RuntimeImport("kiln_gc_memory_load", Leaf = true)]
    private static extern ulong MemoryLoad();
}
