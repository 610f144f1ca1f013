using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Kiln;

/// <summary>Resources that lie in an assembly's own file. As in .NET, one that is linked to another file has no contents.</summary>
[WhenOpen, Replaces(typeof(RuntimeAssembly))]
public static unsafe class ManifestResources
{
    internal const ResourceLocation InOwnFile = ResourceLocation.Embedded | ResourceLocation.ContainedInManifestFile;

    public static string[] GetManifestResourceNames(RuntimeAssembly self) => Array.ConvertAll(
        Tables.Children(self.m_assembly, MetadataTokenType.ManifestResource), row => Tables.String(self.m_assembly, row, "name"u8));

    public static byte* GetResource(QCallAssembly assembly, string? name, out uint length)
    {
        uint size = 0;
        byte* bytes = Find(assembly._assembly, name) is (not 0 and int row, nint owner) ? Contents(owner, row, &size) : null;
        length = size;
        return bytes;
    }

    public static ManifestResourceInfo? GetManifestResourceInfo(RuntimeAssembly self, string? name)
    {
        (int row, nint owner) = Find(self.m_assembly, name);
        return row == 0 || (Tables.Number(owner, row, "implementation"u8) & Tables.RowMask) != 0 ? null
            : owner == self.m_assembly ? new(null, null, InOwnFile)
            : new(Modules.AssemblyOf(owner), null, InOwnFile | ResourceLocation.ContainedInAnotherAssembly);
    }

    internal static string Checked(string? name) =>
        name is null ? throw new ArgumentNullException(null, "String reference not set to an instance of a String.")
        : name.Length == 0 ? throw new ArgumentException(SR.Format_StringZeroLength)
        : name;

    /// <summary>The program's handlers may name another assembly that has it.</summary>
    private static (int Row, nint Owner) Find(nint assembly, string? name)
    {
        name = Checked(name);
        int row = RowNamed(assembly, name);
        return row == 0 && AssemblyLoadContext.OnResourceResolve(Modules.AssemblyOf(assembly), name) is { } other
            ? (RowNamed(other.m_assembly, name), other.m_assembly)
            : (row, assembly);
    }

    private static int RowNamed(nint assembly, string name)
    {
        byte[] encoded = System.Text.Encoding.UTF8.GetBytes(name);
        return Array.Find(
            Tables.Children(assembly, MetadataTokenType.ManifestResource), row => Tables.Blob(assembly, row, "name"u8).SequenceEqual(encoded));
    }

    [RuntimeImport("kiln_vm_resource", Leaf = true)]
    private static extern byte* Contents(nint assembly, int row, uint* size);
}
