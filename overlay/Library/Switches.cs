using System;
using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.Reflection.Metadata;
using System.Resources;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

namespace Kiln;

// Features that need CoreCLR's tracing, debugger or JIT. As constants, they cut what lies behind them out of the program.

[Replaces(typeof(EventSource))]
public static class EventSourceOverlay
{
    [Named(".cctor")]
    public static void Initialize() { }

    public static bool get_IsSupported() => false;

    public static bool IsEnabled(EventSource self) => false;

    public static bool IsEnabled(EventSource self, EventLevel level, EventKeywords keywords) => false;

    public static bool IsEnabled(EventSource self, EventLevel level, EventKeywords keywords, EventChannel channel) => false;

    [Named("Finalize")]
    public static void Finish(EventSource self) { }
}

[Replaces(typeof(Debugger))]
public static class DebuggerOverlay
{
    public static bool get_IsSupported() => false;

    public static bool get_IsAttached() => false;

    public static bool IsLogging() => false;

    public static bool Launch() => false;

    /// <summary>As on CoreCLR with no debugger attached.</summary>
    public static void Break() { }

    public static void Log(int level, string? category, string? message) { }

    public static void NotifyOfCrossThreadDependency() { }
}

/// <summary>Only a debugger turns on the table of active tasks.</summary>
[Replaces(typeof(Task))]
public static class TaskDebuggingOverlay
{
    public static bool AddToActiveTasks(Task task) => true;

    public static void RemoveFromActiveTasks(Task task) { }
}

/// <summary>Emitting code opens a program, so it is supported in any. The importer lists who is told otherwise.</summary>
[Replaces(typeof(RuntimeFeature))]
public static class RuntimeFeatureOverlay
{
    public static bool get_IsDynamicCodeSupported() =>
        Intrinsics.RuntimeOption("System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported") is not ("false" or "False");

    public static bool get_IsDynamicCodeCompiled() => false;
}

/// <summary>Everything is compiled already.</summary>
[Replaces(typeof(RuntimeHelpers))]
public static class PreparationOverlay
{
    public static void PrepareDelegate(Delegate? target) { }
}

[Replaces(typeof(MetadataUpdater))]
public static class MetadataUpdaterOverlay
{
    public static bool get_IsSupported() => false;
}

[Replaces(typeof(ResourceReader))]
public static class ResourceReaderOverlay
{
    public static bool get_AllowCustomResourceTypes() => Intrinsics.IsOpen;
}
