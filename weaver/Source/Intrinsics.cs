using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Kiln.Weaver;

/// <summary>A method or local function with <c>[CompilerIntrinsic]</c> and one <c>params</c> parameter.</summary>
internal sealed record Declaration(AttributeSyntax Attribute, SyntaxToken Name, SyntaxTokenList Modifiers, TextSpan Body)
{
    /// <summary>
    /// CoreCLR cannot load a type with an <c>extern</c> method that is no P/Invoke, so each gets a body. Local functions go,
    /// since C# does not let the two forms share a name.
    /// </summary>
    internal IEnumerable<TextChange> Changes => Name.Parent is LocalFunctionStatementSyntax local ? [new TextChange(local.Span, "")] :
    [
        .. Modifiers.Where(modifier => modifier.IsKind(SyntaxKind.ExternKeyword))
            .Select(modifier => new TextChange(modifier.Span, "")),
        new TextChange(Body, "{ throw new global::System.NotSupportedException(\"Inline IL can only be called directly.\"); }"),
    ];
}

/// <summary>Recognises the methods that stand for inline IL.</summary>
internal static class Intrinsics
{
    internal const string AttributeName = "CompilerIntrinsic";

    /// <summary>For a program that uses the attribute without declaring it, with or without its namespace.</summary>
    internal const string SuppliedAttribute = """
        internal sealed class CompilerIntrinsicAttribute : System.Attribute { }
        namespace System.Runtime.CompilerServices { internal sealed class CompilerIntrinsicAttribute : Attribute { } }
        """;

    internal static IEnumerable<Declaration> DeclaredIn(SyntaxTree tree)
    {
        IEnumerable<AttributeSyntax> attributes = CallScanner.MentionsAttribute(tree)
            ? tree.GetRoot().DescendantNodes().OfType<AttributeSyntax>()
            : [];
        foreach (AttributeSyntax attribute in attributes.Where(attribute => IsAttribute(attribute.Name.GetLastToken().ValueText)))
        {
            SyntaxNode owner = attribute.Parent!.Parent!;
            var (name, modifiers, parameters) = owner switch
            {
                MethodDeclarationSyntax method => (method.Identifier, method.Modifiers, method.ParameterList),
                LocalFunctionStatementSyntax local => (local.Identifier, local.Modifiers, local.ParameterList),
                _ => default,
            };
            if (parameters?.Parameters is [var only] && only.Modifiers.Any(SyntaxKind.ParamsKeyword))
            {
                SyntaxNode? body = owner.ChildNodes().FirstOrDefault(part => part is BlockSyntax or ArrowExpressionClauseSyntax);
                int start = body?.SpanStart ?? owner.GetLastToken().SpanStart;
                yield return new Declaration(attribute, name, modifiers, TextSpan.FromBounds(start, owner.Span.End));
            }
        }
    }

    /// <summary>Whether the call names a declared intrinsic, or an <c>il</c> that nothing declares.</summary>
    internal static bool IsCalledBy(InvocationExpressionSyntax call, SemanticModel model)
    {
        if (call.Expression is not SimpleNameSyntax { Identifier.ValueText: var name })
        {
            return model.GetMemberGroup(call.Expression).Any(IsIntrinsic);
        }
        var found = model.LookupSymbols(call.SpanStart, name: name);
        return found.Any(IsIntrinsic) || name == CallScanner.SuppliedName && !found.Any(CanBeCalled);
    }

    private static bool IsAttribute(string? name) => name is AttributeName or AttributeName + "Attribute";

    private static bool IsIntrinsic(ISymbol symbol) =>
        symbol is IMethodSymbol { Parameters: [{ IsParams: true }] }
            && symbol.GetAttributes().Any(attribute => IsAttribute(attribute.AttributeClass?.Name));

    private static bool CanBeCalled(ISymbol symbol) => symbol switch
    {
        ILocalSymbol local => IsCallable(local.Type),
        IParameterSymbol parameter => IsCallable(parameter.Type),
        IFieldSymbol field => IsCallable(field.Type),
        IPropertySymbol property => IsCallable(property.Type),
        _ => symbol is IMethodSymbol or IEventSymbol,
    };

    private static bool IsCallable(ITypeSymbol type) => type.TypeKind is TypeKind.Delegate or TypeKind.FunctionPointer or TypeKind.Dynamic;
}
