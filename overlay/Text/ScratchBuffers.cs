using System;
using System.Numerics;
using System.Runtime.CompilerServices;

namespace Kiln.Text;

/// <summary>
/// The buffers in which strings are put together. Each thread keeps a stack of them, since formatting nests. One that
/// an exception leaves behind is simply collected.
/// </summary>
internal static class ScratchBuffers
{
    private const int Smallest = 256;
    private const int LargestKept = 64 << 10;
    private const int Depth = 8;

    [ThreadStatic]
    private static InlineArray8<char[]> idle;

    [ThreadStatic]
    private static int idleCount;

    /// <summary>The length that the shared array pool gives. Formatting code sees it, as the room that is left.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static int Capacity(int wanted) =>
        wanted <= Smallest ? Smallest : wanted > 1 << 30 ? wanted : (int)BitOperations.RoundUpToPowerOf2((uint)wanted);

    internal static char[] Take(int capacity)
    {
        if (idleCount > 0 && Idle(--idleCount) is var buffer && buffer.Length >= capacity)
        {
            return buffer;
        }
        return Allocate(capacity);
    }

    internal static void Give(char[]? buffer)
    {
        if (buffer is { Length: <= LargestKept } && idleCount < Depth)
        {
            Idle(idleCount++) = buffer;
        }
    }

    private static ref char[] Idle(int index) => ref Unsafe.Add(ref idle[0], index);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static char[] Allocate(int capacity) => new char[capacity];
}
