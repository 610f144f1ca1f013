using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>Lends handles to dynamic methods, and takes back those of the collected ones, with their code and stubs.</summary>
internal static unsafe class MethodPool
{
    private const int LeastBetweenSweeps = 256;

    /// <summary>Methods that die old are found only by a full collection, which this many new ones are worth.</summary>
    private const int BetweenCollections = 8192;

    private static readonly Dictionary<nint, Entry> Lent = [];

    /// <summary>The handles of methods that have callers but no body yet.</summary>
    private static readonly ConditionalWeakTable<DynamicMethod, Entry> Promised = [];
    private static int s_sweepAt = LeastBetweenSweeps, s_collectAt = BetweenCollections;

    /// <summary>Held around <see cref="Take"/> and <see cref="Promise"/>.</summary>
    internal static object Gate => Lent;

    internal static Entry Take(DynamicMethod method) => Promised.Remove(method, out Entry? promised) ? promised : Lend(method);

    internal static nint Promise(DynamicMethod method) => Promised.GetValue(method, Lend).Handle;

    internal static DynamicMethod? MethodOf(nint handle)
    {
        lock (Gate)
        {
            return Lent.GetValueOrDefault(handle)?.Method;
        }
    }

    private static Entry Lend(DynamicMethod method)
    {
        if (Lent.Count >= s_sweepAt)
        {
            Sweep();
            if (Lent.Count >= s_collectAt)
            {
                GC.Collect();
                Sweep();
                s_collectAt = Lent.Count + BetweenCollections;
            }
            s_sweepAt = Lent.Count + Math.Max(LeastBetweenSweeps, Lent.Count / 8);
        }
        nint[] types = new nint[1 + method._parameterTypes.Length];
        for (int i = 0; i < types.Length; i++)
        {
            types[i] = (nint)Descriptor.Of(i == 0 ? method._returnType : method._parameterTypes[i - 1]);
        }
        fixed (nint* first = types)
        {
            nint handle = Reserve(((RuntimeModule)method._module).m_pData, first, types.Length);
            return Lent[handle] = new(handle, GCHandle.InternalAlloc(method, GCHandleType.WeakTrackResurrection));
        }
    }

    private static void Sweep()
    {
        foreach (Entry entry in Lent.Values)
        {
            if (entry.Method is null)
            {
                Lent.Remove(entry.Handle);
                Release(entry.Handle);
                entry.FreeHandles();
            }
        }
    }

    /// <summary>The types are the result's and then the parameters'.</summary>
    [RuntimeImport("kiln_vm_reserve_method", Leaf = true)]
    private static extern nint Reserve(nint assembly, nint* types, nint count);

    [RuntimeImport("kiln_vm_release_method", Leaf = true)]
    private static extern void Release(nint method);

    /// <param name="keeper">A weak handle of the method.</param>
    internal sealed class Entry(nint handle, nint keeper)
    {
        private readonly List<nint> _handles = [keeper];

        internal nint Handle => handle;

        internal nint Keeper => keeper;

        internal DynamicMethod? Method => Unsafe.As<DynamicMethod>(GCHandle.InternalGet(keeper));

        /// <summary>The address of a reference that lasts as long as the method.</summary>
        internal nint Hold(string text)
        {
            _handles.Add(GCHandle.InternalAlloc(text, GCHandleType.Normal));
            return _handles[^1];
        }

        internal void FreeHandles() => _handles.ForEach(GCHandle.InternalFree);
    }
}
