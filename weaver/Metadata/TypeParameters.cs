using System.Reflection.Metadata;
using Microsoft.CodeAnalysis;

namespace Kiln.Weaver;

/// <summary>
/// How a signature numbers type parameters: as they are declared, unless the markers of a method have shown otherwise.
/// </summary>
internal sealed class TypeParameters
{
    private readonly Dictionary<Location, (SignatureTypeCode Code, int Index)> renumbered = [];

    internal static TypeParameters AsDeclared { get; } = new();

    internal void Add(ITypeParameterSymbol parameter, SignatureTypeCode code, int index) =>
        renumbered[parameter.Locations[0]] = (code, index);

    internal (SignatureTypeCode Code, int Index) Of(ITypeParameterSymbol parameter)
    {
        if (parameter.Locations is [var declaration, ..] && renumbered.TryGetValue(declaration, out var number))
        {
            return number;
        }
        if (parameter.DeclaringType is { TypeKind: not TypeKind.Extension } owner
            && parameter.TypeParameterKind == TypeParameterKind.Type)
        {
            return (SignatureTypeCode.GenericTypeParameter, Tokens.TypeArguments(owner.ContainingType).Count() + parameter.Ordinal);
        }
        return this == AsDeclared
            ? (SignatureTypeCode.GenericMethodParameter, parameter.Ordinal)
            : throw new NotSupportedException($"the type parameter {parameter} is hidden by another of that name; rename one");
    }
}
