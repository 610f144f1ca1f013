using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Kiln;

/// <summary>The runtime's side of an <see cref="AssemblyLoadContext"/>: the assemblies that it has, and the search for others.</summary>
internal sealed class LoadContext(bool isCollectible)
{
    private const string CoreLibrary = "System.Private.CoreLib";

    internal static readonly LoadContext Default = new(isCollectible: false);

    /// <summary>By <see cref="Identity.Key"/>. This is also the lock, under which none of the program's code runs.</summary>
    private readonly Dictionary<string, LoadedAssembly> _own = new(StringComparer.OrdinalIgnoreCase);
    private readonly Dictionary<string, LoadedAssembly> _byPath = [];

    /// <summary>By display name. The program's handlers are asked about each only until one answers.</summary>
    private readonly Dictionary<string, LoadedAssembly> _answers = new(StringComparer.OrdinalIgnoreCase);

    /// <summary>
    /// The display names that it did not have when asked. As on CoreCLR, only the handlers can answer those from then on,
    /// unless an assembly of exactly that name is loaded.
    /// </summary>
    private readonly HashSet<string> _missed = new(StringComparer.OrdinalIgnoreCase);

    internal bool IsCollectible => isCollectible;

    /// <summary>Leads to the program's object, weakly if it is collectible. The default context need not have one.</summary>
    internal GCHandle Owner { get; set; }

    internal bool IsUnloaded => isCollectible && Owner.Target is null;

    internal static LoadContext? Of(AssemblyLoadContext? context) =>
        context is null ? null : (LoadContext)GCHandle.FromIntPtr(context._nativeAssemblyLoadContext).Target!;

    internal LoadedAssembly LoadFile(string path)
    {
        lock (_own)
        {
            if (_byPath.TryGetValue(path, out LoadedAssembly? known))
            {
                return known;
            }
        }
        LoadedAssembly loaded = Load(Images.Read(path), Images.ReadPdbBeside(path), path);
        lock (_own)
        {
            return _byPath[path] = loaded;
        }
    }

    internal LoadedAssembly Load(ReadOnlySpan<byte> bytes, ReadOnlySpan<byte> pdb, string path)
    {
        var fresh = new LoadedAssembly(Images.Parse(bytes, path), this) { Location = path.Length == 0 ? "" : Path.GetFullPath(path) };
        if (Images.IsForReferenceOnly(fresh.Handle))
        {
            throw LoadFailures.ReferenceOnly(fresh.Identity.ToString());
        }
        if (FindCarried(fresh.Identity) is { } carried)
        {
            return carried.Identity.Version >= fresh.Identity.Version ? carried : throw AlreadyLoaded(fresh);
        }
        lock (_own)
        {
            if (_own.TryGetValue(fresh.Identity.Key, out LoadedAssembly? earlier))
            {
                bool isSameBuild = MetadataImportOverlay.VersionId(earlier.Handle) == MetadataImportOverlay.VersionId(fresh.Handle);
                return isSameBuild ? earlier : throw AlreadyLoaded(fresh);
            }
            Images.AddPdb(fresh.Handle, pdb);
            _missed.Remove(fresh.Identity.ToString());
            _own.Add(fresh.Identity.Key, Modules.Add(fresh));
        }
        return Modules.Announce(fresh);
    }

    /// <summary>Null if nothing has the name. What the program's handlers throw passes through.</summary>
    internal LoadedAssembly? Bind(Identity wanted, LoadedAssembly? requester)
    {
        string displayName = wanted.ToString();
        lock (_own)
        {
            if (_answers.TryGetValue(displayName, out LoadedAssembly? known))
            {
                return known;
            }
        }
        LoadedAssembly? found = wanted.Name.Equals(CoreLibrary, StringComparison.OrdinalIgnoreCase)
            ? Default.FindCarried(wanted)
            : Search(wanted) ?? Checked(AssemblyLoadContext.OnAssemblyResolve(requester?.Assembly!, displayName)) ?? Default.Probe(wanted);
        lock (_own)
        {
            return found is null || _answers.TryAdd(displayName, found) ? found : _answers[displayName];
        }
    }

    /// <summary>In CoreCLR's order.</summary>
    private LoadedAssembly? Search(Identity wanted)
    {
        bool isSatellite = wanted.Culture.Length != 0;
        LoadedAssembly? found = FindCarried(wanted);
        lock (_own)
        {
            found ??= _missed.Contains(wanted.ToString()) ? null : _own.GetValueOrDefault(wanted.Key);
            if (found is not null && found.Identity.Version >= wanted.Version)
            {
                return found;
            }
            _missed.Add(wanted.ToString());
        }
        AssemblyLoadContext? owner = this == Default ? AssemblyLoadContext.Default : (AssemblyLoadContext?)Owner.Target;
        found = this == Default
            ? isSatellite ? Probe(wanted) : null
            : Checked(owner?.ResolveUsingLoad(wanted.ToAssemblyName())) ?? (isSatellite ? null : Default.Search(wanted));
        return found
            ?? (isSatellite ? Checked(owner?.ResolveSatelliteAssembly(wanted.ToAssemblyName())) : null)
            ?? Checked(owner?.ResolveUsingEvent(wanted.ToAssemblyName()));
    }

    private LoadedAssembly? FindCarried(Identity wanted) =>
        this == Default && Images.Carried(wanted.Key) is not 0 and nint handle ? Modules.Load(handle) : null;

    /// <summary>Looks beside the executable, and for a satellite in its culture's folder there.</summary>
    private LoadedAssembly? Probe(Identity wanted)
    {
        string path = Path.Join(AppContext.BaseDirectory, wanted.Key + ".dll");
        if (wanted.Name.Contains(Path.DirectorySeparatorChar) || !File.Exists(path))
        {
            return null;
        }
        LoadedAssembly found = LoadFile(path);
        return found.Identity.Key.Equals(wanted.Key, StringComparison.OrdinalIgnoreCase) && found.Identity.Version >= wanted.Version ? found : null;
    }

    private LoadedAssembly? Checked(System.Reflection.RuntimeAssembly? answer) => (answer is null ? null : Modules.Of(answer)) switch
    {
        { IsCollectible: true } when !isCollectible =>
            throw new NotSupportedException("A non-collectible assembly may not reference a collectible assembly."),
        var found => found,
    };

    private static FileLoadException AlreadyLoaded(LoadedAssembly fresh) =>
        new(FileLoadExceptionOverlay.Describe(fresh.Identity.ToString(), "Assembly with same name is already loaded"));
}
