using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Kiln.Weaver;

internal static class Pipeline
{
    /// <summary>The exit code, or null when there is no inline IL and the stock compiler should do the work.</summary>
    internal static int? Run(string[] commandLine)
    {
        CSharpCommandLineArguments arguments =
            CSharpCommandLineParser.Default.Parse(commandLine, Environment.CurrentDirectory, sdkDirectory: null);
        var report = new Report(arguments);
        try
        {
            if (Inputs.Read(arguments) is not { } written || !written.SyntaxTrees.Any(CallScanner.MayUseInlineIL))
            {
                return report.Withdraw();
            }
            if (Discovery.Of(Generators.Run(written, arguments, report)) is not { } discovery)
            {
                return report.Withdraw();
            }
            report.Add(discovery.SyntaxErrors, _ => null);
            if (!report.HasErrors)
            {
                Compile(new Rewriter(discovery, report), arguments, report);
            }
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            report.Add(new Mistake(Location.None, failure.Message));
        }
        return report.Finish();
    }

    private static void Compile(Rewriter rewriter, CSharpCommandLineArguments arguments, Report report)
    {
        MarkedProgram program = rewriter.Rewrite();
        if (report.HasErrors || Outputs.Emit(program, arguments, report) is not { } outputs)
        {
            return;
        }
        using var image = new PEReader(new MemoryStream(outputs.Assembly));
        using var symbols = MetadataReaderProvider.FromPortablePdbStream(new MemoryStream(outputs.Symbols));
        var assembly = new AssemblyCopy(image);
        var pdb = new PdbCopy(symbols.GetMetadataReader(), program.Files);
        var bodies = new MethodWeaver(image, assembly.Metadata, pdb, program).WeaveAll(report);
        if (!report.HasErrors)
        {
            outputs.Write(assembly.Write(bodies, pdb, outputs.SymbolFormat));
        }
    }
}
