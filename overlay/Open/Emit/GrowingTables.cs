using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>The tables that Reflection.Emit writes, by number. <c>kiln_metadata::rows</c> lists their columns.</summary>
internal enum TableId
{
    Module = 0x00, TypeDef = 0x02, Field = 0x04, MethodDef = 0x06, Param = 0x08, InterfaceImpl, MemberRef, Constant,
    CustomAttribute, FieldMarshal, ClassLayout = 0x0F, FieldLayout, StandAloneSig, EventMap, Event = 0x14, PropertyMap,
    Property = 0x17, MethodSemantics, MethodImpl, ModuleRef, TypeSpec, ImplMap, FieldRva, Assembly = 0x20,
    NestedClass = 0x29, GenericParam, MethodSpec, GenericParamConstraint,
}

/// <summary>Adds to a dynamic module's metadata. A cell is a number, a token, or what a heap gave for its contents.</summary>
internal readonly unsafe struct GrowingTables(nint tables)
{
    /// <summary>The place of a run of members, which these tables do not use.</summary>
    internal const int Run = 0;

    private enum Heap { Text, Blob, Guid, Data }

    internal nint Handle => tables;

    internal static GrowingTables Of(QCallModule module) => new(TablesOf(module._module));

    internal int Add(TableId table, params ReadOnlySpan<int> cells) => AddMember(table, 0, cells);

    internal int AddMember(TableId table, int owner, params ReadOnlySpan<int> cells)
    {
        fixed (int* first = cells)
        {
            return AddRow(tables, (byte)table, owner, first, cells.Length) is not 0 and int token ? token : throw Vm.Failure();
        }
    }

    internal void Set(int token, ReadOnlySpan<byte> column, int cell)
    {
        fixed (byte* name = column)
        {
            if (!SetCell(tables, token, name, column.Length, cell))
            {
                throw Vm.Failure();
            }
        }
    }

    /// <summary>As far as its first zero.</summary>
    internal int Text(ReadOnlySpan<char> text) => Store(Heap.Text, MemoryMarshal.AsBytes(text));

    internal int Blob(ReadOnlySpan<byte> bytes) => Store(Heap.Blob, bytes);

    internal int Blob(byte[]? bytes, int length) => Blob(bytes.AsSpan(0, length));

    internal int Guid(Guid guid) => Store(Heap.Guid, guid.ToByteArray());

    internal int Data(ReadOnlySpan<byte> bytes) => Store(Heap.Data, bytes);

    private int Store(Heap heap, ReadOnlySpan<byte> bytes)
    {
        fixed (byte* first = bytes)
        {
            return AddEntry(tables, heap, first, bytes.Length);
        }
    }

    /// <summary>Clears the bits of <paramref name="mask"/> in a row's flags, and then sets <paramref name="bits"/>.</summary>
    internal static void ChangeFlags(QCallModule module, int token, int bits, int mask = 0) =>
        Of(module).Set(token, "flags"u8, Tables.Number(module._module, token, "flags"u8) & ~mask | bits);

    [RuntimeImport("kiln_vm_new_tables", Leaf = true)]
    internal static extern nint New();

    [RuntimeImport("kiln_vm_tables_of", Leaf = true)]
    private static extern nint TablesOf(nint assembly);

    [RuntimeImport("kiln_vm_add_row", Leaf = true)]
    private static extern int AddRow(nint tables, byte table, int owner, int* cells, nint count);

    [RuntimeImport("kiln_vm_set_cell", Leaf = true)]
    private static extern bool SetCell(nint tables, int token, byte* column, nint length, int cell);

    [RuntimeImport("kiln_vm_add_entry", Leaf = true)]
    private static extern int AddEntry(nint tables, Heap heap, byte* bytes, nint length);
}
