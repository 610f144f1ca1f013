using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>The generic overloads use what the compiler knows about their type. The others look for its <see cref="Marshaller"/>.</summary>
[Replaces(typeof(Marshal))]
public static unsafe class MarshalOverlay
{
    public static int SizeOfHelper(RuntimeType t, bool throwIfNotMarshalable) =>
        t.IsPointer || t.IsFunctionPointer ? sizeof(nint) : Marshaller.Of(t).Size;

    public static int SizeOf<T>()
    {
        RequireNonGeneric(typeof(T), nameof(T));
        return NativeForms.Size<T>();
    }

    public static int SizeOf<T>(T structure) => IsExactly(structure) ? NativeForms.Size<T>() : Marshal.SizeOf((object)structure!);

    public static nint OffsetOf(Type t, string fieldName)
    {
        ArgumentNullException.ThrowIfNull(t);
        return Marshaller.Of(t).OffsetOf(fieldName);
    }

    public static nint OffsetOf<T>(string fieldName)
    {
        ArgumentNullException.ThrowIfNull(fieldName, "name");
        return NativeForms.OffsetOf<T>(fieldName) is >= 0 and int offset
            ? offset
            : throw new ArgumentException(SR.Format(SR.Argument_OffsetOfFieldNotFound, typeof(T).FullName), nameof(fieldName));
    }

    public static void StructureToPtr(object structure, nint ptr, bool fDeleteOld)
    {
        ArgumentNullException.ThrowIfNull((void*)ptr, nameof(ptr));
        ArgumentNullException.ThrowIfNull(structure);
        if (structure.GetType().IsGenericType)
            throw new ArgumentException(SR.Argument_NeedNonGenericObject, nameof(structure));
        Marshaller.WithLayout(structure.GetType(), nameof(structure)).ToNative(structure, ptr, fDeleteOld);
    }

    public static void StructureToPtr<T>(T structure, nint ptr, bool fDeleteOld)
    {
        if (ptr != 0 && IsExactly(structure) && NativeForms.HasLayout<T>() && !typeof(T).IsGenericType)
            Marshaller<T>.Write(ref structure, ptr, fDeleteOld);
        else
            StructureToPtr((object)structure!, ptr, fDeleteOld);
    }

    public static void PtrToStructureHelper(nint ptr, object structure, bool allowValueClasses)
    {
        if (!allowValueClasses && structure is ValueType)
            throw new ArgumentException(SR.Argument_StructMustNotBeValueClass, nameof(structure));
        Marshaller.WithLayout(structure.GetType(), nameof(structure)).ToManaged(ptr, structure);
    }

    public static object? PtrToStructure(nint ptr, Type structureType)
    {
        ArgumentNullException.ThrowIfNull(structureType);
        if (ptr == 0)
            return null;
        RequireNonGeneric(structureType, nameof(structureType));
        return Marshaller.WithLayout(structureType, "structure").Read(ptr);
    }

    public static T? PtrToStructure<T>(nint ptr)
    {
        if (ptr == 0)
            return (T?)(object?)null;
        RequireNonGeneric(typeof(T), nameof(T));
        T value = NativeForms.New<T>();
        RequireLayout<T>("structure");
        NativeForms.FieldsToManaged(ref value, (byte*)ptr);
        return value;
    }

    public static void DestroyStructure(nint ptr, Type structuretype)
    {
        ArgumentNullException.ThrowIfNull((void*)ptr, nameof(ptr));
        ArgumentNullException.ThrowIfNull(structuretype);
        RequireNonGeneric(structuretype, nameof(structuretype));
        Marshaller.WithLayout(structuretype, nameof(structuretype)).Free(ptr);
    }

    public static void DestroyStructure<T>(nint ptr)
    {
        ArgumentNullException.ThrowIfNull((void*)ptr, nameof(ptr));
        RequireNonGeneric(typeof(T), "structuretype");
        RequireLayout<T>("structuretype");
        NativeForms.FreeFields<T>((byte*)ptr);
    }

    public static Delegate GetDelegateForFunctionPointerInternal(nint ptr, RuntimeType t) => Marshaller.Of(t).Calling(ptr);

    public static TDelegate GetDelegateForFunctionPointer<TDelegate>(nint ptr)
    {
        ArgumentNullException.ThrowIfNull((void*)ptr, nameof(ptr));
        RequireNonGeneric(typeof(TDelegate), nameof(TDelegate));
        if (!typeof(TDelegate).IsAssignableTo(typeof(MulticastDelegate)))
            throw new ArgumentException(SR.Arg_MustBeDelegate, nameof(TDelegate));
        return (TDelegate)(object)FunctionPointer<TDelegate>.Calling(ptr);
    }

