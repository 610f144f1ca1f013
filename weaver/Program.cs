// A stand-in for csc that also compiles inline IL. It takes csc's command line, and works in three stages:
//
// Source/    binds each il(...) call, and replaces it by a call of a marker that C#'s flow analysis understands.
// Code/      finds the markers in the IL that Roslyn emits, checks the stack, and writes the instructions in their place.
// Metadata/  writes the assembly and its PDB again, with the new bodies and the tokens that they need.

using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Text;

namespace Kiln.Weaver;

internal static class Program
{
    /// <summary>The SDK's folder with csc and Roslyn's libraries.</summary>
    private static readonly string RoslynFolder = Path.Combine(AppContext.BaseDirectory, "roslyn");

    private static int Main(string[] arguments)
    {
        Console.OutputEncoding = new UTF8Encoding(false);
        AssemblyLoadContext.Default.Resolving += (context, name) =>
        {
            string path = Path.Combine(RoslynFolder, name.Name + ".dll");
            return File.Exists(path) ? context.LoadFromAssemblyPath(path) : null;
        };
        return Weave(arguments) ?? RunStockCompiler(arguments);
    }

    /// <summary>Compiling this method loads Roslyn, which only the handler above can find.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int? Weave(string[] arguments) => Pipeline.Run(arguments);

    private static int RunStockCompiler(string[] arguments)
    {
        using Process csc =
            Process.Start(Environment.ProcessPath!, [Path.Combine(RoslynFolder, "csc.dll"), "-shared", .. arguments]);
        csc.WaitForExit();
        return csc.ExitCode;
    }
}
