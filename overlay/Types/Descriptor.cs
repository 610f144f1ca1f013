using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.Reflection.CorElementType;

namespace Kiln;

public unsafe partial struct Descriptor
{
    internal readonly CorElementType Kind => (CorElementType)ElementKind;

    /// <summary>The kind of an enum's underlying type, else <see cref="Kind"/>.</summary>
    internal readonly CorElementType UnderlyingKind => Has(TypeFlags.Enum) ? Element->Kind : Kind;

    internal readonly bool IsArray => Rank != 0;

    /// <summary>An array with one dimension and no lower bound.</summary>
    internal readonly bool IsVector => Kind == ELEMENT_TYPE_SZARRAY;

    internal readonly bool IsGenericParameter => Kind is ELEMENT_TYPE_VAR or ELEMENT_TYPE_MVAR;

    internal readonly bool HasElementType => IsArray || Kind is ELEMENT_TYPE_PTR or ELEMENT_TYPE_BYREF;

    internal readonly bool IsPrimitive => RuntimeHelpers.IsPrimitiveType(Kind);

    internal readonly bool IsPrimitiveOrEnum => RuntimeHelpers.IsPrimitiveType(UnderlyingKind);

    internal readonly bool IsReference => IsArray || Kind == ELEMENT_TYPE_CLASS;

    /// <summary>The bytes of lengths and lower bounds between an array's header and its elements.</summary>
    internal readonly nuint BoundsSize => BaseSize - ObjectLayout.ArrayDataOffset;

    internal readonly bool Has(uint flag) => (Flags & flag) != 0;

    internal static Descriptor* Of(RuntimeType type) => (Descriptor*)Intrinsics.AsPointer(type);

    /// <summary>The same address as a type object; null stays null.</summary>
    internal static RuntimeType AsType(Descriptor* type) => Unsafe.As<RuntimeType>(Intrinsics.AsObject(type));

    internal static bool IsGenericDefinition(Descriptor* type) => GenericArguments(type) != null && type->Definition->Descriptor == type;

    internal static Descriptor** GenericArguments(Descriptor* type) => type->Definition == null ? null : type->Arguments;

    /// <summary>The length of a list that is null or ends with null.</summary>
    internal static int Count(Descriptor** list)
    {
        int count = 0;
        while (list != null && list[count] != null)
        {
            count++;
        }
        return count;
    }

    /// <summary>What is left of a type without its array, pointer and reference suffixes.</summary>
    internal static Descriptor* Root(Descriptor* type)
    {
        while (type->HasElementType)
        {
            type = type->Element;
        }
        return type;
    }

    /// <summary>Only a constructed type has its slots filled, so no other may be allocated.</summary>
    internal static Descriptor* RequireConstructed(Descriptor* type)
    {
        if (!Intrinsics.IsOpen && !type->Has(TypeFlags.Constructed))
        {
            Helpers.Refuse("reflection: creating a " + TypeNames.Display(type) + ", which no code in the program does");
        }
        return type;
    }
}
