using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.Reflection.CorElementType;

namespace Kiln;

/// <summary>What is neither kept nor replaced needs metadata, and so opens the program.</summary>
[WhenClosed, Replaces(typeof(RuntimeType), Whole = true, Keeps =
[
    ".cctor", "Clone", "Equals", "GetEnumName", "GetEnumNames", "GetEnumValues", "GetEnumValuesAsUnderlyingType",
    "GetEnumUnderlyingType", "IsCOMObjectImpl", "IsContextfulImpl", "IsEnumDefined", "ThrowMustBeEnum",
    "get_IsSecurityCritical", "get_IsSecuritySafeCritical", "get_IsSecurityTransparent", "get_MemberType",
    "get_ReflectedType", "get_TypeHandle", "get_UnderlyingSystemType",
])]
public static class ClosedRuntimeType;

/// <summary>A type object is its descriptor, which knows names and relations.</summary>
[Replaces(typeof(RuntimeType), Fields = [])]
public static unsafe class RuntimeTypeOverlay
{
#pragma warning disable SYSLIB0050 // Array types do carry the obsolete flag.
    private const TypeAttributes ArrayAttributes = TypeAttributes.Public | TypeAttributes.Sealed | TypeAttributes.Serializable;
#pragma warning restore SYSLIB0050

    public static nint GetUnderlyingNativeHandle(RuntimeType self) => (nint)Of(self);

    public static TypeHandle GetNativeTypeHandle(RuntimeType self) => new(Of(self));

    public static int GetHashCode(RuntimeType self) => TypeCache.Hash(Of(self));

    // Names

    public static string ToString(RuntimeType self) => TypeCache.Of(Of(self)).Display ??= TypeNames.Display(Of(self));

    public static string get_Name(RuntimeType self) => TypeCache.Of(Of(self)).Name ??= TypeNames.Simple(Of(self));

    public static string? get_FullName(RuntimeType self) => TypeCache.Of(Of(self)).FullName ??= TypeNames.Full(Of(self));

    public static string? get_AssemblyQualifiedName(RuntimeType self) => TypeNames.AssemblyQualified(Of(self));

    public static string? get_Namespace(RuntimeType self) => TypeNames.Namespace(Of(self));

    [WhenClosed]
    public static Assembly get_Assembly(RuntimeType self) => Helpers.AssemblyOf(Of(self));

    // Kinds

    public static bool IsValueTypeImpl(RuntimeType self) =>
        Of(self)->Has(TypeFlags.ValueType) || IsParameterDerivedFrom(self, typeof(ValueType));

    public static bool get_IsActualValueType(RuntimeType self) => Of(self)->Has(TypeFlags.ValueType);

    public static bool get_IsEnum(RuntimeType self) => Of(self)->Has(TypeFlags.Enum) || IsParameterDerivedFrom(self, typeof(Enum));

    public static bool get_IsActualEnum(RuntimeType self) => Of(self)->Has(TypeFlags.Enum);

    public static bool get_IsActualInterface(RuntimeType self) => Of(self)->Has(TypeFlags.Interface);

    public static bool get_IsByRefLike(RuntimeType self) => Of(self)->Has(TypeFlags.ByrefLike);

    public static bool IsPrimitiveImpl(RuntimeType self) => Of(self)->IsPrimitive;

    public static bool IsArrayImpl(RuntimeType self) => Of(self)->IsArray;

    public static bool get_IsSZArray(RuntimeType self) => Of(self)->IsVector;

    public static bool IsByRefImpl(RuntimeType self) => Of(self)->Kind == ELEMENT_TYPE_BYREF;

    public static bool IsPointerImpl(RuntimeType self) => Of(self)->Kind == ELEMENT_TYPE_PTR;

    public static bool get_IsFunctionPointer(RuntimeType self) => Of(self)->Kind == ELEMENT_TYPE_FNPTR;

    [WhenClosed]
    public static bool get_IsCollectible(RuntimeType self) => false;

    public static bool get_IsTypeDefinition(RuntimeType self) =>
        Of(self)->Definition != null && !Of(self)->IsGenericParameter && !get_IsConstructedGenericType(self);

    public static TypeCode GetTypeCodeImpl(RuntimeType self) => Type.GetRuntimeTypeCode(self);