    public static nint GetFunctionPointerForDelegateInternal(Delegate d)
    {
        RequireNonGeneric(d.GetType(), "delegate");
        return Marshaller.Of(d.GetType()).AddressOf(d);
    }

    public static nint GetFunctionPointerForDelegate<TDelegate>(TDelegate d) =>
        IsExactly(d) && d is Delegate callback && !typeof(TDelegate).IsGenericType
            ? FunctionPointer<TDelegate>.Of(callback)
            : Marshal.GetFunctionPointerForDelegate((Delegate)(object)d!);

    private static bool IsExactly<T>(T value) => value is not null && value.GetType() == typeof(T);

    private static void RequireNonGeneric(Type type, string parameter)
    {
        if (type.IsGenericType)
            throw new ArgumentException(SR.Argument_NeedNonGenericType, parameter);
    }

    private static void RequireLayout<T>(string parameter)
    {
        if (!NativeForms.HasLayout<T>())
            throw new ArgumentException(SR.Argument_MustHaveLayoutOrBeBlittable, parameter);
    }
}

/// <summary>Marshals a type that is known only at run time.</summary>
internal abstract class Marshaller
{
    internal abstract int Size { get; }

    internal abstract nint OffsetOf(string field);

    internal abstract void ToNative(object structure, nint native, bool freesOld);

    internal abstract void ToManaged(nint native, object structure);

    internal abstract object Read(nint native);

    internal abstract void Free(nint native);

    internal abstract nint AddressOf(Delegate callback);

    internal abstract Delegate Calling(nint function);

    internal static Marshaller Of(Type type) =>
        Find(type) ?? throw new ArgumentException($"Type '{type}' cannot be marshaled as an unmanaged structure; no meaningful size or offset can be computed.");

    internal static Marshaller WithLayout(Type type, string parameter) =>
        (type.IsAssignableTo(typeof(Delegate)) ? null : Find(type)) ?? throw new ArgumentException(SR.Argument_MustHaveLayoutOrBeBlittable, parameter);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Marshaller? Find(Type type)
    {
        if (!Intrinsics.IsOpen)
            return NativeForms.FindMarshaller(type) ?? RefuseIfGeneric(type);
        bool isMarshalled = !type.IsAutoLayout || type.IsSubclassOf(typeof(MulticastDelegate));
        return NativeForms.FindMarshaller(type) ?? (isMarshalled ? (Marshaller?)Activator.CreateInstance(typeof(Marshaller<>).MakeGenericType(type)) : null);
    }

    private static Marshaller? RefuseIfGeneric(Type type)
    {
        if (type.IsGenericType && type.IsValueType)
            Helpers.Refuse($"marshalling a {type} that is known only by its object or its Type");
        return null;
    }
}

internal sealed unsafe class Marshaller<T> : Marshaller
{
    internal override int Size => NativeForms.Size<T>();

    internal override nint OffsetOf(string field) => MarshalOverlay.OffsetOf<T>(field);

    internal override void ToNative(object structure, nint native, bool freesOld) => Write(ref Contents(ref structure), native, freesOld);

    internal override void ToManaged(nint native, object structure) => NativeForms.FieldsToManaged(ref Contents(ref structure), (byte*)native);

    internal override object Read(nint native) => MarshalOverlay.PtrToStructure<T>(native)!;

    internal override void Free(nint native) => NativeForms.FreeFields<T>((byte*)native);

    internal override nint AddressOf(Delegate callback) => FunctionPointer<T>.Of(callback);

    internal override Delegate Calling(nint function) => FunctionPointer<T>.Calling(function);

    internal static void Write(ref T value, nint native, bool freesOld)
    {
        if (freesOld)
            NativeForms.FreeFields<T>((byte*)native);
        Held held = default;
        try
        {
            NativeForms.FieldsToNative(ref value, (byte*)native, ref held);
        }
        finally
        {
            held.Release();
        }
    }

    private static ref T Contents(ref object structure) =>
        ref typeof(T).IsValueType ? ref Unsafe.As<byte, T>(ref RuntimeHelpers.GetRawData(structure)) : ref Unsafe.As<object, T>(ref structure);
}
