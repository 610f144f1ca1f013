using System.Globalization;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Kiln.Weaver;

/// <summary>A local or parameter, under the name that the rewritten C# uses.</summary>
internal sealed record Variable(string Name, ITypeSymbol Type, RefKind RefKind, ISymbol Symbol)
{
    internal StackType Held => StackType.Of(Type, RefKind);
}

/// <summary>
/// Binds the operands of <c>ldloc</c>, <c>ldarg</c> and their relatives. Numbers count declarations in the source.
/// </summary>
internal static class Variables
{
    internal static Variable Bind(Site site)
    {
        bool wantsLocal = site.Opcode.Family.Contains("loc", StringComparison.Ordinal);
        string? name = NumberIn(site) is int number ? NameOf(site, number, wantsLocal) : null;
        ExpressionSyntax? operand = name is null ? site.Expression : SyntaxFactory.ParseExpression(name);
        return (operand is IdentifierNameSyntax or ThisExpressionSyntax ? site.Bind(operand).Symbol : null) switch
        {
            ILocalSymbol local when wantsLocal => new Variable(operand!.ToString(), local.Type, local.RefKind, local),
            IParameterSymbol parameter when !wantsLocal => new Variable(
                operand!.ToString(), parameter.Type, parameter.IsThis && parameter.Type.IsValueType
                    ? RefKind.Ref
                    : parameter.RefKind, parameter),
            _ when name is not null =>
                throw site.Error($"the variable with that number, '{name.TrimStart('@')}', is not in scope here"),
            _ => throw site.WrongOperand(wantsLocal ? "a local variable" : "a parameter"),
        };
    }

    private static int? NumberIn(Site site) => char.IsAsciiDigit(site.Opcode.Name[^1])
        ? int.Parse(site.Opcode.Suffix, CultureInfo.InvariantCulture)
        : (site.Expression as LiteralExpressionSyntax)?.Token.Value as int?;

    private static string NameOf(Site site, int number, bool isLocal)
    {
        List<string> names = [.. isLocal ? Locals(site) : Parameters(site)];
        string noun = isLocal ? "local" : "argument";
        return number < names.Count
            ? names[number]
            : throw site.Error($"there is no {noun} {number}: they count from 0, and this method has {names.Count}");
    }

    private static IEnumerable<string> Parameters(Site site)
    {
        if (site.Enclosing is not IMethodSymbol method)
        {
            return [];
        }
        IEnumerable<string> declared = method.Parameters.Select(parameter => "@" + parameter.Name);
        return method.IsStatic || method.MethodKind is MethodKind.LocalFunction or MethodKind.AnonymousFunction
            ? declared
            : declared.Prepend(method.ContainingType.ExtensionParameter is { } receiver ? "@" + receiver.Name : "this");
    }

    private static IEnumerable<string> Locals(Site site)
    {
        static bool IsFunction(SyntaxNode node) =>
            node is AnonymousFunctionExpressionSyntax or LocalFunctionStatementSyntax or AccessorDeclarationSyntax or CompilationUnitSyntax
            or MemberDeclarationSyntax and not GlobalStatementSyntax;
        SyntaxNode function = site.Call.Syntax.Ancestors().First(IsFunction);
        return function.DescendantNodes(node => node == function || !IsFunction(node))
            .Select(node => node switch
            {
                VariableDeclaratorSyntax { Parent.Parent: not LocalDeclarationStatementSyntax { IsConst: true } } variable =>
                    variable.Identifier,
                SingleVariableDesignationSyntax variable => variable.Identifier,
                ForEachStatementSyntax loop => loop.Identifier,
                CatchDeclarationSyntax clause => clause.Identifier,
                _ => default,
            })
            .Where(identifier => identifier.IsKind(SyntaxKind.IdentifierToken))
            .Select(identifier => "@" + identifier.ValueText);
    }
}
