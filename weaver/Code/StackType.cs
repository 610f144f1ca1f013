using System.Reflection.Emit;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Kiln.Weaver;

/// <summary>The types that the evaluation stack tells apart (ECMA-335 III.1.1).</summary>
internal enum Kind
{
    Int32,
    Int64,
    NativeInt,
    Float,
    Object,
    ManagedPointer,
    Struct,

    /// <summary>A type parameter that may be a value type. It passes for any number or struct.</summary>
    Parameter,
}

/// <summary>The type of a value or variable. For a managed pointer, <paramref name="Type"/> is what it points to.</summary>
internal sealed record StackType(Kind Kind, ITypeSymbol Type)
{
    /// <summary>For an enum, that of its underlying type.</summary>
    internal SpecialType Primitive => ((Type as INamedTypeSymbol)?.EnumUnderlyingType ?? Type).SpecialType;

    internal bool IsPointer => Type.TypeKind is TypeKind.Pointer or TypeKind.FunctionPointer;

    internal static StackType Of(ITypeSymbol type, RefKind refKind = RefKind.None)
    {
        var value = new StackType(Kind.Struct, type);
        return value with
        {
            Kind = refKind != RefKind.None ? Kind.ManagedPointer : value.Primitive switch
            {
                >= SpecialType.System_Boolean and <= SpecialType.System_UInt32 => Kind.Int32,
                SpecialType.System_Int64 or SpecialType.System_UInt64 => Kind.Int64,
                SpecialType.System_IntPtr or SpecialType.System_UIntPtr => Kind.NativeInt,
                SpecialType.System_Single or SpecialType.System_Double => Kind.Float,
                _ => value.IsPointer ? Kind.NativeInt
                    : type.IsReferenceType ? Kind.Object
                    : type is ITypeParameterSymbol ? Kind.Parameter
                    : Kind.Struct,
            },
        };
    }

    /// <summary>Whether a variable or parameter of this type may be given the value (ECMA-335 III.1.6).</summary>
    internal bool Accepts(StackType value, CSharpCompilation compilation) => (Kind, value.Kind) switch
    {
        (Kind.Struct, Kind.Struct) => compilation.ClassifyConversion(value.Type, Type).IsIdentity,
        (Kind.Parameter, var other) => other is not (Kind.Object or Kind.ManagedPointer),
        (var other, Kind.Parameter) => other is not (Kind.Object or Kind.ManagedPointer),
        (Kind.Int32, Kind.NativeInt) or (Kind.NativeInt, Kind.Int32) or (Kind.ManagedPointer, Kind.NativeInt) => true,
        (Kind.NativeInt, Kind.ManagedPointer) => IsPointer,
        _ => Kind == value.Kind,
    };

    /// <summary>
    /// What storing the value in a variable of this type does to it. Roslyn may have optimised the variable away.
    /// </summary>
    internal OpCode? ConversionFrom(StackType value) => (Kind, value.Kind) switch
    {
        (Kind.NativeInt, Kind.ManagedPointer) => OpCodes.Conv_U,
        (Kind.NativeInt, Kind.Int32) => IsPointer || Primitive == SpecialType.System_UIntPtr ? OpCodes.Conv_U : OpCodes.Conv_I,
        (Kind.Int32 or Kind.Float, not Kind.Parameter) when Primitive != value.Primitive => Primitive switch
        {
            SpecialType.System_Boolean or SpecialType.System_Byte => OpCodes.Conv_U1,
            SpecialType.System_SByte => OpCodes.Conv_I1,
            SpecialType.System_Int16 => OpCodes.Conv_I2,
            SpecialType.System_UInt16 or SpecialType.System_Char => OpCodes.Conv_U2,
            SpecialType.System_Single => OpCodes.Conv_R4,
            SpecialType.System_Double => OpCodes.Conv_R8,
            _ => value.Kind == Kind.NativeInt ? OpCodes.Conv_I4 : null,
        },
        _ => null,
    };

    /// <summary>The one type that holds every value of this kind. Paths may join only where it is the same for both.</summary>
    internal StackType Widest(CSharpCompilation compilation) => Kind is Kind.Struct or Kind.Parameter ? this : this with
    {
        Type = compilation.GetSpecialType(Kind switch
        {
            Kind.Int32 => SpecialType.System_Int32,
            Kind.Int64 => SpecialType.System_Int64,
            Kind.NativeInt => SpecialType.System_IntPtr,
            Kind.Float => SpecialType.System_Double,
            Kind.Object => SpecialType.System_Object,
            _ => SpecialType.System_Byte,
        }),
    };

    public override string ToString() =>
        (Kind == Kind.ManagedPointer ? "ref " : "") + Type.WithNullableAnnotation(NullableAnnotation.None)
            .ToDisplayString(SymbolDisplayFormat.MinimallyQualifiedFormat);
}
