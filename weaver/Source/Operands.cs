using System.Globalization;
using System.Reflection.Emit;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Kiln.Weaver;

/// <summary>Binds an operand as its opcode requires.</summary>
internal static class Operands
{
    /// <summary>The operand of an <see cref="Operation"/>, for an opcode that takes neither a variable nor a label.</summary>
    internal static object? Bind(Site site) => site.Opcode.Code.OperandType switch
    {
        _ when site.Opcode.TakesLiteral => Literal(site),
        OperandType.InlineType => Type(site),
        OperandType.InlineField => Field(site),
        OperandType.InlineMethod => Method(site),
        OperandType.InlineSig => Signature(site),
        OperandType.InlineTok =>
            site.OperandAsType() ?? Members.Field(site) ?? (object?)Members.Method(site)
                ?? throw site.WrongOperand("a type, a field or a method"),
        _ => null,
    };

    internal static List<string> Labels(Site site)
    {
        bool isSwitch = site.Opcode.Name == "switch";
        string wanted = isSwitch ? "a list of labels" : "a label";
        ArgumentListSyntax list = SyntaxFactory.ParseArgumentList($"({site.Call.Operand})");
        IEnumerable<SyntaxNode> items = list.Arguments.Select(argument => argument.Expression).ToList() switch
        {
            [CollectionExpressionSyntax collection] when isSwitch =>
                collection.Elements.Select(element => (element as ExpressionElementSyntax)?.Expression ?? (SyntaxNode)element),
            [ImplicitArrayCreationExpressionSyntax array] when isSwitch => array.Initializer.Expressions,
            [ArrayCreationExpressionSyntax { Initializer: { } elements }] when isSwitch => elements.Expressions,
            [TupleExpressionSyntax tuple] when isSwitch => tuple.Arguments.Select(argument => argument.Expression),
            var several => several,
        };
        string Label(SyntaxNode item) => item is not IdentifierNameSyntax name ? throw site.WrongOperand(wanted)
            : site.Model.LookupLabels(site.Position, name.Identifier.ValueText).IsEmpty
                ? throw site.OperandError($"{site.Opcode} takes {wanted}, but no label '{name}' is in scope here")
            : name.Identifier.Text;
        List<string> labels = [.. items.Select(Label)];
        return list.ContainsDiagnostics || labels.Count == 0 || labels.Count > 1 && !isSwitch
            ? throw site.WrongOperand(wanted)
            : labels;
    }

    private static object Literal(Site site)
    {
        object? value = site.Call.Literal.Value;
        Int128? integer = value switch
        {
            ulong large => large,
            sbyte or byte or short or ushort or int or uint or long or char or bool =>
                Convert.ToInt64(value, CultureInfo.InvariantCulture),
            _ => null,
        };
        long Integer(Int128 least, Int128 greatest) => integer is not { } number ? throw site.WrongOperand("an integer constant")
            : number < least || number > greatest
                ? throw site.OperandError($"{site.Opcode} takes a number from {least} to {greatest}, and {number} is outside that")
            : (long)number;
        double Real() => value is float or double
            ? Convert.ToDouble(value, CultureInfo.InvariantCulture)
            : (double?)integer ?? throw site.WrongOperand("a numeric constant");
        return site.Opcode.Name switch
        {
            "ldc.i4.s" => Integer(sbyte.MinValue, sbyte.MaxValue),
            "ldc.i4" => Integer(int.MinValue, uint.MaxValue),
            "ldc.i8" => Integer(long.MinValue, ulong.MaxValue),
            "ldc.r4" => (long)BitConverter.SingleToInt32Bits((float)Real()),
            "ldc.r8" => BitConverter.DoubleToInt64Bits(Real()),
            "no" => Integer(1, 7),
            "unaligned" =>
                Integer(1, 4) is var alignment and not 3 ? alignment : throw site.OperandError("unaligned takes 1, 2 or 4"),
            _ => value as string ?? throw site.WrongOperand("a string constant"),
        };
    }

