using System.Collections.Generic;
using System.Reflection;

namespace Kiln;

/// <summary>An assembly that was compiled into the program. Only its name is left, as in a single-file .NET program.</summary>
internal sealed class CompiledAssembly(string displayName) : Assembly
{
    private static readonly Dictionary<string, CompiledAssembly> known = [];

    public override string FullName => displayName;

    public override string Location => "";

    public override bool IsDynamic => false;

    public override bool IsCollectible => false;

    public override bool ReflectionOnly => false;

    public override AssemblyName GetName(bool copiedName) => new(displayName);

    internal static CompiledAssembly Named(string displayName)
    {
        lock (known)
        {
            return known.TryGetValue(displayName, out CompiledAssembly? assembly) ? assembly : known[displayName] = new(displayName);
        }
    }
}

[Replaces(typeof(Assembly))]
public static class AssemblyOverlay
{
    public static Assembly? GetAssembly(System.Type type)
    {
        System.ArgumentNullException.ThrowIfNull(type);
        return type.Assembly;
    }
}
