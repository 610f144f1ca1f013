using System.Reflection.Metadata;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Emit;

namespace Kiln.Weaver;

internal enum SymbolFormat { None, File, Embedded }

internal sealed record WovenAssembly(BlobBuilder Image, BlobBuilder Symbols);

/// <summary>What Roslyn emits for the marked program. Nothing reaches the disk until the inline IL has passed its checks.</summary>
internal sealed class Outputs(CSharpCommandLineArguments arguments, string fileName)
{
    private readonly Dictionary<string, byte[]> unchanged = [];

    internal byte[] Assembly { get; private set; } = [];

    /// <summary>Emitted even when no PDB is wanted, since errors take their lines from it.</summary>
    internal byte[] Symbols { get; private set; } = [];

    internal SymbolFormat SymbolFormat => arguments.EmitOptions.DebugInformationFormat == DebugInformationFormat.Embedded
        ? SymbolFormat.Embedded
        : arguments.EmitPdb ? SymbolFormat.File : SymbolFormat.None;

    /// <summary>Null when the C# has errors.</summary>
    internal static Outputs? Emit(MarkedProgram program, CSharpCommandLineArguments arguments, Report report)
    {
        var outputs = new Outputs(arguments, arguments.OutputFileName ?? program.Compilation.AssemblyName + ".dll");
        EmitResult result = outputs.Emit(program);
        report.Add(result.Diagnostics, program.Files.GetValueOrDefault);
        return result.Success ? outputs : null;
    }

    internal void Write(WovenAssembly woven)
    {
        if (SymbolFormat == SymbolFormat.File)
        {
            File.WriteAllBytes(arguments.GetPdbFilePath(fileName), woven.Symbols.ToArray());
        }
        foreach ((string path, byte[] content) in unchanged)
        {
            File.WriteAllBytes(path, content);
        }
        File.WriteAllBytes(arguments.GetOutputFilePath(fileName), woven.Image.ToArray());
    }

    private EmitResult Emit(MarkedProgram program)
    {
        string pdbPath = arguments.GetPdbFilePath(fileName);
        EmitOptions options = arguments.EmitOptions
            .WithOutputNameOverride(fileName)
            .WithDebugInformationFormat(DebugInformationFormat.PortablePdb)
            .WithPdbFilePath(program.Compilation.Options.SourceReferenceResolver?.NormalizePath(pdbPath, null) ?? pdbPath);
        var embedded = arguments.EmbeddedFiles.Select(file => file.Path).Distinct()
            .Select(path => EmbeddedText.FromSource(path, Inputs.ReadText(path, arguments)));

        using MemoryStream assembly = new(), symbols = new();
        using MemoryStream? documentation = arguments.DocumentationPath is null ? null : new();
        using MemoryStream? reference = arguments.OutputRefFilePath is null ? null : new();
        using FileStream? sourceLink = arguments.SourceLink is null ? null : File.OpenRead(arguments.SourceLink);
        EmitResult result = program.Compilation.Emit(
            assembly, symbols, documentation, manifestResources: arguments.ManifestResources, options: options,
            sourceLinkStream: sourceLink, embeddedTexts: [.. embedded], metadataPEStream: reference);

        (Assembly, Symbols) = (assembly.ToArray(), symbols.ToArray());
        if (documentation is not null)
        {
            unchanged[arguments.DocumentationPath!] = documentation.ToArray();
        }
        if (reference is not null)
        {
            unchanged[arguments.OutputRefFilePath!] = reference.ToArray();
        }
        return result;
    }
}
