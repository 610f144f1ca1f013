using System.Collections.Immutable;
using System.Globalization;
using System.Reflection.Emit;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Kiln.Weaver;

/// <summary>
/// The C# that replaces one call. Variables and jumps become C#'s own reads, assignments, <c>goto</c> and <c>return</c>, so
/// flow analysis sees them, and they stay right wherever Roslyn keeps a variable or moves a label.
/// </summary>
internal sealed class Lowering(Site site, List<Marker> markers)
{
    private readonly Call call = site.Call;
    private readonly Location place = site.Call.Place;
    private readonly ImmutableArray<ITypeParameterSymbol> scope = site.Scope;
    private readonly string marks = Markers.ClassFor(site.Scope);

    /// <summary>The label that <c>endfinally</c> jumps to.</summary>
    internal static string EndOf(FinallyClauseSyntax clause) => $"__endfinally{clause.SpanStart}";

    internal static FinallyClauseSyntax? FinallyAround(Call call) =>
        call.Syntax.Ancestors().TakeWhile(node => node is not (AnonymousFunctionExpressionSyntax or LocalFunctionStatementSyntax))
            .OfType<FinallyClauseSyntax>().FirstOrDefault();

    internal TextChange Replace(Operation operation) => site.Opcode.Family switch
    {
        "ldarg" or "ldloc" => Expression(Load(Variables.Bind(site))),
        "ldarga" or "ldloca" => Expression(LoadAddress(Variables.Bind(site))),
        "starg" or "stloc" => Expression(Store(Variables.Bind(site))),
        "br" => Statement($"{Done(new Waypoint(place))} goto {Operands.Labels(site)[0]};"),
        "leave" => Statement($"{Done(new Discard(place))} goto {Operands.Labels(site)[0]};"),
        _ when site.Opcode.Code.FlowControl == FlowControl.Cond_Branch => Statement(Branch(operation)),
        "ret" when call.Result is not null && call.Syntax.Parent is ReturnStatementSyntax or ArrowExpressionClauseSyntax =>
            Expression(Finish([])),
        "ret" => Statement(Return()),
        "throw" or "jmp" when call.Statement is not null && call.Result is null =>
            Statement($"{Done(operation)} throw new global::System.Exception();"),
        "rethrow" => Statement($"{Done(new Waypoint(place))} throw;"),
        "endfinally" when FinallyAround(call) is { } clause => Statement($"{Done(new Discard(place))} goto {EndOf(clause)};"),
        "endfinally" => throw site.Error("endfinally belongs in a finally block"),
        "endfilter" =>
            throw site.Error(
                "a filter is one C# expression, and C# ends it with endfilter itself; give the verdict as in `when (il<bool>(...))`"),
        "arglist" when site.Enclosing is not IMethodSymbol { IsVararg: true } =>
            throw site.Error("arglist belongs in a method that takes __arglist"),
        "localloc" => Expression(Allocate(operation)),
        _ => Expression(Finish([operation])),
    };

    private TextChange Expression(string text) => new(call.Syntax.Span, text);

    private TextChange Statement(string text) => call is { Statement: { } statement, Result: null }
        ? new(statement.Span, $"{{ {text} }}")
        : throw site.Error($"{site.Opcode} transfers control, so it must be a statement of its own, without a type argument");

    private string Load(Variable variable)
    {
        Receive receive = new(place, variable.Held);
        return variable switch
        {
            { RefKind: RefKind.None, Held.IsPointer: true } => Finish([receive], $"Value((void*){variable.Name}"),
            { RefKind: RefKind.None, Type.TypeKind: TypeKind.Dynamic } => Finish([receive], $"Value((object){variable.Name}"),
            { RefKind: RefKind.None } => Finish([receive], $"Value({variable.Name}"),
            { Held.IsPointer: true } => Finish([receive], $"{Markers.Wrapped}(__makeref({variable.Name})"),
            // What is done through the pointer is unknown, so it is taken to assign an `out` parameter.
            { RefKind: RefKind.Out } => Finish([receive], $"Out(out {variable.Name}"),
            _ => Finish([receive], $"In(in {variable.Name}"),
        };
    }

    private string LoadAddress(Variable variable)
    {
        Receive receive = new(place, StackType.Of(variable.Type, RefKind.Ref));
        return variable switch
        {
            { RefKind: not RefKind.None } =>
                throw site.OperandError($"'{variable.Name}' is a reference already, which {site.Opcode.Family.TrimEnd('a')} loads"),
            { Symbol: ILocalSymbol { IsConst: true } or IParameterSymbol { IsThis: true } } =>
                throw site.OperandError($"'{variable.Name}' has no address"),
            { Held.IsPointer: true } or { Type.SpecialType: SpecialType.System_TypedReference } =>
                Finish([receive], $"Value((void*)&{variable.Name}"),
            // As an `out` argument, a local would not keep its earlier value across an await or a yield.
            { Symbol: ILocalSymbol { IsForEach: false, IsUsing: false } } when !site.IsInStateMachine =>
                Finish([receive], $"Out(out {variable.Name}"),
            _ => Finish([receive], $"In(in {variable.Name}"),
        };
    }

