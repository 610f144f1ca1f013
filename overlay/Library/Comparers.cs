using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static Kiln.Intrinsics;

namespace Kiln;

// Each default folds to the address of one static object, so calls on it are direct and need no initialisation check.

[Replaces(typeof(EqualityComparer<>))]
public static class EqualityComparerOverlay<T>
{
    [Named(".cctor")]
    public static void Initialize() { }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static EqualityComparer<T> get_Default()
    {
        if (typeof(T) == typeof(string))
        {
            return Unsafe.As<EqualityComparer<T>>(SharedInstance<StringEqualityComparer>());
        }
        if (typeof(IEquatable<T>).IsAssignableFrom(typeof(T)))
        {
            return Unsafe.As<EqualityComparer<T>>(SharedInstance(typeof(GenericEqualityComparer<>), typeof(T)));
        }
        if (Nullable.GetUnderlyingType(typeof(T)) is not null)
        {
            return Unsafe.As<EqualityComparer<T>>(SharedInstance(typeof(NullableEqualityComparer<>), Nullable.GetUnderlyingType(typeof(T))!));
        }
        if (typeof(T).IsEnum)
        {
            return Unsafe.As<EqualityComparer<T>>(SharedInstance(typeof(EnumEqualityComparer<>), typeof(T)));
        }
        return SharedInstance<ObjectEqualityComparer<T>>();
    }
}

[Replaces(typeof(Comparer<>))]
public static class ComparerOverlay<T>
{
    [Named(".cctor")]
    public static void Initialize() { }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static Comparer<T> get_Default()
    {
        if (typeof(IComparable<T>).IsAssignableFrom(typeof(T)))
        {
            return Unsafe.As<Comparer<T>>(SharedInstance(typeof(GenericComparer<>), typeof(T)));
        }
        if (Nullable.GetUnderlyingType(typeof(T)) is not null)
        {
            return Unsafe.As<Comparer<T>>(SharedInstance(typeof(NullableComparer<>), Nullable.GetUnderlyingType(typeof(T))!));
        }
        if (typeof(T).IsEnum)
        {
            return Unsafe.As<Comparer<T>>(SharedInstance(typeof(EnumComparer<>), typeof(T)));
        }
        return SharedInstance<ObjectComparer<T>>();
    }
}

[Replaces(typeof(ArraySortHelper<>))]
public static class SortOverlay<T>
{
    [Named(".cctor")]
    public static void Initialize() { }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static IArraySortHelper<T> get_Default() => typeof(IComparable<T>).IsAssignableFrom(typeof(T))
        ? Unsafe.As<IArraySortHelper<T>>(SharedInstance(typeof(GenericArraySortHelper<>), typeof(T)))
        : SharedInstance<ArraySortHelper<T>>();
}

[Replaces(typeof(ArraySortHelper<,>))]
public static class SortOverlay<TKey, TValue>
{
    [Named(".cctor")]
    public static void Initialize() { }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static IArraySortHelper<TKey, TValue> get_Default() => typeof(IComparable<TKey>).IsAssignableFrom(typeof(TKey))
        ? Unsafe.As<IArraySortHelper<TKey, TValue>>(SharedInstance(typeof(GenericArraySortHelper<,>), typeof(TKey), typeof(TValue)))
        : SharedInstance<ArraySortHelper<TKey, TValue>>();
}
