using System.Reflection;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Diagnostics;
using Microsoft.CodeAnalysis.Text;

namespace Kiln.Weaver;

/// <summary>Source generators run first, so that operands can name what they write.</summary>
internal static class Generators
{
    internal static CSharpCompilation Run(CSharpCompilation compilation, CSharpCommandLineArguments arguments, Report report)
    {
        var configuration = new Configuration(arguments);
        compilation = compilation.WithOptions(compilation.Options.WithSyntaxTreeOptionsProvider(configuration));

        // Those of the SDK and the framework only complete partial declarations, and loading them takes long.
        bool hasPartial =
            compilation.SyntaxTrees.Any(tree => tree.GetText().ToString().Contains("partial", StringComparison.Ordinal));
        string installation = Path.GetDirectoryName(Environment.ProcessPath) + "/";
        var loader = new Loader();
        ISourceGenerator[] generators =
        [
            .. arguments.AnalyzerReferences
                .Select(reference => Path.GetFullPath(reference.FilePath))
                .Distinct()
                .Where(path => hasPartial || !path.StartsWith(installation, StringComparison.Ordinal))
                .SelectMany(path => new AnalyzerFileReference(path, loader).GetGenerators(LanguageNames.CSharp)),
        ];
        if (generators.Length == 0)
        {
            return compilation;
        }
        var texts = arguments.AdditionalFiles.Select(file => new AdditionalFile(file.Path, arguments));
        var options =
            new GeneratorDriverOptions(baseDirectory: arguments.GeneratedFilesOutputDirectory ?? arguments.OutputDirectory);
        CSharpGeneratorDriver.Create(generators, texts, arguments.ParseOptions, configuration.ForGenerators, options)
            .RunGeneratorsAndUpdateCompilation(compilation, out Compilation completed, out var diagnostics);
        report.Add(diagnostics, _ => null);
        return (CSharpCompilation)completed;
    }

    private sealed class AdditionalFile(string path, CommandLineArguments arguments) : AdditionalText
    {
        public override string Path => path;

        public override SourceText GetText(CancellationToken cancellationToken = default) => Inputs.ReadText(path, arguments);
    }

    /// <summary><see cref="Assembly.LoadFrom(string)"/> finds a generator's dependencies beside it.</summary>
    private sealed class Loader : IAnalyzerAssemblyLoader
    {
        public void AddDependencyLocation(string fullPath) { }

        public Assembly LoadFromPath(string fullPath) => Assembly.LoadFrom(fullPath);
    }
}
