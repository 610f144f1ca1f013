using System;
using System.Runtime.CompilerServices;
using static System.Reflection.CorElementType;

namespace Kiln;

/// <summary>
/// Formats a boxed enum as 64 bits. The library has a copy of its formatting for each of thirteen underlying types,
/// and one boxed enum would bring them all into a program.
/// </summary>
[Replaces(typeof(Enum))]
public static unsafe class EnumFormatting
{
    public static string ToString(Enum self) => Format(self, 'G');

    public static string ToString(Enum self, string? format) => Format(self, Specifier(format));

    [Named("System.ISpanFormattable.TryFormat")]
    public static bool TryFormat(Enum self, Span<char> destination, out int written, ReadOnlySpan<char> format, IFormatProvider? provider)
    {
        string text = Format(self, Specifier(format));
        bool fits = text.TryCopyTo(destination);
        written = fits ? text.Length : 0;
        return fits;
    }

    private static char Specifier(ReadOnlySpan<char> format) =>
        format.Length switch { 0 => 'G', 1 => format[0], _ => throw Enum.CreateInvalidFormatSpecifierException() };

    private static string Format(Enum value, char specifier)
    {
        Descriptor* type = Intrinsics.DescriptorOf(value);
        ulong bits = EnumOverlay.ReadBits(type, ref value.GetRawData());
        return (specifier | ' ') switch
        {
            'g' => Name(type, bits, type->Has(TypeFlags.FlagsEnum)) ?? Number(type, bits),
            'f' => Name(type, bits, asFlags: true) ?? Number(type, bits),
            'd' => Number(type, bits),
            'x' => Hexadecimal(bits, (int)type->ValueSize * 2),
            _ => throw Enum.CreateInvalidFormatSpecifierException(),
        };
    }

    private static string? Name(Descriptor* type, ulong bits, bool asFlags)
    {
        Enum.EnumInfo<ulong> info = EnumOverlay.GetEnumInfo<ulong>(Descriptor.AsType(type), true);
        return asFlags ? Enum.FormatFlagNames(info, bits) : Enum.GetNameInlined(info, bits);
    }

    private static string Number(Descriptor* type, ulong bits)
    {
        int unusedBits = 64 - 8 * (int)type->ValueSize;
        switch (type->UnderlyingKind)
        {
            case ELEMENT_TYPE_I1 or ELEMENT_TYPE_I2 or ELEMENT_TYPE_I4 or ELEMENT_TYPE_I8 or ELEMENT_TYPE_I:
                return ((long)bits << unusedBits >> unusedBits).ToString();
            case ELEMENT_TYPE_CHAR:
                return ((char)bits).ToString();
            case ELEMENT_TYPE_R4 or ELEMENT_TYPE_R8:
                Helpers.Refuse("formatting the floating-point enum " + TypeNames.Display(type) + " as a number");
                break;
        }
        return bits.ToString();
    }

    private static string Hexadecimal(ulong bits, int digits)
    {
        string text = string.FastAllocateString(digits);
        for (int i = digits - 1; i >= 0; i--, bits >>= 4)
        {
            Unsafe.Add(ref text._firstChar, i) = "0123456789ABCDEF"[(int)bits & 0xF];
        }
        return text;
    }
}
