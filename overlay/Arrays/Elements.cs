using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>Copying, clearing, <c>GetValue</c> and <c>SetValue</c> keep their IL, which needs only this and <see cref="MethodTableOverlay"/>.</summary>
[Replaces(typeof(Array))]
public static unsafe class ArrayElements
{
    public static CorElementType GetCorElementTypeOfElementType(Array self) => Intrinsics.DescriptorOf(self)->Element->UnderlyingKind;

    public static void Initialize(Array self)
    {
        Descriptor* element = Intrinsics.DescriptorOf(self)->Element;
        if (element->Has(TypeFlags.ValueType) && !element->IsPrimitiveOrEnum)
        {
            Helpers.Refuse("System.Array.Initialize on an array of structs is not supported (reflection)");
        }
    }
}

[Replaces(typeof(MemoryMarshal))]
public static unsafe class ArrayDataOverlay
{
    public static ref byte GetArrayDataReference(Array array) =>
        ref Unsafe.Add(ref Unsafe.As<RawArrayData>(array).Data, Intrinsics.DescriptorOf(array)->BoundsSize);
}
