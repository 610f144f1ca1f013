using System;
using System.Numerics;
using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>Feeds the library's parsing and formatting from the member tables that the compiler emits.</summary>
[Replaces(typeof(Enum))]
public static unsafe class EnumOverlay
{
    [Named(".cctor")]
    public static void Initialize() { }

    public static RuntimeType InternalGetUnderlyingType(RuntimeType type) => Descriptor.AsType(Descriptor.Of(type)->Element);

    /// <summary><typeparamref name="TStorage"/> has the enum's size, or is <see cref="ulong"/>, which serves every enum.</summary>
    public static Enum.EnumInfo<TStorage> GetEnumInfo<TStorage>(RuntimeType type, bool getNames) where TStorage : struct, INumber<TStorage>
    {
        TypeCache cache = TypeCache.Of(Descriptor.Of(type));
        ref object? info = ref typeof(TStorage) == typeof(ulong) ? ref cache.WideEnumInfo : ref cache.EnumInfo;
        return Unsafe.As<Enum.EnumInfo<TStorage>>(info ??= ReadMembers<TStorage>(Descriptor.Of(type)));
    }

    public static string[] GetNamesNoCopy(RuntimeType type) => GetEnumInfo<ulong>(type, true).Names;

    public static TEnum[] GetValues<TEnum>() where TEnum : struct, Enum
    {
        Descriptor* type = Intrinsics.DescriptorOf<TEnum>();
        if (!type->Has(TypeFlags.Enum))
        {
            RuntimeType.ThrowMustBeEnum();
        }
        EnumMembers* members = type->Definition->EnumMembers;
        var values = new TEnum[members->Count];
        new ReadOnlySpan<TEnum>(ref Unsafe.AsRef<TEnum>(members->Values), values.Length).CopyTo(values);
        return values;
    }

    public static object InternalBoxEnum(RuntimeTypeHandle type, long value)
    {
        Intrinsics.ConstructEnums();
        return Boxes.Box(Descriptor.Of(type.m_type!), ref *(byte*)&value)!;
    }

    /// <summary>Zero-extends a value of the enum.</summary>
    internal static ulong ReadBits(Descriptor* type, ref byte value) => type->ValueSize switch
    {
        1 => value,
        2 => Unsafe.ReadUnaligned<ushort>(ref value),
        4 => Unsafe.ReadUnaligned<uint>(ref value),
        _ => Unsafe.ReadUnaligned<ulong>(ref value),
    };

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Enum.EnumInfo<TStorage> ReadMembers<TStorage>(Descriptor* type) where TStorage : struct, INumber<TStorage>
    {
        EnumMembers* members = type->Definition->EnumMembers;
        var values = new TStorage[members->Count];
        var names = new string[members->Count];
        byte* name = members->Names;
        for (int i = 0; i < values.Length; i++)
        {
            ulong bits = ReadBits(type, ref ((byte*)members->Values)[i * type->ValueSize]);
            values[i] = Unsafe.As<ulong, TStorage>(ref bits);
            names[i] = Utf8Text.Decode(name);
            while (*name++ != 0) { }
        }
        return new Enum.EnumInfo<TStorage>(type->Has(TypeFlags.FlagsEnum), values, names);
    }
}

[Replaces(typeof(Enum.EnumInfo<>))]
public static class EnumInfoOverlay<TStorage> where TStorage : struct, INumber<TStorage>
{
    /// <summary>The values arrive sorted, so no program needs the library's sorting for their sake.</summary>
    [Named(".ctor")]
    public static void Construct(Enum.EnumInfo<TStorage> self, bool hasFlagsAttribute, TStorage[] values, string[] names)
    {
        self.HasFlagsAttribute = hasFlagsAttribute;
        self.Values = values;
        self.Names = names;
        self.ValuesAreSequentialFromZero = Enum.AreSequentialFromZero(values);
    }
}
