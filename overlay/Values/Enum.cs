using System;
using System.Collections.Generic;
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
        return Unsafe.As<Enum.EnumInfo<TStorage>>(typeof(TStorage) == typeof(ulong)
            ? cache.WideEnumInfo ??= ReadMembers(Descriptor.Of(type))
            : cache.EnumInfo ??= Narrowed<TStorage>(type));
    }

    public static string[] GetNamesNoCopy(RuntimeType type) => GetEnumInfo<ulong>(type, true).Names;

    public static TEnum[] GetValues<TEnum>() where TEnum : struct, Enum => Truncated<TEnum>(GetEnumInfo<ulong>((RuntimeType)typeof(TEnum), true).Values);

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
    private static Enum.EnumInfo<ulong> ReadMembers(Descriptor* type)
    {
        EnumMembers* members = type->Definition->EnumMembers;
        var values = new ulong[members->Count];
        var names = new string[members->Count];
        byte* name = members->Names;
        for (int i = 0; i < values.Length; i++)
        {
            values[i] = ReadBits(type, ref ((byte*)members->Values)[i * type->ValueSize]);
            names[i] = Utf8Text.Decode(name);
            while (*name++ != 0) { }
        }

        // The library's sort is not stable, so only it can say which of two names for one value comes first.
        if (!Enum.AreSorted(values))
        {
            GenericArraySortHelper<ulong, string>.IntroSort(values, names, 2 * (BitOperations.Log2(members->Count) + 1));
        }
        return new(type->Has(TypeFlags.FlagsEnum), values, names);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Enum.EnumInfo<TStorage> Narrowed<TStorage>(RuntimeType type) where TStorage : struct, INumber<TStorage>
    {
        Enum.EnumInfo<ulong> wide = GetEnumInfo<ulong>(type, true);
        return new(wide.HasFlagsAttribute, Truncated<TStorage>(wide.Values), wide.Names);
    }

    private static T[] Truncated<T>(ulong[] values)
    {
        var truncated = new T[values.Length];
        for (int i = 0; i < values.Length; i++)
        {
            truncated[i] = Unsafe.As<ulong, T>(ref values[i]);
        }
        return truncated;
    }
}

[Replaces(typeof(Enum.EnumInfo<>))]
public static class EnumInfoOverlay<TStorage> where TStorage : struct, INumber<TStorage>
{
    /// <summary>The values arrive sorted, which spares the program a copy of the sort for each storage type.</summary>
    [Named(".ctor")]
    public static void Construct(Enum.EnumInfo<TStorage> self, bool hasFlagsAttribute, TStorage[] values, string[] names)
    {
        self.HasFlagsAttribute = hasFlagsAttribute;
        self.Values = values;
        self.Names = names;
        self.ValuesAreSequentialFromZero = Enum.AreSequentialFromZero(values);
    }
}
