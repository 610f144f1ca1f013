using System;
using System.Reflection;
using System.Text;

namespace Kiln;

/// <summary>
/// Reads an assembly's metadata. A column goes by the name that <c>kiln_metadata::rows</c> gives it. A token that is no
/// row, or a damaged one, is a <see cref="BadImageFormatException"/>. What the pointers lead to lasts for ever.
/// </summary>
internal static unsafe class Tables
{
    internal const int RowMask = 0x00FF_FFFF;
    internal const int ModuleRow = (int)MetadataTokenType.Module | 1;
    internal const int AssemblyRow = (int)MetadataTokenType.Assembly | 1;

    // The tables that the core library has no name for.
    internal const MetadataTokenType Constant = (MetadataTokenType)0x0B00_0000;
    internal const MetadataTokenType FieldMarshal = (MetadataTokenType)0x0D00_0000;
    internal const MetadataTokenType ClassLayout = (MetadataTokenType)0x0F00_0000;
    internal const MetadataTokenType FieldLayout = (MetadataTokenType)0x1000_0000;
    internal const MetadataTokenType MethodSemantics = (MetadataTokenType)0x1800_0000;
    internal const MetadataTokenType ImplMap = (MetadataTokenType)0x1C00_0000;

    internal static MetadataTokenType TableOf(int token) => (MetadataTokenType)(token & ~RowMask);

    /// <summary>A number, or a token.</summary>
    internal static int Number(nint assembly, int token, ReadOnlySpan<byte> column)
    {
        Cell(assembly, token, column, out int number);
        return number;
    }

    /// <summary>UTF-8, ended by a zero.</summary>
    internal static byte* Text(nint assembly, int token, ReadOnlySpan<byte> column) => Cell(assembly, token, column, out _);

    internal static string String(nint assembly, int token, ReadOnlySpan<byte> column) =>
        Encoding.UTF8.GetString(Blob(assembly, token, column));

    /// <summary>A blob, a GUID, or text without its zero.</summary>
    internal static ReadOnlySpan<byte> Blob(nint assembly, int token, ReadOnlySpan<byte> column) =>
        new(Cell(assembly, token, column, out int length), length);

    /// <summary>The rows of a table that belong to <paramref name="parent"/>, or all of them if they belong to no row.</summary>
    internal static int[] Children(nint assembly, MetadataTokenType table, int parent = 0)
    {
        Span<int> few = stackalloc int[32];
        int count = Children(assembly, table, parent, few);
        if (count <= few.Length)
        {
            return few[..count].ToArray();
        }
        int[] all = new int[count];
        Children(assembly, table, parent, all);
        return all;
    }

    /// <summary>Gives how many there are, which may be more than fit.</summary>
    internal static int Children(nint assembly, MetadataTokenType table, int parent, Span<int> tokens)
    {
        fixed (int* first = tokens)
        {
            int count = ReadChildren(assembly, (int)table, parent, first, tokens.Length);
            return count >= 0 ? count : throw new BadImageFormatException();
        }
    }

    /// <summary>The first of them, or 0.</summary>
    internal static int Child(nint assembly, MetadataTokenType table, int parent)
    {
        int token = 0;
        Children(assembly, table, parent, new Span<int>(ref token));
        return token;
    }

    internal static int Parent(nint assembly, int token) =>
        ReadParent(assembly, token) is >= 0 and int parent ? parent : throw new BadImageFormatException();

    private static byte* Cell(nint assembly, int token, ReadOnlySpan<byte> column, out int number)
    {
        int value;
        byte* bytes;
        fixed (byte* name = column)
        {
            bytes = ReadCell(assembly, token, name, column.Length, &value);
        }
        number = value;
        return bytes != null ? bytes : throw new BadImageFormatException();
    }

    /// <summary>Whether a token is a row, or a string literal.</summary>
    [RuntimeImport("kiln_vm_has_token", Leaf = true)]
    internal static extern bool Has(nint assembly, int token);

    /// <summary>Null if the token is no literal.</summary>
    [RuntimeImport("kiln_vm_user_string", Leaf = true)]
    internal static extern char* UserString(nint assembly, int token, int* size);

    [RuntimeImport("kiln_vm_cell", Leaf = true)]
    private static extern byte* ReadCell(nint assembly, int token, byte* column, int columnLength, int* number);

    [RuntimeImport("kiln_vm_children", Leaf = true)]
    private static extern int ReadChildren(nint assembly, int table, int parent, int* tokens, int capacity);

    [RuntimeImport("kiln_vm_parent", Leaf = true)]
    private static extern int ReadParent(nint assembly, int token);
}