    private static ITypeSymbol Type(Site site) => site.OperandAsType() switch
    {
        null => throw site.WrongOperand("a type"),
        { SpecialType: SpecialType.System_Void } or INamedTypeSymbol { IsUnboundGenericType: true } =>
            throw site.OperandError($"no value has the type '{site.Call.Operand}'; only ldtoken takes it"),
        { IsReferenceType: true } type when site.Opcode.Name == "unbox" =>
            throw site.OperandError(
                $"unbox takes a value type, and {StackType.Of(type)} is not one; castclass and unbox.any take it"),
        { IsRefLikeType: true } type when site.Opcode.Name is "box" or "newarr" =>
            throw site.OperandError($"{StackType.Of(type)} is a ref struct, which cannot be put on the heap"),
        var type => type,
    };

    private static IFieldSymbol Field(Site site)
    {
        IFieldSymbol field = Members.Field(site) ?? throw site.WrongOperand("a field");
        string name = site.Opcode.Name;
        return name[2] == 's' && !field.IsStatic
            ? throw site.OperandError($"{name} takes a static field; for '{field.Name}' use {name.Remove(2, 1)}")
            : field;
    }

    private static Callee Method(Site site)
    {
        string name = site.Opcode.Name;
        Callee callee = name == "newobj" && site.OperandAsType() is { } type
            ? Members.Constructor(site, type)
            : Members.Method(site)
                ?? throw site.WrongOperand(name == "newobj" ? "a sample construction or a type" : "a method or a sample call");
        string? problem = (name, callee) switch
        {
            (_, { Symbol.MethodKind: MethodKind.FunctionPointerSignature }) => "a function pointer is called with calli",
            ("newobj", { IsConstructor: false }) => $"newobj takes a constructor, and {callee} is not one",
            ("newobj", { Owner.IsAbstract: true }) => $"{callee.Owner} is abstract",
            ("callvirt" or "ldvirtftn", { HasThis: false } or { IsConstructor: true }) =>
                $"{name} takes an instance method; for {callee} use {(name == "callvirt" ? "call" : "ldftn")}",
            ("call" or "ldftn" or "jmp", { Symbol: { IsAbstract: true, IsStatic: false } }) =>
                $"{callee} is abstract, so it takes callvirt or ldvirtftn",
            ("jmp", _) => JumpProblem(site, callee),
            _ => null,
        };
        return problem is null ? callee : throw site.OperandError(problem);
    }

    private static string? JumpProblem(Site site, Callee target)
    {
        if (site.IsInStateMachine || site.Enclosing is not IMethodSymbol method
            || method.MethodKind == MethodKind.AnonymousFunction
            || method is { MethodKind: MethodKind.LocalFunction, IsStatic: false })
        {
            return "jmp passes on the method's own arguments, which C# changes in lambdas, iterators, "
                + "async methods and local functions that are not static";
        }
        Callee own = Callee.Of(method);
        bool Same(StackType? a, StackType? b) =>
            a?.Kind == b?.Kind && (a is null || site.Model.Compilation.ClassifyConversion(a.Type, b!.Type).IsIdentity);
        bool matches = own.HasThis == target.HasThis && Same(own.Result, target.Result)
            && own.Parameters.Length == target.Parameters.Length && own.Parameters.Zip(target.Parameters, Same).All(same => same);
        return matches ? null : $"jmp needs a method with the signature of this one, {own}, and {target} has another";
    }

    private static Callee Signature(Site site)
    {
        const string Wanted = "a function pointer type, such as delegate*<int, int>, or a method with that signature";
        ITypeSymbol? ofVariable = site.Expression is { } value and not InvocationExpressionSyntax ? site.TypeOf(value) : null;
        return (site.OperandAsType() ?? ofVariable) is IFunctionPointerTypeSymbol pointer
            ? Callee.Of(pointer.Signature)
            : Members.Method(site) ?? throw site.WrongOperand(Wanted);
    }
}