    public static TypeAttributes GetAttributeFlagsImpl(RuntimeType self)
    {
        Descriptor* type = Of(self);
        if (type->Definition == null || type->IsGenericParameter)
        {
            return type->IsArray ? ArrayAttributes : TypeAttributes.Public;
        }
        return (TypeAttributes)type->Definition->Attributes;
    }

    // Elements

    public static bool HasElementTypeImpl(RuntimeType self) => Of(self)->HasElementType;

    public static Type? GetElementType(RuntimeType self) => Of(self)->HasElementType ? Descriptor.AsType(Of(self)->Element) : null;

    public static int GetArrayRank(RuntimeType self) =>
        Of(self)->IsArray ? Of(self)->Rank : throw new ArgumentException(SR.Argument_HasToBeArrayClass);

    public static Type MakeArrayType(RuntimeType self) => Descriptor.AsType(ArrayTypes.Vector(Of(self)));

    public static Type MakeArrayType(RuntimeType self, int rank) =>
        rank > 0 ? Descriptor.AsType(ArrayTypes.WithBounds(Of(self), rank)) : throw new IndexOutOfRangeException();

    // Generics

    public static bool get_IsGenericType(RuntimeType self) => Descriptor.GenericArguments(Of(self)) != null;

    public static bool get_IsGenericTypeDefinition(RuntimeType self) => Descriptor.IsGenericDefinition(Of(self));

    public static bool get_IsConstructedGenericType(RuntimeType self) => get_IsGenericType(self) && !get_IsGenericTypeDefinition(self);

    public static bool get_IsGenericParameter(RuntimeType self) => Of(self)->IsGenericParameter;

    public static bool get_ContainsGenericParameters(RuntimeType self) => Of(self)->Has(TypeFlags.Open);

    public static int get_GenericParameterPosition(RuntimeType self) => (int)GenericParameter(self)->Definition->Attributes;

    /// <summary>Only an open program can come by a method's parameter.</summary>
    [WhenClosed]
    public static MethodBase? get_DeclaringMethod(RuntimeType self)
    {
        _ = GenericParameter(self);
        return null;
    }

    public static Type GetGenericTypeDefinition(RuntimeType self) => get_IsGenericType(self)
        ? Descriptor.AsType(Of(self)->Definition->Descriptor)
        : throw new InvalidOperationException(SR.InvalidOperation_NotGenericType);

    public static Type[] GetGenericArguments(RuntimeType self)
    {
        Descriptor** arguments = Descriptor.GenericArguments(Descriptor.Root(Of(self)));
        int count = Descriptor.Count(arguments);
        Type[] types = count == 0 ? [] : new Type[count];
        for (int i = 0; i < types.Length; i++)
        {
            types[i] = Descriptor.AsType(arguments[i]);
        }
        return types;
    }

    // Relations

    public static Type? get_DeclaringType(RuntimeType self) =>
        Of(self)->Definition == null ? null : Descriptor.AsType(Of(self)->Definition->Declaring);

    public static Type? get_BaseType(RuntimeType self) => Descriptor.AsType(Of(self)->Base);

    public static bool IsSubclassOf(RuntimeType self, Type other)
    {
        ArgumentNullException.ThrowIfNull(other, "type");
        for (Descriptor* ancestor = Of(self)->Base; ancestor != null; ancestor = ancestor->Base)
        {
            if (ancestor == Intrinsics.AsPointer(other))
            {
                return true;
            }
        }
        return (object)other == typeof(object) && (object)self != other;
    }

    public static bool IsInstanceOfType(RuntimeType self, object? value) => value is not null && Helpers.IsInstance(value, Of(self));

    [WhenClosed]
    public static bool IsAssignableFrom(RuntimeType self, Type? other) =>
        other?.UnderlyingSystemType is RuntimeType source && Casts.BoxedCanCast(Of(source), Of(self));

    [WhenClosed]
    public static bool IsAssignableFrom(RuntimeType self, TypeInfo? other) => IsAssignableFrom(self, other?.AsType());

    private static Descriptor* Of(RuntimeType type) => Descriptor.Of(type);

    private static bool IsParameterDerivedFrom(RuntimeType type, Type ancestor) => Of(type)->IsGenericParameter && IsSubclassOf(type, ancestor);

    private static Descriptor* GenericParameter(RuntimeType type) =>
        Of(type)->IsGenericParameter ? Of(type) : throw new InvalidOperationException(SR.Arg_NotGenericParameter);
}
