using System.Collections.Immutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Kiln.Weaver;

/// <summary>Binds operands that name fields and methods. They are only looked at, never compiled, so none of them runs.</summary>
internal static class Members
{
    internal static IFieldSymbol? Field(Site site) =>
        site.Expression is { } name and (SimpleNameSyntax or MemberAccessExpressionSyntax)
        && Named(site, name) is [IFieldSymbol { IsConst: false } field] ? field.CorrespondingTupleField ?? field : null;

    internal static Callee? Method(Site site) => site.Expression switch
    {
        null => null,
        AssignmentExpressionSyntax assignment when assignment.IsKind(SyntaxKind.SimpleAssignmentExpression) =>
            Accessor(site, assignment.Left, "Set"),
        RefExpressionSyntax reference => Accessor(site, reference.Expression, "Address"),
        ElementAccessExpressionSyntax element => Accessor(site, element, "Get"),
        ArrayCreationExpressionSyntax creation => site.TypeOf(creation) is IArrayTypeSymbol array
            ? ArrayMethod(site, array, WellKnownMemberNames.InstanceConstructorName)
            : null,
        ObjectCreationExpressionSyntax creation when site.BindType(creation.Type) is { TypeKind: TypeKind.Delegate } type =>
            Constructor(site, type),
        var name and (SimpleNameSyntax or MemberAccessExpressionSyntax) => Accessor(site, name, "Get") ?? Group(site, name),
        var sample => Sample(site, sample),
    };

    /// <summary>The one constructor of a type.</summary>
    internal static Callee Constructor(Site site, ITypeSymbol type) => type is IArrayTypeSymbol array
        ? ArrayMethod(site, array, WellKnownMemberNames.InstanceConstructorName)
        : Single(
            site,
            [.. ((type as INamedTypeSymbol)?.InstanceConstructors ?? []).Where(
                method => !IsZeroing(method) && site.Model.IsAccessible(site.Position, method))])
            ?? throw site.OperandError($"{StackType.Of(type)} has no constructor that is accessible here");

    private static Callee? Group(Site site, ExpressionSyntax name)
    {
        IEnumerable<IMethodSymbol> methods = Named(site, name).OfType<IMethodSymbol>();
        if (((name as MemberAccessExpressionSyntax)?.Name ?? name) is GenericNameSyntax { TypeArgumentList.Arguments: var written })
        {
            ITypeSymbol[] arguments = [.. written.Select(
                argument => site.BindType(argument) ?? throw site.OperandError($"'{argument}' is not a type that is known here"))];
            return Single(
                site,
                [.. methods.Where(method => method.Arity == arguments.Length).Select(
                    method => method.ConstructedFrom.Construct(arguments))]);
        }
        Callee? callee = Single(site, [.. methods]);
        return callee?.Symbol is { Arity: > 0 }
            ? throw site.OperandError($"{callee} needs its type arguments, or a sample call that implies them")
            : callee;
    }

    private static Callee? Single(Site site, ImmutableArray<IMethodSymbol> methods) => methods.Length switch
    {
        0 => null,
        1 => Described(site, methods[0]),
        _ =>
            throw site.OperandError(
                $"'{site.Call.Operand}' has {methods.Length} overloads; choose one with a sample call, such as {SampleOf(site, methods)}"),
    };

    private static string SampleOf(Site site, ImmutableArray<IMethodSymbol> methods)
    {
        IMethodSymbol method = methods.FirstOrDefault(
            method => method.Parameters.Length > 0 && method.Parameters.All(parameter => parameter.RefKind == RefKind.None))
            ?? methods[0];
        string arguments = string.Join(", ", method.Parameters.Select(parameter => $"default({StackType.Of(parameter.Type)})"));
        return $"{(method.MethodKind == MethodKind.Constructor ? "new " : "")}{site.Call.Operand}({arguments})";
    }

    /// <summary>A call, a construction, or a use of an operator or event.</summary>
    private static Callee? Sample(Site site, ExpressionSyntax sample)
    {
        SymbolInfo found = site.Bind(sample);
        ISymbol? symbol = found.Symbol;
        if (symbol is null && sample is InvocationExpressionSyntax call && OnInstance(site, call.Expression) is { } member)
        {
            symbol = site.Bind(call.WithExpression(member)).Symbol;
        }
        if (symbol is IMethodSymbol { MethodKind: MethodKind.BuiltinOperator } builtIn)
        {
            // Those of string and decimal are methods all the same.
            symbol = builtIn.ContainingType?.GetMembers(builtIn.Name).OfType<IMethodSymbol>().FirstOrDefault(declared =>
                declared.Parameters.Select(parameter => parameter.Type)
                    .SequenceEqual(builtIn.Parameters.Select(parameter => parameter.Type), SymbolEqualityComparer.Default));
        }
        if (symbol is IMethodSymbol { MethodKind: not MethodKind.AnonymousFunction } method)
        {
            return Described(site, method);
        }
        return found.CandidateReason is CandidateReason.OverloadResolutionFailure or CandidateReason.Ambiguous
            ? throw site.OperandError($"the arguments of '{site.Call.Operand}' do not pick one method; the candidates are "
                + string.Join(
                    ", ",
                    found.CandidateSymbols.Select(
                        candidate => candidate.ToDisplayString(SymbolDisplayFormat.CSharpShortErrorMessageFormat))))
            : null;
    }