    private string Store(Variable variable)
    {
        if (variable.Symbol is IParameterSymbol { IsThis: true })
        {
            throw site.OperandError("'this' cannot be assigned");
        }
        string assignment =
            $"{variable.Name} = {Give(new Deliver(place, variable.Held, $"the variable '{variable.Name.TrimStart('@')}'"))}";
        return call.Result is null
            ? assignment
            : Finish(Dropped(variable.Held), $"Value({(variable.Held.IsPointer ? "(void*)" : "")}({assignment})");
    }

    private string Branch(Operation operation) => string.Join(" ", Operands.Labels(site).Select((label, index) =>
    {
        string number = Mark(index == 0 ? [operation] : []);
        markers[^1] = markers[^1] with { CaseOf = index == 0 ? null : operation };
        return $"if ({marks}.{Markers.Branch}({number})) goto {label};";
    }));

    private string Return()
    {
        if (site.Enclosing is not IMethodSymbol method)
        {
            throw site.Error("ret belongs in a method");
        }
        ITypeSymbol? result = method.IsAsync ? (method.ReturnType as INamedTypeSymbol)?.TypeArguments.FirstOrDefault()
            : method.ReturnsVoid ? null
            : method.ReturnType;
        return method.IsIterator || result is null
            ? $"{Done(new Waypoint(place))} {(method.IsIterator ? "yield break" : "return")};"
            : $"return {Give(new Deliver(place, StackType.Of(result, method.RefKind), "the method's result"))};";
    }

    /// <summary>The block stays on the inline stack, and C#'s own <c>stackalloc</c> is left with nothing to do.</summary>
    private string Allocate(Operation operation)
    {
        StackType number = StackType.Of(site.Model.Compilation.GetSpecialType(SpecialType.System_Int32));
        string size = Mark([operation, new Operation(place, Opcode.Of(OpCodes.Ldc_I4_0)), new Deliver(place, number, "a size")]);
        return Finish(Dropped(number), $"Value(stackalloc byte[{marks}.{Markers.Size}({size})]");
    }

    private ImmutableArray<Step> Dropped(StackType type) =>
        [new Receive(place, type), new Operation(place, Opcode.Of(OpCodes.Pop))];

    /// <summary>
    /// The steps, and then the result of <c>il&lt;T&gt;</c>. <paramref name="taking"/> opens the call that takes a value
    /// from C#.
    /// </summary>
    private string Finish(ImmutableArray<Step> steps, string? taking = null)
    {
        if (call.Result is null)
        {
            return $"{marks}.Done({Mark(steps, taking)})";
        }
        ITypeSymbol type = (call.Result.Arguments is [var only] ? site.BindType(only.ToString()) : null)
            ?? throw new Mistake(
                call.File.GetLocation(call.Result.Span), $"'{call.Result.Arguments}' is not a type that is known here");
        var result = new Deliver(
            place, StackType.Of(type, call.GivesReference ? RefKind.Ref : RefKind.None), $"the result of il{call.Result}");
        // The user has written the `ref` already.
        return Give(result, steps, taking, call.Result.Arguments.ToString())[(call.GivesReference ? "ref ".Length : 0)..];
    }

    private string Give(Deliver value) =>
        Site.Parts(value.Type.Type).Any(part => part.IsAnonymousType || part.TypeKind == TypeKind.Error)
        ? throw site.Error($"the type of {value.Purpose} is anonymous or unknown; declare it")
        : Give(value, [], null, value.Type.Type.ToDisplayString(SymbolDisplayFormat.FullyQualifiedFormat));

    private string Give(Deliver value, ImmutableArray<Step> steps, string? taking, string type)
    {
        string argument = Mark(steps.Add(value), taking);
        return value.Type switch
        {
            { Kind: Kind.ManagedPointer, IsPointer: true } => $"ref *({type}*){marks}.Pointer({argument})",
            { Kind: Kind.ManagedPointer } => $"ref {marks}.Reference<{type}>({argument})",
            { IsPointer: true } => $"(({type}){marks}.Pointer({argument}))",
            { Type.SpecialType: SpecialType.System_TypedReference } => $"__makeref({marks}.{Markers.ToWrap}({argument}))",
            _ => $"{marks}.Give<{type}>({argument})",
        };
    }

    private string Done(Step step) => $"{marks}.Done({Mark([step])});";

    private string Mark(ImmutableArray<Step> steps, string? taking = null)
    {
        string number = markers.Count.ToString(CultureInfo.InvariantCulture);
        markers.Add(new Marker(steps, scope));
        return taking is null ? number : $"{marks}.{taking}, {number})";
    }
}
