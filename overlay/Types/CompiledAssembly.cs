using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Reflection;

namespace Kiln;

/// <summary>An assembly of a closed program. Only its name is left, and its resources if any code asks for some.</summary>
internal sealed class CompiledAssembly(string displayName) : Assembly
{
    private static readonly Dictionary<string, Assembly> Known = [];

    public override string FullName => displayName;

    public override string Location => "";

    public override bool IsDynamic => false;

    public override bool IsCollectible => false;

    public override bool ReflectionOnly => false;

    internal CompiledResources Resources => CompiledResources.Of(displayName);

    public override AssemblyName GetName(bool copiedName) => new(displayName);

    public override string[] GetManifestResourceNames() => Resources.Names;

    public override Stream? GetManifestResourceStream(string name) => Resources.Open(name);

    public override Stream? GetManifestResourceStream(Type type, string name)
    {
        if (name is null)
        {
            ArgumentNullException.ThrowIfNull(type);
        }
        return Resources.Open(type?.Namespace is { } space && name is not null ? space + "." + name : type?.Namespace + name);
    }

    public override ManifestResourceInfo? GetManifestResourceInfo(string resourceName) =>
        Resources.Open(resourceName) is null ? null : new(null, null, ManifestResources.InOwnFile);

    internal static Assembly Named(string displayName)
    {
        lock (Known)
        {
            return Known.TryGetValue(displayName, out Assembly? assembly) ? assembly : Known[displayName] = new CompiledAssembly(displayName);
        }
    }

    internal Assembly? FindSatellite(CultureInfo culture)
    {
        string key = culture.Name + "/" + Resources.Key + ".resources";
        if (CompiledResources.WithKey(key) is { } satellite)
        {
            return Named(satellite.DisplayName);
        }
        if (File.Exists(AppContext.BaseDirectory + key + ".dll"))
        {
            Helpers.Refuse("resources: " + key + ".dll, which was added after the build; build again, or with --open");
        }
        return null;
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
