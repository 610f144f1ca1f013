using System.Reflection;
using System.Runtime.CompilerServices;

namespace Kiln;

public static unsafe partial class Helpers
{
    public static bool IsInstance(object value, Descriptor* target) => Casts.BoxedCanCast(Intrinsics.DescriptorOf(value), target);

    public static void CheckArrayStore(object array, object value)
    {
        Descriptor* element = Intrinsics.DescriptorOf(array)->Element;
        if (element != Intrinsics.DescriptorOf<object>() && !IsInstance(value, element))
        {
            ThrowArrayTypeMismatch();
        }
    }

    /// <summary>An enum unboxes as its underlying type, and as any other enum that shares it.</summary>
    public static void CheckUnbox(object value, Descriptor* target)
    {
        Descriptor* source = Intrinsics.DescriptorOf(value);
        if (source != target && !(source->IsPrimitiveOrEnum && source->UnderlyingKind == target->UnderlyingKind))
        {
            ThrowInvalidCast(value, target);
        }
    }
}

internal static unsafe class Casts
{
    /// <summary>As <see cref="CanCast"/>, and a boxed <c>T</c> is also a <c>T?</c>.</summary>
    internal static bool BoxedCanCast(Descriptor* source, Descriptor* target) =>
        CanCast(source, target) || (target->Has(TypeFlags.Nullable) && target->Element == source);

    internal static bool CanCast(Descriptor* source, Descriptor* target)
    {
        if (source == target)
        {
            return true;
        }
        if (Intrinsics.IsOpen && (source->Id == 0 || target->Id == 0))
        {
            return Vm.CanCast(source, target);
        }
        for (Descriptor** supertype = source->Supertypes; *supertype != null; supertype++)
        {
            if (*supertype == target)
            {
                return true;
            }
        }

        // The compiler's lists cannot know the array types that are made at run time.
        return target->Kind == CorElementType.ELEMENT_TYPE_ARRAY && source->Rank == target->Rank
            && ElementsCanCast(source->Element, target->Element);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool ElementsCanCast(Descriptor* source, Descriptor* target)
    {
        if (source->IsReference || source == target)
        {
            return CanCast(source, target);
        }
        return source->IsPrimitiveOrEnum && System.Array.GetNormalizedIntegralArrayElementType(source->UnderlyingKind)
            == System.Array.GetNormalizedIntegralArrayElementType(target->UnderlyingKind);
    }
}

[Replaces(typeof(CastHelpers), Whole = true)]
public static unsafe class CastHelpersOverlay
{
    public static object? IsInstanceOfAny(void* target, object? value) =>
        value is not null && Helpers.IsInstance(value, (Descriptor*)target) ? value : null;

    public static object? ChkCastAny(void* target, object? value)
    {
        if (value is not null && !Helpers.IsInstance(value, (Descriptor*)target))
        {
            Helpers.ThrowInvalidCast(value, (Descriptor*)target);
        }
        return value;
    }

    public static void Unbox_Nullable(ref byte destination, MethodTable* nullable, object? value) =>
        Boxes.UnboxNullable(ref destination, (Descriptor*)nullable, value);
}
