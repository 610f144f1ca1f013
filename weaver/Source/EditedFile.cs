using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Text;

namespace Kiln.Weaver;

/// <summary>A source file with some of its text replaced. Every line keeps its number, and positions map both ways.</summary>
internal sealed class EditedFile
{
    /// <summary>In the order of the file.</summary>
    private readonly List<(TextSpan Before, TextSpan After)> edits = [];

    internal EditedFile(SyntaxTree written, IEnumerable<TextChange> changes)
    {
        Written = written;
        SourceText source = written.GetText();
        var text = new System.Text.StringBuilder();
        int copied = 0;
        foreach (TextChange change in changes.OrderBy(change => change.Span.Start).ThenBy(change => change.Span.Length))
        {
            text.Append(source.ToString(TextSpan.FromBounds(copied, change.Span.Start)));
            int start = text.Length;
            int lostLines =
                source.Lines.IndexOf(change.Span.End) - source.Lines.IndexOf(change.Span.Start) - change.NewText!.Count('\n');
            text.Append(change.NewText).Append('\n', Math.Max(0, lostLines));
            edits.Add((change.Span, TextSpan.FromBounds(start, text.Length)));
            copied = change.Span.End;
        }
        text.Append(source.ToString(TextSpan.FromBounds(copied, source.Length)));
        Tree = CSharpSyntaxTree.ParseText(
            SourceText.From(text.ToString(), source.Encoding, source.ChecksumAlgorithm), (CSharpParseOptions)written.Options,
            written.FilePath);
    }

    /// <summary>The file as the user wrote it.</summary>
    internal SyntaxTree Written { get; }

    internal SyntaxTree Tree { get; }

    /// <summary>What a span of the edited text comes from. Any part of a replacement stands for all that it replaced.</summary>
    internal Location Original(TextSpan span)
    {
        int start = Map(span.Start, edit => (edit.After, edit.Before), isEnd: false);
        return Written.GetLocation(
            TextSpan.FromBounds(start, Math.Max(start, Map(span.End, edit => (edit.After, edit.Before), isEnd: true))));
    }

    /// <summary>Where a position of the written text is now.</summary>
    internal int Edited(int position) => Map(position, edit => edit, isEnd: false);

    /// <summary>The compilation with these files in place of the written ones.</summary>
    internal static CSharpCompilation Apply(CSharpCompilation compilation, IEnumerable<EditedFile> files) =>
        files.Aggregate(compilation, (edited, file) => edited.ReplaceSyntaxTree(file.Written, file.Tree));

    private int Map(int position, Func<(TextSpan Before, TextSpan After), (TextSpan From, TextSpan To)> direction, bool isEnd)
    {
        // The number of edits that start at or before the character in question.
        int low = 0, high = edits.Count, character = isEnd ? position - 1 : position;
        while (low < high)
        {
            int middle = (low + high) / 2;
            (low, high) = direction(edits[middle]).From.Start <= character ? (middle + 1, high) : (low, middle);
        }
        if (low == 0)
        {
            return position;
        }
        (TextSpan from, TextSpan to) = direction(edits[low - 1]);
        return character >= from.End ? position - from.End + to.End : isEnd ? to.End : to.Start;
    }
}
