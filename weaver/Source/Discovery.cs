using System.Globalization;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Kiln.Weaver;

/// <summary>
/// One <c>il(...)</c>. <paramref name="Syntax"/> has no arguments, but lies at the positions of the written file.
/// </summary>
internal sealed record Call(SyntaxTree File, Candidate Text, InvocationExpressionSyntax Syntax, Optional<object?> Literal)
{
    internal Opcode? Opcode { get; } = Opcode.Named(Text.Spelling);

    internal Location Place => File.GetLocation(Syntax.Span);

    internal Location OperandPlace => Text.Operand.IsEmpty ? Place : File.GetLocation(Text.Operand);

    internal string Operand => File.GetText().ToString(Text.Operand);

    /// <summary>The <c>T</c> of <c>il&lt;T&gt;</c>.</summary>
    internal TypeArgumentListSyntax? Result =>
        (((Syntax.Expression as MemberAccessExpressionSyntax)?.Name ?? Syntax.Expression) as GenericNameSyntax)?.TypeArgumentList;

    /// <summary>Whether it is written <c>ref il&lt;T&gt;(...)</c>.</summary>
    internal bool GivesReference => Syntax.Parent is RefExpressionSyntax or ArgumentSyntax { RefKindKeyword.RawKind: not 0 };

    /// <summary>The statement that consists of just this call.</summary>
    internal ExpressionStatementSyntax? Statement => Syntax.Parent as ExpressionStatementSyntax;
}

internal sealed record SourceFile(SyntaxTree Written, List<Call> Calls, List<Declaration> Declarations);

/// <summary>The calls and declarations of intrinsics in a compilation.</summary>
internal sealed record Discovery(
    CSharpCompilation Written, List<SourceFile> Files, bool LacksAttribute, List<Diagnostic> SyntaxErrors)
{
    /// <summary>Null when there are none.</summary>
    internal static Discovery? Of(CSharpCompilation written)
    {
        IEnumerable<Declaration> declared = written.SyntaxTrees.SelectMany(Intrinsics.DeclaredIn);
        HashSet<string> names = [CallScanner.SuppliedName, .. declared.Select(declaration => declaration.Name.ValueText)];
        var ordinary = written.SyntaxTrees.ToDictionary(tree => tree, _ => new HashSet<int>());
        while (true)
        {
            // Without their arguments the calls are C#, so Roslyn can say which methods they name.
            var candidates =
                written.SyntaxTrees.ToDictionary(tree => tree, tree => CallScanner.Scan(tree, names, ordinary[tree]).ToList());
            var blanked = candidates.Where(file => file.Value.Count > 0)
                .ToDictionary(file => file.Key, file => new EditedFile(file.Key, file.Value.Select(call => Blank(file.Key, call))));
            CSharpCompilation compilation = EditedFile.Apply(written, blanked.Values);
            int knownOrdinary = ordinary.Values.Sum(positions => positions.Count);

            var (files, syntaxErrors, lacksAttribute) = (new List<SourceFile>(), new List<Diagnostic>(), false);
            foreach (SyntaxTree tree in written.SyntaxTrees)
            {
                SemanticModel model = compilation.GetSemanticModel(blanked.GetValueOrDefault(tree)?.Tree ?? tree);
                var file = new SourceFile(
                    tree, [.. Confirm(tree, candidates[tree], model, ordinary[tree])],
                    [.. Intrinsics.DeclaredIn(model.SyntaxTree)]);
                lacksAttribute |= file.Declarations.Any(
                    declaration => model.GetTypeInfo(declaration.Attribute).Type is null or IErrorTypeSymbol);
                syntaxErrors.AddRange(
                    model.SyntaxTree.GetDiagnostics().Where(error => error.Severity == DiagnosticSeverity.Error)
                        .Select(error => Relocate(error, tree)));
                if (file.Calls.Count + file.Declarations.Count > 0)
                {
                    files.Add(file);
                }
            }
            if (ordinary.Values.Sum(positions => positions.Count) == knownOrdinary)
            {
                return files.Count == 0 ? null : new Discovery(written, files, lacksAttribute, syntaxErrors);
            }
        }
    }

    private static IEnumerable<Call> Confirm(
        SyntaxTree written, List<Candidate> candidates, SemanticModel model, HashSet<int> ordinary)
    {
        foreach (Candidate candidate in candidates)
        {
            SyntaxNode? name = model.SyntaxTree.GetRoot().FindToken(candidate.NameStart).Parent;
            SyntaxNode? callee = name?.Parent is MemberAccessExpressionSyntax access && access.Name == name ? access : name;
            if (callee?.Parent is InvocationExpressionSyntax call && Intrinsics.IsCalledBy(call, model))
            {
                var literal = call.ArgumentList.Arguments is [var kept] ? model.GetConstantValue(kept.Expression) : default;
                yield return new Call(written, candidate, call, literal);
            }
            else
            {
                ordinary.Add(candidate.NameStart);
            }
        }
    }

    /// <summary>Spaces in place of the arguments. A literal stays, for Roslyn to evaluate.</summary>
    private static TextChange Blank(SyntaxTree tree, Candidate call)
    {
        SourceText source = tree.GetText();
        bool keepsOperand = Opcode.Named(call.Spelling) is { TakesLiteral: true } && !call.Operand.IsEmpty
            && !SyntaxFactory.ParseExpression(source.ToString(call.Operand)).ContainsDiagnostics;
        TextSpan span = keepsOperand ? TextSpan.FromBounds(call.Arguments.Start, call.Operand.Start) : call.Arguments;
        return new TextChange(
            span, string.Concat(source.ToString(span).Select(letter => SyntaxFacts.IsNewLine(letter) ? '\n' : ' ')));
    }

    private static Diagnostic Relocate(Diagnostic error, SyntaxTree written) => Diagnostic.Create(
        error.Id, error.Descriptor.Category, error.GetMessage(CultureInfo.InvariantCulture), error.Severity, error.DefaultSeverity,
        isEnabledByDefault: true, warningLevel: 0, location: written.GetLocation(error.Location.SourceSpan));
}
