using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Reflection;
using System.Resources;
using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>
/// The manifest resources of one assembly in a closed program. The compiler writes them into a literal, which never
/// moves; <c>intrinsics/manifests.rs</c> gives its format.
/// </summary>
internal sealed unsafe class CompiledResources
{
    private static readonly List<CompiledResources> All = [];

    private readonly List<string> _names = [];
    private readonly Dictionary<string, (nint Start, int Size)> _contents = [];

    static CompiledResources() => Add(Intrinsics.Resources());

    private CompiledResources(ref BlobReader table)
    {
        (Key, DisplayName, NeutralCulture) = (Text(ref table), Text(ref table), Text(ref table));
        NeutralLocation = (UltimateResourceFallbackLocation)table.Read<int>();
        for (int count = table.Read<int>(); count > 0; count--)
        {
            (string name, int size) = (Text(ref table), table.Read<int>());
            _names.Add(name);
            _contents.TryAdd(name, ((nint)table.Take(size), size));
        }
    }

    /// <summary>The simple name, or "culture/name" for a satellite.</summary>
    internal string Key { get; }

    internal string DisplayName { get; }

    internal string NeutralCulture { get; }

    internal UltimateResourceFallbackLocation NeutralLocation { get; }

    internal string[] Names => [.. _names];

    internal static void Add(string literal)
    {
        var start = (byte*)Unsafe.AsPointer(ref literal._firstChar);
        var table = new BlobReader(start, start + (long)literal.Length * sizeof(char));
        // One byte may be left over, to fill the last character.
        while (table.Remaining > 1)
        {
            lock (All)
            {
                All.Add(new(ref table));
            }
        }
    }

    internal static CompiledResources? WithKey(string key) => Find(other => other.Key.Equals(key, StringComparison.OrdinalIgnoreCase));

    internal static CompiledResources Of(string displayName)
    {
        CompiledResources? found = Find(other => other.DisplayName == displayName);
        if (found is null)
        {
            Helpers.Refuse("resources: those of " + displayName + " in a closed program; build it with --open");
        }
        return found;
    }

    internal Stream? Open(string? name) => _contents.TryGetValue(ManifestResources.Checked(name), out (nint Start, int Size) found)
        ? new RuntimeAssembly.ManifestResourceStream(null!, (byte*)found.Start, found.Size, found.Size, FileAccess.Read)
        : null;

    private static CompiledResources? Find(Predicate<CompiledResources> matches)
    {
        lock (All)
        {
            return All.Find(matches);
        }
    }

    private static string Text(ref BlobReader table)
    {
        int size = table.Read<int>();
        return System.Text.Encoding.UTF8.GetString(table.Take(size), size);
    }
}

public static partial class Helpers
{
    /// <summary>The class library's own resources are left out unless it asks for them. Each such call comes here first.</summary>
    public static void AddResources(string key, string literal)
    {
        if (CompiledResources.WithKey(key) is null)
        {
            CompiledResources.Add(literal);
        }
    }
}

/// <summary>The library's own, over assemblies that are no <see cref="RuntimeAssembly"/>.</summary>
[WhenClosed, Replaces(typeof(ResourceManager))]
public static class ResourceManagerOverlay
{
    [Named(".ctor")]
    public static void Construct(ResourceManager self, string baseName, Assembly assembly)
    {
        ArgumentNullException.ThrowIfNull(baseName);
        ArgumentNullException.ThrowIfNull(assembly);
        self.MainAssembly = assembly as CompiledAssembly ?? throw new ArgumentException(SR.Argument_MustBeRuntimeAssembly);
        self.BaseNameField = baseName;
        self.CommonAssemblyInit();
    }

    [Named(".ctor"), Opens("resources")]
    public static extern void Construct(ResourceManager self, string baseName, Assembly assembly, Type? usingResourceSet);
}

[WhenClosed, Replaces(typeof(ManifestBasedResourceGroveler))]
public static class ResourceSearch
{
    public static CultureInfo GetNeutralResourcesLanguage(Assembly assembly, out UltimateResourceFallbackLocation location)
    {
        CompiledResources resources = ((CompiledAssembly)assembly).Resources;
        bool hasCultures = !(GlobalizationMode.Invariant && GlobalizationMode.PredefinedCulturesOnly);
        location = hasCultures ? resources.NeutralLocation : UltimateResourceFallbackLocation.MainAssembly;
        return hasCultures ? CultureInfo.GetCultureInfo(resources.NeutralCulture) : CultureInfo.InvariantCulture;
    }

    public static Assembly? GetSatelliteAssembly(ManifestBasedResourceGroveler self, CultureInfo culture) =>
        ((CompiledAssembly)self._mediator.MainAssembly!).FindSatellite(culture);

    /// <summary>A file that names another reader has opened the program.</summary>
    public static ResourceSet CreateResourceSet(ManifestBasedResourceGroveler self, Stream store, Assembly assembly) =>
        new RuntimeResourceSet(store, permitDeserialization: true);
}