    private static Callee? Accessor(Site site, ExpressionSyntax target, string arrayMethod)
    {
        if (target is ElementAccessExpressionSyntax element && site.TypeOf(element.Expression) is IArrayTypeSymbol array)
        {
            return ArrayMethod(site, array, arrayMethod);
        }
        for (var property = Named(site, target) is [IPropertySymbol only] ? only : null; property is not null; property = property.OverriddenProperty)
        {
            if ((arrayMethod == "Set" ? property.SetMethod : property.GetMethod) is { } accessor)
            {
                return site.Model.IsAccessible(site.Position, accessor)
                    ? Described(site, accessor)
                    : throw site.OperandError($"{Callee.Of(accessor)} is not accessible here");
            }
        }
        return null;
    }

    private static Callee ArrayMethod(Site site, IArrayTypeSymbol array, string name)
    {
        if (array.IsSZArray)
        {
            throw site.OperandError(
                "an array of one dimension has instructions in place of methods: newarr, ldelem, stelem and ldelema");
        }
        StackType element = StackType.Of(array.ElementType);
        ImmutableArray<StackType> indexes =
            [.. Enumerable.Repeat(StackType.Of(site.Model.Compilation.GetSpecialType(SpecialType.System_Int32)), array.Rank)];
        StackType? result = name switch { "Get" => element, "Address" => StackType.Of(array.ElementType, RefKind.Ref), _ => null };
        return new Callee(array, name, HasThis: true, name == "Set" ? indexes.Add(element) : indexes, result);
    }

    private static Callee Described(Site site, IMethodSymbol method) => method switch
    {
        _ when IsZeroing(method) =>
            throw site.OperandError(
                $"{StackType.Of(method.ContainingType)} has no constructor without parameters; initobj zeroes a struct"),
        { ContainingType.IsExtension: true, MethodKind: not MethodKind.LocalFunction } => throw site.OperandError(
            $"name a member of an extension block through its static form, as in {method.ContainingType.ContainingType.Name}.{method.Name}"),
        _ => Callee.Of(method.GetConstructedReducedFrom() ?? method),
    };

    /// <summary>The constructor that C# imagines for a struct.</summary>
    private static bool IsZeroing(IMethodSymbol method) =>
        method is { MethodKind: MethodKind.Constructor, IsImplicitlyDeclared: true, Parameters: [], ContainingType.IsValueType: true };

    /// <summary>What a name may mean, whether or not C# could use it as a value here.</summary>
    private static ImmutableArray<ISymbol> Named(Site site, ExpressionSyntax name)
    {
        ImmutableArray<ISymbol> Meanings(SymbolInfo found) =>
            found.Symbol is { } symbol
                ? [symbol]
                : [.. found.CandidateSymbols.Where(candidate => site.Model.IsAccessible(site.Position, candidate))];
        ImmutableArray<ISymbol> meanings = Meanings(site.Bind(name));
        return meanings.IsEmpty && OnInstance(site, name) is { } member ? Meanings(site.Bind(member)) : meanings;
    }

    /// <summary><c>default(Type).Member</c> for <c>Type.Member</c>, since an instruction finds its instance on the stack.</summary>
    private static MemberAccessExpressionSyntax? OnInstance(Site site, ExpressionSyntax member)
    {
        (string? owner, SimpleNameSyntax? name) = member switch
        {
            MemberAccessExpressionSyntax access => (access.Expression.ToString(), access.Name),
            SimpleNameSyntax simple =>
                (site.Enclosing.ContainingType?.ToDisplayString(SymbolDisplayFormat.FullyQualifiedFormat), simple),
            _ => default,
        };
        return owner is null || site.BindType(owner) is null
            ? null
            : SyntaxFactory.MemberAccessExpression(
                SyntaxKind.SimpleMemberAccessExpression, SyntaxFactory.DefaultExpression(SyntaxFactory.ParseTypeName(owner)),
                name!);
    }
}
