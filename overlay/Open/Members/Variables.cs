using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.Reflection.CorElementType;

namespace Kiln;

/// <summary>Moves values between variables of any type and the objects that stand for them in reflection.</summary>
internal static unsafe class Variables
{
    internal static object? Read(Descriptor* type, ref byte variable) => type->Kind switch
    {
        _ when type->IsReference => Unsafe.As<byte, object?>(ref variable),
        ELEMENT_TYPE_PTR => Pointer.Box((void*)Unsafe.As<byte, nint>(ref variable), Descriptor.AsType(type)),
        ELEMENT_TYPE_FNPTR => Unsafe.As<byte, nint>(ref variable),
        _ => Boxes.Box(type, ref variable),
    };

    /// <summary>The value must fit the type. Null stands for the default value.</summary>
    internal static void Write(Descriptor* type, ref byte variable, object? value)
    {
        if (type->IsReference)
        {
            Unsafe.As<byte, object?>(ref variable) = value;
        }
        else if (value is null)
        {
            Boxes.Clear(type, ref variable);
        }
        else if (type->Has(TypeFlags.Nullable) && Intrinsics.DescriptorOf(value) != type)
        {
            Boxes.UnboxNullable(ref variable, type, value);
        }
        else
        {
            Boxes.Copy(type, ref variable, ref value.GetRawData());
        }
    }
}
