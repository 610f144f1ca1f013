using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Text;

namespace Kiln.Weaver;

/// <summary>The compilation that a command line describes.</summary>
internal static class Inputs
{
    /// <summary>Null when the command line or a file is faulty, which csc explains best.</summary>
    internal static CSharpCompilation? Read(CSharpCommandLineArguments arguments)
    {
        if (arguments.Errors.Any(error => error.Severity == DiagnosticSeverity.Error))
        {
            return null;
        }
        try
        {
            SyntaxTree Parse(CommandLineSourceFile file) =>
                CSharpSyntaxTree.ParseText(ReadText(file.Path, arguments), arguments.ParseOptions, file.Path);
            Task<SyntaxTree[]> trees = Task.Run(() => arguments.SourceFiles.DistinctBy(file => file.Path).Select(Parse).ToArray());
            MetadataReference[] references =
                [.. arguments.MetadataReferences.Select(file => MetadataReference.CreateFromFile(file.Reference, file.Properties))];
            return CSharpCompilation.Create(
                arguments.CompilationName, trees.GetAwaiter().GetResult(), references, Options(arguments));
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException or InvalidDataException)
        {
            return null;
        }
    }

    internal static SourceText ReadText(string path, CommandLineArguments arguments)
    {
        using FileStream file = File.OpenRead(path);
        return SourceText.From(
            file, arguments.Encoding, arguments.ChecksumAlgorithm, throwIfBinaryDetected: true, canBeEmbedded: true);
    }

    private static CSharpCompilationOptions Options(CSharpCommandLineArguments arguments) => arguments.CompilationOptions
        // Unoptimised code passes each condition through a variable, which would part a branch from its marker.
        .WithOptimizationLevel(OptimizationLevel.Release)
        .WithAssemblyIdentityComparer(DesktopAssemblyIdentityComparer.Default)
        .WithStrongNameProvider(new DesktopStrongNameProvider(arguments.KeyFileSearchPaths))
        .WithXmlReferenceResolver(new XmlFileResolver(arguments.BaseDirectory))
        .WithSourceReferenceResolver(new SourceFileResolver([], arguments.BaseDirectory, arguments.PathMap));
}
