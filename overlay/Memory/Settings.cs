using System;
using System.Runtime;

namespace Kiln;

[Replaces(typeof(GCSettings))]
public static class CollectorSettings
{
    private static GCLatencyMode? s_latencyMode;
    private static bool s_compactLargeObjects;
    private static int s_fullCollectionsAtRequest;

    public static bool get_IsServerGC() => false;

    public static GCLatencyMode GetGCLatencyMode() =>
        NoCollectionRegion.IsActive ? GCLatencyMode.NoGCRegion : s_latencyMode ?? (IsConcurrent() ? GCLatencyMode.Interactive : GCLatencyMode.Batch);

    public static GCSettings.SetLatencyModeStatus SetGCLatencyMode(GCLatencyMode mode)
    {
        if (NoCollectionRegion.IsActive)
        {
            return GCSettings.SetLatencyModeStatus.NoGCInProgress;
        }
        // As on CoreCLR, this mode needs background collections.
        if (mode != GCLatencyMode.SustainedLowLatency || IsConcurrent())
        {
            s_latencyMode = mode;
            SetLatencyMode((uint)(IsConcurrent() ? mode : GCLatencyMode.Batch));
        }
        return GCSettings.SetLatencyModeStatus.Succeeded;
    }

    public static GCLargeObjectHeapCompactionMode GetLOHCompactionMode() =>
        s_compactLargeObjects && Collector._CollectionCount(GC.MaxGeneration, 0) == s_fullCollectionsAtRequest
            ? GCLargeObjectHeapCompactionMode.CompactOnce
            : GCLargeObjectHeapCompactionMode.Default;

    public static void SetLOHCompactionMode(GCLargeObjectHeapCompactionMode mode)
    {
        s_compactLargeObjects = mode == GCLargeObjectHeapCompactionMode.CompactOnce;
        s_fullCollectionsAtRequest = Collector._CollectionCount(GC.MaxGeneration, 0);
    }

    [RuntimeImport("kiln_gc_is_concurrent", Leaf = true)]
    private static extern bool IsConcurrent();

    [RuntimeImport("kiln_gc_set_latency_mode", Leaf = true)]
    private static extern void SetLatencyMode(uint mode);
}

/// <summary>A stretch of the program in which a given amount can be allocated with no collection.</summary>
[Replaces(typeof(GC))]
public static class NoCollectionRegion
{
    private static bool s_started;
    private static bool s_induced;
    private static int s_collectionsAtStart;

    internal static bool IsActive => s_started && GC.CollectionCount(0) == s_collectionsAtStart;

    public static int _StartNoGCRegion(long totalSize, bool lohSizeKnown, long lohSize, bool disallowFullBlockingGC)
    {
        if (IsActive)
        {
            return (int)GC.StartNoGCRegionStatus.AlreadyInProgress;
        }
        if ((ulong)totalSize > Collector.Statistics().Limit)
        {
            return (int)GC.StartNoGCRegionStatus.AmountTooLarge;
        }
        Collector.Collect(generation: 0, shrink: false);
        ExtendBudget((nuint)totalSize);
        (s_started, s_induced, s_collectionsAtStart) = (true, false, GC.CollectionCount(0));
        return (int)GC.StartNoGCRegionStatus.Succeeded;
    }

    public static int _EndNoGCRegion()
    {
        GC.EndNoGCRegionStatus status =
            !s_started ? GC.EndNoGCRegionStatus.NotInProgress
            : IsActive ? GC.EndNoGCRegionStatus.Succeeded
            : s_induced ? GC.EndNoGCRegionStatus.GCInduced
            : GC.EndNoGCRegionStatus.AllocationExceeded;
        s_started = false;
        return (int)status;
    }

    internal static void NoteInducedCollection() => s_induced = true;

    [RuntimeImport("kiln_gc_extend_budget", Leaf = true)]
    private static extern void ExtendBudget(nuint bytes);
}
