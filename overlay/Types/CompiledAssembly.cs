using System;
using System.Collections.Generic;
using System.Reflection;

namespace Kiln;

/// <summary>An assembly that was compiled into the program. Only its name is left, as in a single-file .NET program.</summary>
internal sealed class CompiledAssembly(string displayName) : Assembly
{
    internal static readonly Dictionary<string, Assembly> Known = [];

    public override string FullName => displayName;

    public override string Location => "";

    public override bool IsDynamic => false;

    public override bool IsCollectible => false;

    public override bool ReflectionOnly => false;

    public override AssemblyName GetName(bool copiedName) => new(displayName);
}

public static partial class Helpers
{
    /// <summary>Also what <see cref="Assembly.GetExecutingAssembly()"/> becomes.</summary>
    public static Assembly AssemblyNamed(string displayName)
    {
        Dictionary<string, Assembly> known = CompiledAssembly.Known;
        lock (known)
        {
            return known.TryGetValue(displayName, out Assembly? assembly) ? assembly : known[displayName] = new CompiledAssembly(displayName);
        }
    }
}

[Replaces(typeof(Assembly))]
public static class AssemblyOverlay
{
    public static Assembly? GetEntryAssembly() =>
        Assembly.s_overriddenEntryAssembly is { } chosen ? chosen as Assembly : Helpers.AssemblyNamed(Intrinsics.EntryAssemblyDisplayName());

    public static Assembly? GetAssembly(Type type)
    {
        ArgumentNullException.ThrowIfNull(type);
        return type.Assembly;
    }
}
