using System.Threading;

namespace Kiln;

/// <summary>What has been worked out about a type. Descriptors are read-only, so it lives in a table beside them.</summary>
internal sealed unsafe class TypeCache
{
    private const int BucketCount = 256;

    private static TypeCache?[]? buckets;

    private Descriptor* type;
    private TypeCache? next;

    internal string? Name;
    internal string? FullName;
    internal string? Display;

    /// <summary>An enum's members, with values of its own size and widened to 64 bits.</summary>
    internal object? EnumInfo, WideEnumInfo;

    internal static int Hash(Descriptor* type) => (int)(((uint)(nuint)type * 0x9E3779B1) >> 8);

    /// <summary>Takes no lock. Threads that race may each get an entry, which only costs them the work twice.</summary>
    internal static TypeCache Of(Descriptor* type)
    {
        TypeCache?[] table = buckets ??= new TypeCache[BucketCount];
        int index = Hash(type) >> 16 & (BucketCount - 1);
        TypeCache? first = table[index];
        for (TypeCache? entry = first; entry is not null; entry = entry.next)
        {
            if (entry.type == type)
            {
                return entry;
            }
        }
        var added = new TypeCache { type = type, next = first };
        Volatile.Write(ref table[index], added);
        return added;
    }
}
