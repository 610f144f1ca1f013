using System.Globalization;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;

namespace Kiln.Weaver;

internal sealed record Note(Location Place, string Text);

/// <summary>A fault in the user's inline IL.</summary>
internal sealed class Mistake(Location place, string message, params Note[] notes) : Exception(message)
{
    internal Location Place => place;

    internal Note[] Notes => notes;
}

/// <summary>Errors and warnings in csc's form. An error also shows its line.</summary>
internal sealed class Report(CommandLineArguments arguments)
{
    private const int ExcerptWidth = 160;

    private readonly List<(Location Place, string Text)> errors = [];
    private readonly List<string> warnings = [];

    /// <summary>
    /// MSBuild passes on only the first line of an error, so kiln reads them from this file. That it exists also tells
    /// the project's next build that there is inline IL.
    /// </summary>
    private readonly string? copy = Environment.GetEnvironmentVariable("KILN_WEAVER_REPORTS") is { } folder
        ? Path.Combine(folder, arguments.CompilationName + ".txt")
        : null;

    internal bool HasErrors => errors.Count > 0;

    internal void Add(Mistake mistake)
    {
        var notes =
            mistake.Notes.Where(note => note.Place.IsInSource && note.Place != mistake.Place).DistinctBy(note => note.Place);
        string explained = string.Concat(notes.Select(note => Show(note.Place, "note: " + note.Text)));
        errors.Add((mistake.Place, Show(mistake.Place, "error: " + mistake.Message) + explained));
    }

    internal void Add(IEnumerable<Diagnostic> diagnostics, Func<SyntaxTree, EditedFile?> editsOf)
    {
        foreach (Diagnostic diagnostic in diagnostics.Where(
            diagnostic => !diagnostic.IsSuppressed && diagnostic.Severity >= DiagnosticSeverity.Warning))
        {
            Location place = diagnostic.Location;
            place = place.SourceTree is { } tree && editsOf(tree) is { } file ? file.Original(place.SourceSpan) : place;
            string text = $"{diagnostic.Id}: {diagnostic.GetMessage(CultureInfo.InvariantCulture)}";
            if (diagnostic.Severity == DiagnosticSeverity.Error)
            {
                errors.Add((place, Show(place, "error " + text)));
            }
            else
            {
                warnings.Add($"{Heading(place)}warning {text}\n");
            }
        }
    }

    /// <summary>Prints the report, and gives the exit code.</summary>
    internal int Finish()
    {
        var ordered = errors.OrderBy(
            error => error.Place.SourceTree?.FilePath, StringComparer.Ordinal).ThenBy(error => error.Place.SourceSpan.Start);
        string text = string.Concat(ordered.Select(error => error.Text).Distinct());
        Console.Write(HasErrors ? text : string.Concat(warnings.Distinct()));
        if (copy is not null)
        {
            File.WriteAllText(copy, text);
        }
        return HasErrors ? 1 : 0;
    }

    /// <summary>Leaves the compilation to csc.</summary>
    internal int? Withdraw()
    {
        if (copy is not null)
        {
            File.Delete(copy);
        }
        return null;
    }

    private string Show(Location place, string text) => $"{Heading(place)}{text}\n{Excerpt(place)}";

    private string Heading(Location place)
    {
        if (place.GetMappedLineSpan() is not { IsValid: true } lines)
        {
            return "";
        }
        string folder = arguments.BaseDirectory + "/";
        bool isShortened = !arguments.PrintFullPaths && lines.Path.StartsWith(folder, StringComparison.Ordinal);
        return $"{lines.Path[(isShortened ? folder.Length : 0)..]}({lines.StartLinePosition.Line + 1},{lines.StartLinePosition.Character + 1}): ";
    }

    private static string Excerpt(Location place)
    {
        if (place.SourceTree?.GetText() is not { } source)
        {
            return "";
        }
        TextSpan span = place.SourceSpan;
        TextLine line = source.Lines.GetLineFromPosition(span.Start);
        int start = Math.Max(line.Start, span.Start - ExcerptWidth / 2), end = Math.Min(line.End, start + ExcerptWidth);
        string shown = source.ToString(TextSpan.FromBounds(start, end)),
        number = $"{place.GetMappedLineSpan().StartLinePosition.Line + 1,5}";
        var underline = new StringBuilder();
        foreach (char letter in shown.Take(span.Start - start))
        {
            underline.Append(letter == '\t' ? '\t' : ' ');
        }
        underline.Append('^', Math.Max(1, Math.Min(span.End, end) - span.Start));
        return $"{number} | {shown}\n{new string(' ', number.Length)} | {underline}\n";
    }
}
