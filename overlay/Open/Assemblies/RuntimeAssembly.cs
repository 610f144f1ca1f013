using System;
using System.Collections.Generic;
using System.Configuration.Assemblies;
using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;

#pragma warning disable CS8500 // A handle on the stack points to a variable of the caller.

namespace Kiln;

/// <summary>An assembly's name, its place, its one module and its types.</summary>
[WhenOpen, Replaces(typeof(RuntimeAssembly))]
public static unsafe class RuntimeAssemblyOverlay
{
    public static string get_FullName(RuntimeAssembly self) => self.m_fullname ??= Modules.Of(self).Identity.ToString();

    public static string GetSimpleName(RuntimeAssembly self) => Modules.Of(self).Identity.Name;

    public static Version GetVersion(RuntimeAssembly self) => Modules.Of(self).Identity.Version!;

    public static CultureInfo GetLocale(RuntimeAssembly self) =>
        Modules.Of(self).Identity.Culture is [_, ..] name ? CultureInfo.GetCultureInfo(name) : CultureInfo.InvariantCulture;

    public static byte[] GetPublicKey(RuntimeAssembly self) => Tables.Blob(self.m_assembly, Tables.AssemblyRow, "public_key"u8).ToArray();

    public static AssemblyNameFlags GetFlags(RuntimeAssembly self) =>
        (AssemblyNameFlags)Tables.Number(self.m_assembly, Tables.AssemblyRow, "flags"u8);

    public static AssemblyHashAlgorithm GetHashAlgorithm(RuntimeAssembly self) =>
        (AssemblyHashAlgorithm)Tables.Number(self.m_assembly, Tables.AssemblyRow, "hash_algorithm"u8);

    public static int GetToken(RuntimeAssembly assembly) => Tables.AssemblyRow;

    public static AssemblyName[] GetReferencedAssemblies(RuntimeAssembly self) => Array.ConvertAll(
        Tables.Children(self.m_assembly, MetadataTokenType.AssemblyRef), row => Identity.Read(self.m_assembly, row).ToAssemblyName());

    public static string get_Location(RuntimeAssembly self) => Modules.Of(self).Location;

    public static string? GetCodeBase(RuntimeAssembly self) => self.Location is [_, ..] path ? "file://" + path : null;

    public static bool GetIsDynamic(nint assembly) => Modules.Of(assembly).IsDynamic;

    public static Interop.BOOL GetIsCollectible(QCallAssembly assembly) =>
        Modules.Of(assembly._assembly).IsCollectible ? Interop.BOOL.TRUE : Interop.BOOL.FALSE;

    public static string get_ImageRuntimeVersion(RuntimeAssembly self) => ImageFacts.Of(self.m_assembly).RuntimeVersion;

    public static RuntimeModule GetManifestModule(RuntimeAssembly assembly) => Modules.Of(assembly).Module;

    public static void GetManifestModuleSlow(ObjectHandleOnStack assembly, ObjectHandleOnStack module) =>
        *(RuntimeModule*)module._ptr = GetManifestModule(*(RuntimeAssembly*)assembly._ptr);

    public static RuntimeModule[] GetModulesInternal(RuntimeAssembly self, bool loads, bool withResources) => [Modules.Of(self).Module];

    public static Module? GetModule(RuntimeAssembly self, string? name) =>
        name is null ? throw new ArgumentNullException(null, "File name cannot be null.")
        : name.Length == 0 ? throw new ArgumentException("Empty file name is not legal.")
        : name.Equals(self.ManifestModule.ScopeName, StringComparison.OrdinalIgnoreCase) ? self.ManifestModule : null;

    public static MethodInfo? get_EntryPoint(RuntimeAssembly self) =>
        ImageFacts.Of(self.m_assembly).EntryPoint is not 0 and int token ? (MethodInfo?)self.ManifestModule.ResolveMethod(token) : null;

    public static Type[] GetExportedTypes(RuntimeAssembly self)
    {
        List<Type> types = [];
        foreach (int token in DefinedTypes.Tokens(self.m_assembly))
        {
            if (IsExported(self.m_assembly, token))
            {
                types.Add(DefinedTypes.Load(self.m_assembly, token));
            }
        }
        return [.. types];
    }

    public static void GetTypeCore(QCallAssembly assembly, string name, ReadOnlySpan<string> nested, int count, ObjectHandleOnStack type) =>
        *(Type?*)type._ptr = DefinedTypes.FindVisible(assembly._assembly, name, nested, ignoresCase: false);

    public static void GetTypeCoreIgnoreCase(
        QCallAssembly assembly, string name, ReadOnlySpan<string> nested, int count, ObjectHandleOnStack type) =>
        *(Type?*)type._ptr = DefinedTypes.FindVisible(assembly._assembly, name, nested, ignoresCase: true);

    /// <summary>The caller finds the nested ones through their enclosing types.</summary>
    public static void GetForwardedType(QCallAssembly assembly, MetadataToken row, ObjectHandleOnStack type)
    {
        nint handle = assembly._assembly;
        if (Tables.TableOf(Tables.Number(handle, row, "implementation"u8)) == MetadataTokenType.AssemblyRef)
        {
            string name = (Tables.String(handle, row, "namespace"u8) + "." + Tables.String(handle, row, "name"u8)).TrimStart('.');
            *(Type*)type._ptr = DefinedTypes.Find(handle, name, [], ignoresCase: false) ?? throw Vm.Failure();
        }
    }

    private static bool IsExported(nint assembly, int type)
    {
        // A damaged file may nest its types in a circle.
        for (int levels = 0; levels <= byte.MaxValue; levels++, type = Tables.Parent(assembly, type))
        {
            var visibility = (TypeAttributes)Tables.Number(assembly, type, "flags"u8) & TypeAttributes.VisibilityMask;
            if (visibility != TypeAttributes.NestedPublic)
            {
                return visibility == TypeAttributes.Public;
            }
        }
        throw new BadImageFormatException();
    }
}
