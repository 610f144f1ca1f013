using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>A <c>MethodTable*</c> is a descriptor's address, so the library's array and span code keeps its IL.</summary>
[Replaces(typeof(MethodTable), Whole = true, Keeps = ["AreSameType", "GetArrayElementTypeHandle"])]
public static unsafe class MethodTableOverlay
{
    [Field]
    public static ref ushort ComponentSize(Descriptor* self) => ref self->ComponentSize;

    [Field]
    public static ref void* ElementType(Descriptor* self) => ref *(void**)&self->Element;

    [Field]
    public static ref MethodTable* ParentMethodTable(Descriptor* self) => ref *(MethodTable**)&self->Base;

    public static bool get_IsArray(Descriptor* self) => self->IsArray;

    public static bool get_HasComponentSize(Descriptor* self) => self->Has(TypeFlags.HasComponents);

    public static bool get_ContainsGCPointers(Descriptor* self) => self->Has(TypeFlags.ContainsReferences);

    public static bool get_HasFinalizer(Descriptor* self) => self->Has(TypeFlags.HasFinalizer);

    public static bool get_IsSzArray(Descriptor* self) => self->IsVector;

    public static int get_MultiDimensionalArrayRank(Descriptor* self) => self->IsVector ? 0 : self->Rank;

    public static bool get_IsInterface(Descriptor* self) => self->Has(TypeFlags.Interface);

    public static bool get_IsValueType(Descriptor* self) => self->Has(TypeFlags.ValueType);

    public static bool get_IsNullable(Descriptor* self) => self->Has(TypeFlags.Nullable);

    public static bool get_IsPrimitive(Descriptor* self) => self->IsPrimitiveOrEnum;

    public static bool get_IsTruePrimitive(Descriptor* self) => self->IsPrimitive;

    public static CorElementType GetPrimitiveCorElementType(Descriptor* self) => self->UnderlyingKind;

    public static uint GetNumInstanceFieldBytes(Descriptor* self) => self->ValueSize;

    public static uint GetNumInstanceFieldBytesIfContainsGCPointers(Descriptor* self) => self->ValueSize;
}

/// <summary>A type handle is a descriptor's address too, with no tag.</summary>
[Replaces(typeof(TypeHandle), Whole = true, Keeps = [".ctor", "AreSameType", "AsMethodTable", "get_IsNull"])]
public static unsafe class TypeHandleOverlay
{
    /// <summary>Whether no object can have this type.</summary>
    public static bool get_IsTypeDesc(ref TypeHandle self) => !Of(self)->IsReference && !Of(self)->Has(TypeFlags.ValueType);

    public static TypeHandle TypeHandleOf<T>() => new(Intrinsics.DescriptorOf<T>());

    public static bool CanCastTo(ref TypeHandle self, TypeHandle target) => Casts.CanCast(Of(self), Of(target));

    public static int GetCorElementType(ref TypeHandle self) => Of(self)->ElementKind;

    private static Descriptor* Of(TypeHandle handle) => (Descriptor*)handle.m_asTAddr;
}

[Replaces(typeof(RuntimeTypeHandle))]
public static unsafe class RuntimeTypeHandleOverlay
{
    public static nint get_Value(ref RuntimeTypeHandle self) => (nint)Intrinsics.AsPointer(self.m_type);

    public static RuntimeType GetRuntimeTypeFromHandle(nint handle) => Descriptor.AsType((Descriptor*)handle);

    public static RuntimeType GetRuntimeType(MethodTable* type) => Descriptor.AsType((Descriptor*)type);

    public static bool IsVisible(RuntimeType type) => IsVisible(Descriptor.Of(type));

    private static bool IsVisible(Descriptor* type)
    {
        type = Descriptor.Root(type);
        for (Descriptor** argument = type->Arguments; argument != null && *argument != null; argument++)
        {
            if (!IsVisible(*argument))
            {
                return false;
            }
        }
        if (type->Definition == null || type->IsGenericParameter)
        {
            return true;
        }
        var visibility = (TypeAttributes)type->Definition->Attributes & TypeAttributes.VisibilityMask;
        return visibility == TypeAttributes.Public || (visibility == TypeAttributes.NestedPublic && IsVisible(type->Definition->Declaring));
    }
}
