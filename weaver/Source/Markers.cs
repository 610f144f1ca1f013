using System.Collections.Immutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Kiln.Weaver;

/// <summary>What a marker stands for. <paramref name="Scope"/> lists the type parameters whose numbers its call reveals.</summary>
internal sealed record Marker(ImmutableArray<Step> Steps, ImmutableArray<ITypeParameterSymbol> Scope)
{
    /// <summary>For each label of a <c>switch</c> after the first, the operation that it belongs to.</summary>
    internal Operation? CaseOf { get; init; }
}

/// <summary>
/// The program with markers in place of its inline IL. <paramref name="Symbols"/> is where the steps' symbols come from.
/// </summary>
internal sealed record MarkedProgram(
    CSharpCompilation Compilation, Dictionary<SyntaxTree, EditedFile> Files, List<Marker> Markers, CSharpCompilation Symbols);

/// <summary>
/// The methods that the rewritten C# calls. Each takes a marker's number last, so in IL a marker is <c>ldc.i4</c> and then
/// one call, or two where the first takes a value and returns the number.
/// </summary>
internal static class Markers
{
    internal const string Class = "__InlineIL";
    internal const string TagAttribute = "__InlineILCallee";

    /// <summary>Followed by a conditional jump.</summary>
    internal const string Branch = "Branch";

    /// <summary>The size of a <c>stackalloc</c>, before which Roslyn empties its own stack.</summary>
    internal const string Size = "Size";

    /// <summary>These carry through <c>__makeref</c> what cannot be a type argument. The <c>mkrefany</c> is left out.</summary>
    internal const string Wrapped = "Wrapped", ToWrap = "ToWrap";

    /// <summary>
    /// The class with these type parameters in its argument. Roslyn renumbers a method's type parameters in its lambdas and
    /// state machines, and the emitted signature shows how.
    /// </summary>
    internal static string ClassFor(IEnumerable<ITypeParameterSymbol> scope) =>
        $"{Class}<{scope.Reverse().Aggregate("object", (rest, parameter) => $"{Class}<@{parameter.Name}, {rest}>")}>";

    internal static string Source(CSharpCompilation compilation)
    {
        bool allowsRefStructs = compilation.LanguageVersion >= LanguageVersion.CSharp13
            && compilation.SupportsRuntimeCapability(RuntimeCapability.ByRefLikeGenerics);
        string Any(string parameter) => allowsRefStructs ? $"where {parameter} : allows ref struct" : "";
        const string Pointers = """
            internal static unsafe int Value(void* value, int marker) => throw null;
            internal static unsafe void* Pointer(int marker) => throw null;
            """;
        return $$"""
            internal sealed class {{TagAttribute}} : System.Attribute { internal {{TagAttribute}}(int tag) { } }
            internal sealed class {{Class}}<TFirst, TRest> {{Any("TFirst")}} { }
            internal static class {{Class}}<TScope>
            {
                internal static int Value<T>(T value, int marker) {{Any("T")}} => throw null;
                internal static int Value(System.TypedReference value, int marker) => throw null;
                internal static int Value(System.RuntimeArgumentHandle value, int marker) => throw null;
                internal static int In<T>(in T variable, int marker) {{Any("T")}} => throw null;
                internal static int Out<T>(out T variable, int marker) {{Any("T")}} => throw null;
                internal static int {{Wrapped}}(System.TypedReference variable, int marker) => throw null;

                internal static void Done(int marker) => throw null;
                internal static T Give<T>(int marker) {{Any("T")}} => throw null;
                internal static ref T Reference<T>(int marker) {{Any("T")}} => throw null;
                internal static ref byte {{ToWrap}}(int marker) => throw null;
                internal static bool {{Branch}}(int marker) => throw null;
                internal static int {{Size}}(int marker) => throw null;
                {{(compilation.Options.AllowUnsafe ? Pointers : "")}}
            }
            """;
    }
}
