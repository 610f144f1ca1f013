using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static System.Reflection.CorElementType;

namespace Kiln;

/// <summary>Finds the type of an array from its element type, for code that learns that only at run time.</summary>
internal static unsafe class ArrayTypes
{
    private const int MaximumRank = 32;
    private const uint ReferenceFlags = TypeFlags.ContainsReferences | TypeFlags.WideReferences;

    /// <summary>Every array type asked for so far, by element and rank; a vector's is 0. Identity is by address.</summary>
    private static readonly Dictionary<(nint Element, int Rank), nint> known = [];

    /// <summary>A vector has code for its element type's generic interfaces, so it cannot be made at run time.</summary>
    internal static Descriptor* Vector(Descriptor* element) => Find(element, 0);

    internal static Descriptor* WithBounds(Descriptor* element, int rank)
    {
        if (rank > MaximumRank)
        {
            throw new TypeLoadException("'" + TypeNames.Display(element) + TypeNames.Dimensions(rank) + "' from assembly '"
                + TypeNames.Assembly(element) + "' has too many dimensions.");
        }
        return Find(element, rank);
    }

    private static Descriptor* Find(Descriptor* element, int rank)
    {
        if (Intrinsics.IsOpen)
        {
            RejectElement(element, rank);
            return Vm.ArrayOf(element, rank);
        }
        lock (known)
        {
            if (!known.TryGetValue(((nint)element, rank), out nint array))
            {
                Descriptor* compiled = Compiled(element, rank);
                array = (nint)(compiled != null ? compiled : rank != 0 ? Make(element, rank) : Missing(element));
                known.Add(((nint)element, rank), array);
            }
            return (Descriptor*)array;
        }
    }

    private static Descriptor* Compiled(Descriptor* element, int rank)
    {
        Table* table = Intrinsics.ArrayDescriptors();
        for (nuint i = 0; i < table->Count; i++)
        {
            Descriptor* array = ((Descriptor**)table->Items)[i];
            if (array->Element == element && (array->IsVector ? 0 : array->Rank) == rank)
            {
                return array;
            }
        }
        return null;
    }

    /// <summary>Arrays with bounds all have the same methods and supertypes, so one serves as the template for the rest.</summary>
    private static Descriptor* Make(Descriptor* element, int rank)
    {
        Descriptor* template = Intrinsics.Constructed<object[,]>();
        Descriptor* layout = element->IsReference ? template : Vector(element);
        nuint size = (nuint)(sizeof(Descriptor) + template->SlotCount * sizeof(void*));
        var array = (Descriptor*)NativeMemory.Alloc(size);
        NativeMemory.Copy(template, array, size);
        array->BaseSize = ObjectLayout.ArrayDataOffset + (uint)rank * 2 * sizeof(int);
        array->Rank = (byte)rank;
        array->Element = element;
        array->ComponentSize = layout->ComponentSize;
        array->References = layout->References;
        array->Flags = template->Flags & ~ReferenceFlags | layout->Flags & ReferenceFlags | element->Flags & TypeFlags.Open;
        return array;
    }

    private static Descriptor* Missing(Descriptor* element)
    {
        RejectElement(element, 0);
        Helpers.Refuse("reflection: the array type " + TypeNames.Display(element) + "[], which no code in the program names");
        return null;
    }

    private static void RejectElement(Descriptor* element, int rank)
    {
        string? forbidden = element->Kind == ELEMENT_TYPE_VOID ? "System.Void"
            : element->Kind == ELEMENT_TYPE_BYREF ? "ByRef"
            : element->Has(TypeFlags.ByrefLike) ? "ByRef-like"
            : null;
        if (forbidden is not null)
        {
            string brackets = element->Kind == ELEMENT_TYPE_BYREF ? "" : rank == 0 ? "[]" : TypeNames.Dimensions(rank);
            throw new TypeLoadException("Could not create array type '" + TypeNames.Display(element) + brackets
                + "' from assembly '" + TypeNames.Assembly(element) + "' because the element type is " + forbidden + ".");
        }
    }
}
