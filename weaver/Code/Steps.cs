using System.Collections.Immutable;
using Microsoft.CodeAnalysis;

namespace Kiln.Weaver;

/// <summary>
/// One effect of an <c>il(...)</c> call. Inline IL has a stack of its own, apart from whatever Roslyn keeps on the real
/// one, so values pass between the two only through <see cref="Receive"/> and <see cref="Deliver"/>.
/// </summary>
internal abstract record Step(Location Place);

/// <summary>Takes the value that C# has just loaded.</summary>
internal sealed record Receive(Location Place, StackType Type) : Step(Place);

/// <summary>Hands a value to C#, as <paramref name="Purpose"/>.</summary>
internal sealed record Deliver(Location Place, StackType Type, string Purpose) : Step(Place);

/// <summary>Empties the stack.</summary>
internal sealed record Discard(Location Place) : Step(Place);

/// <summary>Does nothing. It shows errors where C# jumps or returns on behalf of an instruction.</summary>
internal sealed record Waypoint(Location Place) : Step(Place);

/// <summary>
/// An instruction. The operand is a number, a string, an <see cref="ITypeSymbol"/>, an <see cref="IFieldSymbol"/> or a
/// <see cref="Callee"/>.
/// </summary>
internal sealed record Operation(Location Place, Opcode Opcode, object? Operand = null) : Step(Place)
{
    internal ImmutableArray<Operation> Prefixes { get; init; } = [];

    internal Operation? Prefix(string name) => Prefixes.FirstOrDefault(prefix => prefix.Opcode.Name == name);
}

/// <summary>A method, or a signature for <c>calli</c>. Only the methods of multi-dimensional arrays have no symbol.</summary>
internal sealed record Callee(
    ITypeSymbol? Owner, string Name, bool HasThis, ImmutableArray<StackType> Parameters, StackType? Result,
    IMethodSymbol? Symbol = null)
{
    /// <summary>For a local function, the number in the attribute that finds it among the emitted methods.</summary>
    internal int? Tag { get; init; }

    internal bool IsConstructor => Name == WellKnownMemberNames.InstanceConstructorName;

    internal static Callee Of(IMethodSymbol method) => new(
        method.ContainingType,
        method.MetadataName,
        HasThis: !method.IsStatic && method.MethodKind is not (MethodKind.LocalFunction or MethodKind.FunctionPointerSignature),
        [.. method.Parameters.Select(parameter => StackType.Of(parameter.Type, parameter.RefKind))],
        method.ReturnsVoid ? null : StackType.Of(method.ReturnType, method.RefKind),
        method);

    public override string ToString() =>
        Symbol?.ToDisplayString(SymbolDisplayFormat.CSharpShortErrorMessageFormat) ?? $"{Owner}.{Name}";
}
