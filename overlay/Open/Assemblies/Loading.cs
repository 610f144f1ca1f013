using System;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;

namespace Kiln;

/// <summary>A closed program may have contexts too, for their events.</summary>
[Replaces(typeof(AssemblyLoadContext))]
public static class AssemblyLoadContextOverlay
{
    public static nint InitializeAssemblyLoadContext(nint owner, bool isDefault, bool isCollectible)
    {
        if (!Intrinsics.IsOpen)
        {
            return 0;
        }
        LoadContext context = isDefault ? LoadContext.Default : new(isCollectible);
        context.Owner = GCHandle.FromIntPtr(owner);
        return GCHandle.ToIntPtr(GCHandle.Alloc(context));
    }

    /// <summary>The context's object may now be collected. Its types and their static fields stay.</summary>
    public static void PrepareForAssemblyLoadContextRelease(nint context, nint strongHandle) => GCHandle.FromIntPtr(strongHandle).Free();

    [WhenOpen]
    public static nint GetLoadContextForAssembly(QCallAssembly assembly) => GCHandle.ToIntPtr(Modules.Of(assembly._assembly).Context.Owner);

    [WhenOpen]
    public static Assembly[] GetLoadedAssemblies() => Modules.All();

    [WhenOpen]
    public static RuntimeAssembly InternalLoadFromPath(AssemblyLoadContext self, string? path, string? nativeImagePath) =>
        LoadContext.Of(self)!.LoadFile(path ?? nativeImagePath!).Assembly;

    [WhenOpen]
    public static Assembly InternalLoad(AssemblyLoadContext self, ReadOnlySpan<byte> bytes, ReadOnlySpan<byte> symbols) =>
        LoadContext.Of(self)!.Load(bytes, symbols, "").Assembly;

    public static bool IsTracingEnabled() => false;

    // These only tell the JIT what to compile early.

    public static void InternalSetProfileRoot(string folder) { }

    public static void InternalStartProfile(string? profile, nint context) { }
}

[WhenOpen, Replaces(typeof(RuntimeAssembly))]
public static class LoadingByName
{
    public static RuntimeAssembly? InternalLoad(
        AssemblyName name, ref StackCrawlMark mark, AssemblyLoadContext? context, RuntimeAssembly? requester, bool throwsIfMissing)
    {
        LoadedAssembly caller = requester is null ? Callers.Take() : Modules.Of(requester);
        var wanted = Identity.Of(name);
        Exception failure;
        try
        {
            if ((LoadContext.Of(context) ?? caller.Context).Bind(wanted, context is null ? caller : null) is { } found)
            {
                return found.Assembly;
            }
            failure = LoadFailures.Create(wanted.ToString(), null);
        }
        catch (Exception cause)
        {
            failure = LoadFailures.Create(wanted.ToString(), cause);
        }
        return throwsIfMissing || failure is not FileNotFoundException ? throw failure : null;
    }

    /// <summary>
    /// The type loader calls this for a reference of a plug-in, and for any that the executable does not carry. It gives 0
    /// for a failure, since no exception may pass through the loader.
    /// </summary>
    internal static nint BindReference(nint assembly, int reference)
    {
        Identity? wanted = null;
        Exception? cause = null;
        try
        {
            LoadedAssembly requester = Modules.Of(assembly);
            wanted = Identity.Read(assembly, reference);
            if (requester.Context.Bind(wanted.Value, requester) is { } found)
            {
                return found.Handle;
            }
        }
        catch (Exception thrown)
        {
            cause = thrown;
        }
        LoadFailures.Remember(wanted?.ToString() ?? "", cause);
        return 0;
    }
}
