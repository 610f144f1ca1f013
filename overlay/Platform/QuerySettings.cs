namespace Kiln;

/// <summary>A feature switch is settled at build time, so that LINQ's other implementation is not compiled.</summary>
[Replaces("System.Linq.Enumerable", "System.Linq")]
public static class QuerySettings
{
    [Named(".cctor")]
    public static void Initialize() { }

    public static bool get_IsSizeOptimized() =>
        Intrinsics.RuntimeOption("System.Linq.Enumerable.IsSizeOptimized") is "true" or "True";
}
