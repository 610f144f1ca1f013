using System;
using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>Boxes values whose type is known only at run time.</summary>
internal static unsafe class Boxes
{
    internal static object? Box(Descriptor* type, ref byte value)
    {
        if (type->Has(TypeFlags.Nullable))
        {
            return value == 0 ? null : Box(type->Element, ref Unsafe.Add(ref value, type->NullableValueOffset));
        }
        object box = Intrinsics.Allocate(Descriptor.RequireConstructed(type));
        Copy(type, ref box.GetRawData(), ref value);
        return box;
    }

    internal static void UnboxNullable(ref byte destination, Descriptor* nullable, object? box)
    {
        if (box is null)
        {
            Clear(nullable, ref destination);
            return;
        }
        if (Intrinsics.DescriptorOf(box) != nullable->Element)
        {
            Helpers.ThrowInvalidCast(box, nullable);
        }
        destination = 1;
        Copy(nullable->Element, ref Unsafe.Add(ref destination, nullable->NullableValueOffset), ref box.GetRawData());
    }

    internal static void Clear(Descriptor* type, ref byte variable)
    {
        if (type->Has(TypeFlags.ContainsReferences))
        {
            SpanHelpers.ClearWithReferences(ref Unsafe.As<byte, nint>(ref variable), type->ValueSize / (uint)sizeof(nint));
        }
        else
        {
            SpanHelpers.ClearWithoutReferences(ref variable, type->ValueSize);
        }
    }

    internal static void Copy(Descriptor* type, ref byte destination, ref byte source)
    {
        if (type->Has(TypeFlags.ContainsReferences))
        {
            Buffer.BulkMoveWithWriteBarrier(ref destination, ref source, type->ValueSize);
        }
        else
        {
            SpanHelpers.Memmove(ref destination, ref source, type->ValueSize);
        }
    }
}

[Replaces(typeof(RuntimeHelpers))]
public static unsafe class BoxOverlay
{
    /// <summary>Only arrays call this, for their elements; <see cref="ArrayElements"/> sees that those can be boxed.</summary>
    public static object? Box(MethodTable* type, ref byte value) => Boxes.Box((Descriptor*)type, ref value);

    public static object? Box(ref byte target, RuntimeTypeHandle type)
    {
        ArgumentNullException.ThrowIfNull(type.m_type, nameof(type));
        Descriptor* named = Descriptor.Of(type.m_type);
        if (named->Has(TypeFlags.Open) || !(named->IsReference || named->Has(TypeFlags.ValueType)))
        {
            throw new ArgumentException(SR.Arg_TypeNotSupported);
        }
        if (named->Has(TypeFlags.ByrefLike) || type.m_type == typeof(void))
        {
            throw named->Has(TypeFlags.ByrefLike) ? new NotSupportedException(SR.NotSupported_ByRefLike) : new ArgumentException(SR.NotSupported_Type);
        }
        return named->IsReference ? Unsafe.As<byte, object?>(ref target) : Boxes.Box(named, ref target);
    }

    public static bool ContentEquals(object first, object second) =>
        SpanHelpers.SequenceEqual(ref first.GetRawData(), ref second.GetRawData(), (nuint)Intrinsics.DescriptorOf(first)->ValueSize);

    /// <summary>Types are never unloaded, so it is never freed.</summary>
    public static nint AllocateTypeAssociatedMemory(QCallTypeHandle type, uint size) => (nint)System.Runtime.InteropServices.NativeMemory.AllocZeroed(size);

    public static int SizeOf(QCallTypeHandle handle)
    {
        var type = (Descriptor*)handle._handle;
        return type->Has(TypeFlags.Open) || type->Kind == System.Reflection.CorElementType.ELEMENT_TYPE_VOID ? 0 : (int)type->ValueSize;
    }
}
