extern alias System_Text_Json;

using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System_Text_Json::System.Text.Json;

namespace Kiln;

/// <summary>Finds a plug-in's files by its <c>deps.json</c>, as .NET's host does. Without one, all that lies beside it counts.</summary>
[Replaces(typeof(AssemblyDependencyResolver))]
public static class DependencyResolver
{
    private const int NoSuchComponent = unchecked((int)0x80008092);
    private const int BadList = unchecked((int)0x8000808B);

    /// <summary>The best comes first.</summary>
    private static readonly string[] Platforms = ["linux-" + ProcessorKind.Name, "linux", "unix-" + ProcessorKind.Name, "unix", "any"];

    [Named(".ctor")]
    public static void Construct(AssemblyDependencyResolver self, string componentAssemblyPath)
    {
        ArgumentNullException.ThrowIfNull(componentAssemblyPath);
        if (!File.Exists(componentAssemblyPath))
        {
            throw Failure(componentAssemblyPath, NoSuchComponent, $"Failed to locate managed application [{componentAssemblyPath}]");
        }
        string component = Path.GetFullPath(componentAssemblyPath), folder = Path.GetDirectoryName(component)!;
        string list = Path.ChangeExtension(component, "deps.json");
        List<string> assemblies = [], nativeFolders = [];
        try
        {
            if (File.Exists(list))
            {
                ReadList(list, assemblies, nativeFolders);
            }
            else
            {
                assemblies.AddRange(Directory.GetFiles(folder, "*.dll"));
                nativeFolders.Add(folder);
            }
        }
        catch (Exception error) when (error is JsonException or InvalidOperationException or KeyNotFoundException)
        {
            throw Failure(componentAssemblyPath, BadList, $"An error occurred while parsing: {list}: {error.Message}");
        }

        Dictionary<string, string> byName = new(StringComparer.OrdinalIgnoreCase);
        assemblies.ForEach(path => byName.TryAdd(Path.GetFileNameWithoutExtension(path), path));
        Unsafe.AsRef(in self._assemblyPaths) = byName;
        Unsafe.AsRef(in self._nativeSearchPaths) = [.. nativeFolders];
        Unsafe.AsRef(in self._resourceSearchPaths) = [folder];
        Unsafe.AsRef(in self._assemblyDirectorySearchPaths) = [Path.GetDirectoryName(componentAssemblyPath)!];
    }

    private static void ReadList(string list, List<string> assemblies, List<string> nativeFolders)
    {
        using var document = JsonDocument.Parse(File.ReadAllText(list), new() { CommentHandling = JsonCommentHandling.Skip });
        JsonElement target = document.RootElement.GetProperty("runtimeTarget");
        string name = (target.ValueKind == JsonValueKind.Object ? target.GetProperty("name") : target).GetString()!;
        string folder = Path.GetDirectoryName(list)!;
        foreach (JsonProperty library in Entries(document.RootElement.GetProperty("targets"), name))
        {
            assemblies.AddRange(Assets(library.Value, "runtime").ConvertAll(asset => Path.Join(folder, asset)));
            nativeFolders.AddRange(Assets(library.Value, "native").ConvertAll(asset => Path.GetDirectoryName(Path.Join(folder, asset))!));
        }
    }

    /// <summary>Those for this platform keep their folders and replace the portable ones, which lie beside the plug-in.</summary>
    private static List<string> Assets(JsonElement library, string kind)
    {
        foreach (string platform in Platforms)
        {
            List<JsonProperty> specific = Entries(library, "runtimeTargets").FindAll(asset =>
                asset.Value.GetProperty("rid").GetString() == platform && asset.Value.GetProperty("assetType").GetString() == kind);
            if (specific.Count > 0)
            {
                return specific.ConvertAll(static asset => asset.Name);
            }
        }
        return Entries(library, kind).ConvertAll(static asset => Path.GetFileName(asset.Name));
    }

    private static List<JsonProperty> Entries(JsonElement parent, string name)
    {
        List<JsonProperty> entries = [];
        if (parent.TryGetProperty(name, out JsonElement found))
        {
            foreach (JsonProperty entry in found.EnumerateObject())
            {
                entries.Add(entry);
            }
        }
        return entries;
    }

    private static InvalidOperationException Failure(string component, int code, string detail) =>
        new(SR.Format(SR.AssemblyDependencyResolver_FailedToResolveDependencies, component, code, detail + "\n"));
}
