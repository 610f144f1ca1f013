using System;
using System.Runtime.InteropServices;

namespace Kiln;

[Replaces(typeof(Environment))]
public static class ProcessFacts
{
    [RuntimeImport("kiln_processor_count", Leaf = true)]
    public static extern int GetProcessorCount();
}

[Replaces(typeof(RuntimeInformation))]
public static class ProcessorKind
{
    /// <summary>As in a runtime identifier.</summary>
    internal static string Name => Intrinsics.IsArm64 ? "arm64" : "x64";

    public static Architecture get_ProcessArchitecture() => Intrinsics.IsArm64 ? Architecture.Arm64 : Architecture.X64;
}

[Replaces(typeof(Marshal))]
public static class LastError
{
    [ThreadStatic] private static int t_error;

    public static int GetLastPInvokeError() => t_error;

    public static void SetLastPInvokeError(int error) => t_error = error;
}

[Replaces(typeof(AppDomain))]
public static class ProgramName
{
    public static string get_FriendlyName(AppDomain self) => Intrinsics.EntryAssemblyName();
}
