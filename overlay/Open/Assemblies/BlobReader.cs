using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;

namespace Kiln;

/// <summary>Reads what an attribute left in metadata. Reading past the end is a <see cref="CustomAttributeFormatException"/>.</summary>
internal unsafe struct BlobReader(byte* start, byte* end)
{
    private const byte NullText = 0xFF;

    internal byte* Next = start;

    internal readonly long Remaining => end - Next;

    internal byte* Take(int size)
    {
        if (size > Remaining)
        {
            throw new CustomAttributeFormatException();
        }
        Next += size;
        return Next - size;
    }

    internal T Read<T>() where T : unmanaged => Unsafe.ReadUnaligned<T>(Take(sizeof(T)));

    /// <summary>ECMA-335 II.23.2.</summary>
    internal int Compressed() => Read<byte>() switch
    {
        < 0x80 and var first => first,
        < 0xC0 and var first => (first & 0x3F) << 8 | Read<byte>(),
        var first => (first & 0x1F) << 24 | Read<byte>() << 16 | Read<byte>() << 8 | Read<byte>(),
    };

    internal int OptionalCompressed() => Remaining == 0 ? 0 : Compressed();

    internal string? Text()
    {
        if (Remaining > 0 && *Next == NullText)
        {
            Next++;
            return null;
        }
        int length = Compressed();
        return Encoding.UTF8.GetString(Take(length), length);
    }
}
