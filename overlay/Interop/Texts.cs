using System;
using System.Runtime.InteropServices;
using System.StubHelpers;
using System.Text;

namespace Kiln;

internal readonly unsafe struct Utf8String : IConverter<string?>
{
    public static void ToNative(ref string? value, byte* native, int count, ref Held held) => NativePointer.Write(native, Marshal.StringToCoTaskMemUTF8(value));

    public static void ToManaged(ref string? value, byte* native, int count) => value = Marshal.PtrToStringUTF8((nint)NativePointer.Read(native));

    public static void Free(byte* native, int count) => NativePointer.Free(native);
}

/// <summary>For one call. The pointer is followed by <c>count</c> bytes of the stub's frame, where short text goes.</summary>
internal readonly unsafe struct BriefUtf8String : IConverter<string?>
{
    public static void ToNative(ref string? value, byte* native, int count, ref Held held)
    {
        byte* room = native + sizeof(nint);
        if (value is null || value.Length >= count || !Encoding.UTF8.TryGetBytes(value, new Span<byte>(room, count - 1), out int length))
        {
            Utf8String.ToNative(ref value, native, count, ref held);
            return;
        }
        room[length] = 0;
        NativePointer.Write(native, (nint)room);
    }

    public static void ToManaged(ref string? value, byte* native, int count) => Utf8String.ToManaged(ref value, native, count);

    public static void Free(byte* native, int count)
    {
        if (NativePointer.Read(native) != native + sizeof(nint))
            NativePointer.Free(native);
    }
}

internal readonly unsafe struct Utf16String : IConverter<string?>
{
    public static void ToNative(ref string? value, byte* native, int count, ref Held held) => NativePointer.Write(native, Marshal.StringToCoTaskMemUni(value));

    public static void ToManaged(ref string? value, byte* native, int count) => value = Marshal.PtrToStringUni((nint)NativePointer.Read(native));

    public static void Free(byte* native, int count) => NativePointer.Free(native);
}

internal readonly unsafe struct BasicString : IConverter<string?>
{
    public static void ToNative(ref string? value, byte* native, int count, ref Held held) => NativePointer.Write(native, Marshal.StringToBSTR(value));

    public static void ToManaged(ref string? value, byte* native, int count) =>
        value = NativePointer.Read(native) == null ? null : Marshal.PtrToStringBSTR((nint)NativePointer.Read(native));

    public static void Free(byte* native, int count) => Marshal.FreeBSTR((nint)NativePointer.Read(native));
}

internal readonly unsafe struct NarrowBasicString : IConverter<string?>
{
    public static void ToNative(ref string? value, byte* native, int count, ref Held held) =>
        NativePointer.Write(native, AnsiBSTRMarshaler.ConvertToNative(0, value!));

    public static void ToManaged(ref string? value, byte* native, int count) => Utf8String.ToManaged(ref value, native, count);

    public static void Free(byte* native, int count) => BasicString.Free(native, count);
}

internal readonly unsafe struct InlineUtf8String : IConverter<string?>
{
    public static void ToNative(ref string? value, byte* native, int count, ref Held held) =>
        CSTRMarshaler.ConvertFixedToNative(0, value!, (nint)native, count);

    public static void ToManaged(ref string? value, byte* native, int count) => value = CSTRMarshaler.ConvertFixedToManaged((nint)native, count);
}

internal readonly unsafe struct InlineUtf16String : IConverter<string?>
{
    public static void ToNative(ref string? value, byte* native, int count, ref Held held) =>
        FixedWSTRMarshaler.ConvertToNative(value!, (nint)native, count);

    public static void ToManaged(ref string? value, byte* native, int count) => value = FixedWSTRMarshaler.ConvertToManaged((nint)native, count);
}

// A builder's buffer has room for its capacity and a terminator. One more zero follows, in case native code writes none.

internal readonly unsafe struct Utf8Builder : IConverter<StringBuilder?>
{
    private const int MostBytesPerCharacter = 3;

    public static void ToNative(ref StringBuilder? value, byte* native, int count, ref Held held)
    {
        if (value is null)
            return;
        int room = checked((value.Capacity + 1) * MostBytesPerCharacter);
        byte* buffer = NativePointer.Buffer(native, (nuint)room + 1, sizeof(byte));
        buffer[Encoding.UTF8.GetBytes(value.ToString(), new Span<byte>(buffer, room))] = 0;
    }

    public static void ToManaged(ref StringBuilder? value, byte* native, int count)
    {
        if (NativePointer.Read(native) == null)
            return;
        ReadOnlySpan<byte> text = MemoryMarshal.CreateReadOnlySpanFromNullTerminated(NativePointer.Read(native));
        (value ??= new StringBuilder(text.Length)).ReplaceBufferUtf8Internal(text);
    }

    public static void Free(byte* native, int count) => NativePointer.Free(native);
}

internal readonly unsafe struct Utf16Builder : IConverter<StringBuilder?>
{
    public static void ToNative(ref StringBuilder? value, byte* native, int count, ref Held held)
    {
        if (value is null)
            return;
        char* buffer = (char*)NativePointer.Buffer(native, (nuint)value.Capacity + 2, sizeof(char));
        value.CopyTo(0, new Span<char>(buffer, value.Length), value.Length);
        buffer[value.Length] = '\0';
    }

    public static void ToManaged(ref StringBuilder? value, byte* native, int count)
    {
        char* buffer = (char*)NativePointer.Read(native);
        if (buffer == null)
            return;
        int length = string.wcslen(buffer);
        (value ??= new StringBuilder(length)).ReplaceBufferInternal(buffer, length);
    }

    public static void Free(byte* native, int count) => NativePointer.Free(native);
}
