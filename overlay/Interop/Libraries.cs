using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Kiln;

/// <summary>Finds native libraries as CoreCLR does for a single-file program: beside the executable, then where the system looks.</summary>
[Replaces(typeof(NativeLibrary))]
public static unsafe class Libraries
{
    private const int NoSearchPath = -1;

    private static ConditionalWeakTable<Assembly, DllImportResolver>? s_resolvers;

    // These are set when the program asks, so that other programs carry no assembly objects.
    private static Func<string, Type, int, nint>? s_askResolver;
    internal static Func<string, object, nint>? AskLoadContext;

    public static nint LoadFromPath(string libraryName, bool throwOnError)
    {
        string errors = "";
        return Checked(Open(libraryName, ref errors), libraryName, errors, throwOnError);
    }

    public static nint Load(string libraryName, Assembly assembly, DllImportSearchPath? searchPath) => Load(libraryName, assembly, searchPath, throwOnError: true);

    public static bool TryLoad(string libraryName, Assembly assembly, DllImportSearchPath? searchPath, out nint handle) =>
        (handle = Load(libraryName, assembly, searchPath, throwOnError: false)) != 0;

    private static nint Load(string libraryName, Assembly assembly, DllImportSearchPath? searchPath, bool throwOnError)
    {
        ArgumentNullException.ThrowIfNull(libraryName);
        ArgumentNullException.ThrowIfNull(assembly);
        return Search(libraryName, assembly, (int?)searchPath ?? NoSearchPath, throwOnError);
    }

    public static void FreeLib(nint handle) => FreeLibrary(handle);

    public static nint GetSymbol(nint handle, string symbolName, bool throwOnError)
    {
        nint address = Symbol(handle, symbolName);
        return address != 0 || !throwOnError ? address : throw new EntryPointNotFoundException($"Unable to find an entry point named '{symbolName}' in shared library.");
    }

    public static void SetDllImportResolver(Assembly assembly, DllImportResolver resolver)
    {
        ArgumentNullException.ThrowIfNull(assembly);
        ArgumentNullException.ThrowIfNull(resolver);
        System.Threading.Interlocked.CompareExchange(ref s_resolvers, [], null);
        if (!s_resolvers.TryAdd(assembly, resolver))
            throw new InvalidOperationException(SR.InvalidOperation_CannotRegisterSecondResolver);
        s_askResolver = static (library, importer, searchPath) => s_resolvers.TryGetValue(importer.Assembly, out DllImportResolver? resolve)
            ? resolve(library, importer.Assembly, searchPath == NoSearchPath ? null : (DllImportSearchPath)searchPath)
            : 0;
    }

    /// <summary>What a P/Invoke that <paramref name="importer"/> declares calls until it succeeds.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    internal static nint Import(string library, string function, Type importer, int searchPath)
    {
        nint handle = s_askResolver?.Invoke(library, importer, searchPath) ?? 0;
        nint address = Symbol(handle != 0 ? handle : Search(library, importer, searchPath, throwOnError: true), function);
        return address != 0 ? address : throw new EntryPointNotFoundException($"Unable to find an entry point named '{function}' in shared library '{library}'.");
    }

    /// <param name="importer">An assembly, or one of its types.</param>
    private static nint Search(string name, object importer, int searchPath, bool throwOnError)
    {
        bool isAbsolute = name.StartsWith('/');
        string errors = "";
        foreach (string file in isAbsolute ? [name] : FileNames(name))
        {
            nint found = isAbsolute ? 0 : Open(AppContext.BaseDirectory + file, ref errors);
            if (found == 0 && (isAbsolute || searchPath != (int)DllImportSearchPath.AssemblyDirectory))
                found = Open(file, ref errors);
            if (found != 0)
                return found;
        }
        return Checked(AskLoadContext?.Invoke(name, importer) ?? 0, name, errors, throwOnError);
    }

    private static string[] FileNames(string name)
    {
        int suffix = name.IndexOf(".so", StringComparison.Ordinal);
        bool hasSuffix = suffix >= 0 && (suffix + 3 == name.Length || name[suffix + 3] == '.');
        (string first, string second) = hasSuffix ? (name, name + ".so") : (name + ".so", name);
        return name.Contains('/') ? [first, second] : [first, "lib" + first, second, "lib" + second];
    }

    private static nint Open(string file, ref string errors)
    {
        // libc.so is a script for the linker.
        nint handle = file.Length == 0 ? 0 : LoadLibrary(file == "libc" ? "libc.so.6" : file);
        if (handle == 0)
            errors += Marshal.PtrToStringUTF8(GetLoadLibraryError()) + "\n";
        return handle;
    }

    private static nint Checked(nint handle, string name, string errors, bool throwOnError) =>
        handle != 0 || !throwOnError ? handle : throw new DllNotFoundException(
            $"Unable to load shared library '{name}' or one of its dependencies. In order to help diagnose loading problems, consider using a tool " +
            $"like strace. If you're using glibc, consider setting the LD_DEBUG environment variable: \n{errors}");

#pragma warning disable CA2101 // On Unix, strings are marshalled as UTF-8, which loses nothing.
    [DllImport("libSystem.Native", EntryPoint = "SystemNative_LoadLibrary")]
    private static extern nint LoadLibrary(string file);

    [DllImport("libSystem.Native", EntryPoint = "SystemNative_GetProcAddress")]
    private static extern nint Symbol(nint handle, string name);

    [DllImport("libSystem.Native", EntryPoint = "SystemNative_GetLoadLibraryError")]
    private static extern nint GetLoadLibraryError();

    [DllImport("libSystem.Native", EntryPoint = "SystemNative_FreeLibrary")]
    private static extern void FreeLibrary(nint handle);
}

[Replaces(typeof(AssemblyLoadContext))]
public static class UnresolvedLibraries
{
    public static void add_ResolvingUnmanagedDll(AssemblyLoadContext self, Func<Assembly, string, nint>? value)
    {
        self._resolvingUnmanagedDll += value;
        Libraries.AskLoadContext = static (name, importer) =>
            AssemblyLoadContext.Default.GetResolvedUnmanagedDll(importer as Assembly ?? ((Type)importer).Assembly, name);
    }
}
