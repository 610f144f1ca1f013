using System;
using System.Runtime.CompilerServices;

namespace Kiln;

[Replaces(typeof(ValueType))]
public static unsafe class ValueTypeOverlay
{
    public static bool Equals(ValueType self, object? other) =>
        other is not null && Intrinsics.DescriptorOf(self) == Intrinsics.DescriptorOf(other) && Intrinsics.FieldsEqual(self, other);

    public static int GetHashCode(ValueType self) => TypeCache.Hash(Intrinsics.DescriptorOf(self)) ^ Intrinsics.FieldsHash(self);
}

// The parts of the equality and hash code that the compiler writes for each boxed struct.
public static partial class Helpers
{
    /// <summary>CoreCLR calls <see cref="object.Equals(object)"/>, even on a field that is <see cref="IEquatable{T}"/>.</summary>
    public static bool FieldEquals<TField>(ref TField first, ref TField second)
    {
        TField copy = first;
        return copy is null ? second is null : copy.Equals(second);
    }

    public static int FieldHash<TField>(ref TField field) => field?.GetHashCode() ?? 0;

    public static int HashBytes(ref byte start, int length)
    {
        const ulong GoldenRatio = 0x9E3779B97F4A7C15;
        ulong hash = 0;
        for (int offset = 0; offset < length;)
        {
            ref byte next = ref Unsafe.Add(ref start, offset);
            bool whole = length - offset >= sizeof(uint);
            hash = (hash ^ (whole ? Unsafe.ReadUnaligned<uint>(ref next) : next)) * GoldenRatio;
            hash ^= hash >> 32;
            offset += whole ? sizeof(uint) : 1;
        }
        return (int)hash;
    }
}
