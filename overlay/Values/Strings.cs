using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;

namespace Kiln;

[Replaces(typeof(string))]
public static unsafe class StringOverlay
{
    private const nuint MaximumLength = 0x3FFFFFDF;

    public static string FastAllocateString(nint length)
    {
        object? text = (nuint)length <= MaximumLength ? Intrinsics.AllocateArray(Intrinsics.Constructed<string>(), (nuint)length) : null;
        if (text is null)
        {
            ThrowNotAllocated(length);
        }
        return Unsafe.As<string>(text);
    }

    /// <summary>CoreCLR words a string that is too long differently from a full heap.</summary>
    [DoesNotReturn, MethodImpl(MethodImplOptions.NoInlining)]
    private static void ThrowNotAllocated(nint length)
    {
        if ((nuint)length <= MaximumLength)
        {
            Helpers.ThrowOutOfMemory();
        }
        throw new OutOfMemoryException();
    }

    public static string Intern(string str)
    {
        ArgumentNullException.ThrowIfNull(str);
        if (Intrinsics.IsOpen)
        {
            return Vm.Intern(str);
        }
        lock (Pool.Strings)
        {
            return Pool.Strings.TryAdd(str, str) ? str : Pool.Strings[str];
        }
    }

    public static string? IsInterned(string str)
    {
        ArgumentNullException.ThrowIfNull(str);
        if (Intrinsics.IsOpen)
        {
            return Vm.FindInterned(str);
        }
        lock (Pool.Strings)
        {
            return Pool.Strings.TryGetValue(str, out string? interned) ? interned : null;
        }
    }

    private static class Pool
    {
        internal static readonly Dictionary<string, string> Strings = Literals();

        private static Dictionary<string, string> Literals()
        {
            Table* table = Intrinsics.Literals();
            var strings = new Dictionary<string, string>((int)table->Count) { [string.Empty] = string.Empty };
            for (nuint i = 0; i < table->Count; i++)
            {
                var literal = Unsafe.As<string>(Intrinsics.AsObject(((void**)table->Items)[i]));
                strings.TryAdd(literal, literal);
            }
            return strings;
        }
    }
}
