using System;
using System.Collections.Generic;
using System.Reflection;

namespace Kiln;

/// <summary>An assembly of a closed program. Only its name is left, as in a single-file .NET program.</summary>
internal sealed class CompiledAssembly(string displayName) : Assembly
{
    private static readonly Dictionary<string, Assembly> Known = [];

    public override string FullName => displayName;

    public override string Location => "";

    public override bool IsDynamic => false;

    public override bool IsCollectible => false;

    public override bool ReflectionOnly => false;

    public override AssemblyName GetName(bool copiedName) => new(displayName);

    internal static Assembly Named(string displayName)
    {
        lock (Known)
        {
            return Known.TryGetValue(displayName, out Assembly? assembly) ? assembly : Known[displayName] = new CompiledAssembly(displayName);
        }
    }
}

public static unsafe partial class Helpers
{
    /// <summary>Also what <see cref="Assembly.GetExecutingAssembly()"/> becomes.</summary>
    public static Assembly AssemblyOf(Descriptor* type) =>
        Intrinsics.IsOpen ? Modules.Of(type).Assembly : CompiledAssembly.Named(TypeNames.Assembly(type));
}

[WhenClosed, Replaces(typeof(Assembly))]
public static class AssemblyOverlay
{
    public static Assembly? GetEntryAssembly() =>
        Assembly.s_overriddenEntryAssembly is { } chosen ? chosen as Assembly : CompiledAssembly.Named(Intrinsics.EntryAssemblyDisplayName());

    public static Assembly? GetAssembly(Type type)
    {
        ArgumentNullException.ThrowIfNull(type);
        return type.Assembly;
    }
}
