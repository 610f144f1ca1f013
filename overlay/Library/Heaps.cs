extern alias System_Collections;

using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Collections = System_Collections::System.Collections.Generic;

namespace Kiln;

/// <summary>The library's comparisons in the library's order, but no branch guesses which child is the least.</summary>
[Replaces("System.Collections.Generic.PriorityQueue`2", "System.Collections")]
public static class Heaps<TElement, TPriority>
{
    private const int Children = 4;

    public static void MoveDownDefaultComparer(Collections.PriorityQueue<TElement, TPriority> self, (TElement, TPriority Priority) node, int nodeIndex)
    {
        (TElement, TPriority Priority)[] nodes = self._nodes;
        for (int size = self._size, first; (first = nodeIndex * Children + 1) < size;)
        {
            int least = first;
            if (size - first >= Children)
                least = Lesser(nodes, Lesser(nodes, Lesser(nodes, first, first + 1), first + 2), first + 3);
            else
                for (int next = first + 1; next < size; next++) least = Lesser(nodes, least, next);

            if (Comparer<TPriority>.Default.Compare(node.Priority, nodes[least].Priority) <= 0)
                break;
            nodes[nodeIndex] = nodes[least];
            nodeIndex = least;
        }
        nodes[nodeIndex] = node;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int Lesser((TElement, TPriority Priority)[] nodes, int held, int next) =>
        held + ((next - held) & -Unsafe.BitCast<bool, byte>(Precedes(nodes[next].Priority, nodes[held].Priority)));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static bool Precedes(TPriority x, TPriority y)
    {
        // For `CompareTo`, NaN is the least.
        if (typeof(TPriority) == typeof(double))
            return !((double)(object)x! >= (double)(object)y!) & !double.IsNaN((double)(object)y!);
        if (typeof(TPriority) == typeof(float))
            return !((float)(object)x! >= (float)(object)y!) & !float.IsNaN((float)(object)y!);
        return Comparer<TPriority>.Default.Compare(x, y) < 0;
    }
}

/// <summary>Compares both items of a pair of integers, which is quicker than guessing whether the first decides.</summary>
[Replaces(typeof(ValueTuple<,>))]
public static class IntegerPairs<T1, T2>
{
    [ShortCut, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool CompareTo(ref ValueTuple<T1, T2> self, ValueTuple<T1, T2> other, out int order)
    {
        order = 0;
        if (typeof(T1) != typeof(int) || typeof(T2) != typeof(int))
            return false;
        order = Joined(self).CompareTo(Joined(other));
        return true;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static long Joined((T1, T2) pair) => (long)(int)(object)pair.Item1! << 32 | (uint)((int)(object)pair.Item2! ^ int.MinValue);
}
