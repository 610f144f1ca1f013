using System;
using System.IO;

namespace Kiln;

/// <summary>Gets handles for the assemblies in the executable, in files and in memory.</summary>
internal static unsafe class Images
{
    /// <summary>The assembly that the executable carries under an <see cref="Identity.Key"/>, or 0.</summary>
    internal static nint Carried(string key)
    {
        fixed (char* text = key)
        {
            return FindCarried(text, key.Length);
        }
    }

    /// <summary>A new assembly that no name leads to. It keeps its own copy of <paramref name="bytes"/>.</summary>
    internal static nint Parse(ReadOnlySpan<byte> bytes, string path)
    {
        fixed (byte* first = bytes)
        {
            nint handle = LoadApart(first, bytes.Length);
            return handle != 0 ? handle
                : Vm.Failure() is not BadImageFormatException and var failure ? throw failure
                : throw new BadImageFormatException(
                    SR.BadImageFormat_BadILFormat + (path.Length == 0 ? "" : " The format of the file '" + path + "' is invalid."));
        }
    }

    internal static byte[] Read(string path)
    {
        try
        {
            return File.ReadAllBytes(path);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            throw LoadFailures.Create(path, error is DirectoryNotFoundException ? FileLoadExceptionOverlay.FileNotFound : error.HResult, null);
        }
    }

    /// <summary>Debug information is optional, so there is none when it cannot be read.</summary>
    internal static byte[]? ReadPdbBeside(string assemblyPath)
    {
        string path = Path.ChangeExtension(assemblyPath, ".pdb");
        try
        {
            return File.Exists(path) ? File.ReadAllBytes(path) : null;
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            return null;
        }
    }

    /// <summary>Gives the assembly's frames their lines, from the PDB inside it or else from this one.</summary>
    internal static void AddPdb(nint assembly, ReadOnlySpan<byte> pdb)
    {
        fixed (byte* first = pdb)
        {
            AddPdb(assembly, first, pdb.Length);
        }
    }

    [RuntimeImport("kiln_vm_add_pdb", Leaf = true)]
    private static extern void AddPdb(nint assembly, byte* bytes, int length);

    [RuntimeImport("kiln_vm_is_for_reference_only", Leaf = true)]
    internal static extern bool IsForReferenceOnly(nint assembly);

    [RuntimeImport("kiln_vm_carried_assembly", Leaf = true)]
    private static extern nint FindCarried(char* key, int length);

    [RuntimeImport("kiln_vm_load_apart", Leaf = true)]
    private static extern nint LoadApart(byte* bytes, int length);
}
