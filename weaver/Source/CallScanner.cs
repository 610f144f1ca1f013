using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Kiln.Weaver;

/// <summary>What looks like <c>il(opcode, operand)</c>. The spans are in the written file; a missing part is empty.</summary>
internal sealed record Candidate(int NameStart, TextSpan Arguments, string Spelling, TextSpan Opcode, TextSpan Operand);

/// <summary>
/// Finds calls among Roslyn's tokens. Its syntax tree is of no use yet: an operand such as <c>int[]</c> is no
/// expression, and the parser's recovery from that can tear the rest of the method apart.
/// </summary>
internal static class CallScanner
{
    internal const string SuppliedName = "il";

    internal static bool MayUseInlineIL(SyntaxTree tree) => MentionsAttribute(tree) || Scan(tree, [SuppliedName], []).Any();

    internal static bool MentionsAttribute(SyntaxTree tree) =>
        tree.GetText().ToString().Contains(Intrinsics.AttributeName, StringComparison.Ordinal);

    /// <summary>
    /// The outermost calls that have one of these names or start with an opcode, since a library may declare an intrinsic
    /// under any name. Those whose name starts at a position in <paramref name="ordinary"/> are known to be something else.
    /// </summary>
    internal static IEnumerable<Candidate> Scan(SyntaxTree tree, HashSet<string> names, HashSet<int> ordinary)
    {
        List<SyntaxToken> tokens = Tokens(tree);
        for (int name = 0; name + 2 < tokens.Count; name++)
        {
            if (!tokens[name].IsKind(SyntaxKind.IdentifierToken) || ordinary.Contains(tokens[name].SpanStart))
            {
                continue;
            }
            bool isNamed = names.Contains(tokens[name].ValueText);
            int open = AfterTypeArguments(tokens, name + 1);
            if (open + 1 >= tokens.Count || !tokens[open].IsKind(SyntaxKind.OpenParenToken)
                || tokens[open + 1].IsKind(SyntaxKind.ParamsKeyword)
                || !isNamed && !tokens[open + 1].IsKind(SyntaxKind.IdentifierToken)
                || Enclosed(tokens, open) is not (int comma, int close))
            {
                continue;
            }
            string spelling = string.Concat(
                tokens[(open + 1)..comma].Select(token => token.IsKind(SyntaxKind.IdentifierToken) ? token.ValueText : token.Text));
            if (isNamed || Opcode.Named(spelling) is not null)
            {
                TextSpan Between(int before, int after) => after - before > 1
                    ? TextSpan.FromBounds(tokens[before + 1].SpanStart, tokens[after - 1].Span.End)
                    : new(tokens[after].SpanStart, 0);
                yield return new Candidate(
                    tokens[name].SpanStart, Between(open, close), spelling, Between(open, comma), Between(comma, close));
                name = close;
            }
        }
    }

    private static List<SyntaxToken> Tokens(SyntaxTree tree)
    {
        var tokens = new List<SyntaxToken>();
        void AddSkipped(SyntaxTriviaList trivia) => tokens.AddRange(
            trivia.Where(piece => piece.IsKind(SyntaxKind.SkippedTokensTrivia))
                .SelectMany(piece => ((SkippedTokensTriviaSyntax)piece.GetStructure()!).Tokens));
        foreach (SyntaxToken token in tree.GetRoot().DescendantTokens())
        {
            if (token.HasStructuredTrivia)
            {
                AddSkipped(token.LeadingTrivia);
            }
            tokens.Add(token);
            if (token.HasStructuredTrivia)
            {
                AddSkipped(token.TrailingTrivia);
            }
        }
        tokens.RemoveAll(token => token.Span.IsEmpty);
        return tokens;
    }

    private static int AfterTypeArguments(List<SyntaxToken> tokens, int start)
    {
        for (int next = start, depth = 0; next < tokens.Count; next++)
        {
            SyntaxKind kind = tokens[next].Kind();
            depth += kind == SyntaxKind.LessThanToken ? 1 : kind == SyntaxKind.GreaterThanToken ? -1 : 0;
            if (depth <= 0 || kind is SyntaxKind.SemicolonToken or SyntaxKind.OpenBraceToken)
            {
                return depth == 0 && next > start ? next + 1 : start;
            }
        }
        return start;
    }

    /// <summary>
    /// The closing parenthesis and the comma after the first argument. Without a comma, both are the parenthesis.
    /// </summary>
    private static (int Comma, int Close)? Enclosed(List<SyntaxToken> tokens, int open)
    {
        int? comma = null;
        for (int next = open, depth = 0; next < tokens.Count; next++)
        {
            switch (tokens[next].Kind())
            {
                case SyntaxKind.OpenParenToken or SyntaxKind.OpenBraceToken or SyntaxKind.OpenBracketToken:
                    depth++;
                    break;
                case SyntaxKind.CloseParenToken or SyntaxKind.CloseBraceToken or SyntaxKind.CloseBracketToken when --depth == 0:
                    return tokens[next].IsKind(SyntaxKind.CloseParenToken) ? (comma ?? next, next) : null;
                case SyntaxKind.CommaToken when depth == 1:
                    comma ??= next;
                    break;
                case SyntaxKind.SemicolonToken when depth == 1:
                    return null;
            }
        }
        return null;
    }
}
