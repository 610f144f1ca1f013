using System.Collections.Immutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Kiln.Weaver;

/// <summary>A call, and the place in the sketch at which its operand is bound.</summary>
internal sealed class Site(Call call, Opcode opcode, SemanticModel model, int position)
{
    internal Call Call => call;

    internal Opcode Opcode => opcode;

    internal SemanticModel Model => model;

    internal int Position => position;

    /// <summary>The method, lambda or local function around the call, or the field that it initialises.</summary>
    internal ISymbol Enclosing { get; } = model.GetEnclosingSymbol(position)!;

    internal bool IsInStateMachine => Enclosing is IMethodSymbol { IsAsync: true } or IMethodSymbol { IsIterator: true };

    /// <summary>The type parameters in scope that Roslyn may renumber.</summary>
    internal ImmutableArray<ITypeParameterSymbol> Scope =>
        [.. MethodTypeParameters(Enclosing).Reverse().DistinctBy(parameter => parameter.Name)];

    /// <summary>The operand as an expression, or null when it is none.</summary>
    internal ExpressionSyntax? Expression { get; } =
        SyntaxFactory.ParseArgumentList($"({call.Operand})") is { ContainsDiagnostics: false, Arguments: [{ NameColon: null } only] }
        ? only.RefKindKeyword.IsKind(SyntaxKind.None) ? only.Expression : SyntaxFactory.RefExpression(only.Expression)
        : null;

    /// <summary>Of the symbol and all that encloses it, the outermost first.</summary>
    internal static IEnumerable<ITypeParameterSymbol> MethodTypeParameters(ISymbol symbol) => symbol switch
    {
        IMethodSymbol method => MethodTypeParameters(method.ContainingSymbol).Concat(method.TypeParameters),
        INamedTypeSymbol { IsExtension: true } block => block.TypeParameters,
        _ => [],
    };

    internal SymbolInfo Bind(ExpressionSyntax expression) =>
        model.GetSpeculativeSymbolInfo(position, expression, SpeculativeBindingOption.BindAsExpression);

    internal ITypeSymbol? TypeOf(ExpressionSyntax expression) =>
        Usable(model.GetSpeculativeTypeInfo(position, expression, SpeculativeBindingOption.BindAsExpression).Type);

    internal ITypeSymbol? BindType(string text) =>
        SyntaxFactory.ParseTypeName(text) is { ContainsDiagnostics: false } syntax ? BindType(syntax) : null;

    internal ITypeSymbol? BindType(TypeSyntax syntax)
    {
        ITypeSymbol? type = model.GetSpeculativeTypeInfo(position, syntax, SpeculativeBindingOption.BindAsTypeOrNamespace).Type;
        bool isUnbound = syntax.DescendantNodes().Any(node => node is OmittedTypeArgumentSyntax);
        return isUnbound && type is INamedTypeSymbol { TypeKind: not TypeKind.Error } generic
            ? generic.OriginalDefinition.ConstructUnboundGenericType()
            : Usable(type);
    }

    /// <summary>The operand as a type: written plainly, or inside <c>typeof</c> or <c>default</c>.</summary>
    internal ITypeSymbol? OperandAsType() => Expression switch
    {
        TypeOfExpressionSyntax wrapped => BindType(wrapped.Type),
        DefaultExpressionSyntax wrapped => BindType(wrapped.Type),
        _ => BindType(call.Operand),
    };

    internal Mistake Error(string message) => new(call.Place, message);

    internal Mistake OperandError(string message) => new(call.OperandPlace, message);

    /// <summary>Says what the opcode takes, and what the operand is instead.</summary>
    internal Mistake WrongOperand(string wanted)
    {
        if (call.Text.Operand.IsEmpty)
        {
            return Error($"{opcode} takes {wanted}, but has no operand");
        }
        SymbolInfo found = Expression is { } expression ? Bind(expression) : default;
        string instead = (found.Symbol ?? found.CandidateSymbols.FirstOrDefault() ?? OperandAsType()) switch
        {
            _ when found.CandidateReason == CandidateReason.Inaccessible => "is not accessible here",
            ITypeSymbol => "is a type",
            ILocalSymbol { IsConst: true } or IFieldSymbol { IsConst: true } => "is a constant",
            ILocalSymbol => "is a local variable",
            IParameterSymbol => "is a parameter",
            IFieldSymbol => "is a field",
            IPropertySymbol => "is a property",
            IMethodSymbol { MethodKind: not MethodKind.BuiltinOperator } when Expression is not InvocationExpressionSyntax =>
                "is a method",
            null when Expression is NameSyntax or MemberAccessExpressionSyntax => "is not known here",
            _ => "is not one",
        };
        return OperandError($"{opcode} takes {wanted}, but '{call.Operand}' {instead}");
    }

    private static ITypeSymbol? Usable(ITypeSymbol? type) =>
        type is null || Parts(type).Any(part => part.TypeKind == TypeKind.Error) ? null : type;

    /// <summary>The type and all that it is made of.</summary>
    internal static IEnumerable<ITypeSymbol> Parts(ITypeSymbol type) => (type switch
    {
        IArrayTypeSymbol array => [array.ElementType],
        IPointerTypeSymbol pointer => [pointer.PointedAtType],
        IFunctionPointerTypeSymbol { Signature: var signature } =>
            signature.Parameters.Select(parameter => parameter.Type).Append(signature.ReturnType),
        INamedTypeSymbol { ContainingType: { } outer } nested => nested.TypeArguments.Add(outer),
        INamedTypeSymbol named => named.TypeArguments,
        _ => [],
    }).SelectMany(Parts).Prepend(type);
}
