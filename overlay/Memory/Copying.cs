using System;

namespace Kiln;

[Replaces(typeof(Buffer))]
public static class ReferenceCopying
{
    [RuntimeImport("kiln_move_references", Leaf = true)]
    public static extern void BulkMoveWithWriteBarrier(ref byte destination, ref byte source, nuint bytes);
}

/// <summary>The C library's routines are as fast as the class library's at every size, and take no room.</summary>
[Replaces(typeof(SpanHelpers))]
public static unsafe class ByteCopying
{
    public static void Memmove(ref byte destination, ref byte source, nuint bytes) => Move(ref destination, ref source, bytes);

    public static void ClearWithoutReferences(ref byte start, nuint bytes) => Fill(ref start, 0, bytes);

    [RuntimeImport("memmove", Leaf = true)]
    private static extern void* Move(ref byte destination, ref byte source, nuint bytes);

    [RuntimeImport("memset", Leaf = true)]
    private static extern void* Fill(ref byte start, int value, nuint bytes);
}
