using System.Collections.Immutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Kiln.Weaver;

/// <summary>Which instructions each prefix may precede (ECMA-335 III.2).</summary>
internal static class Prefixes
{
    private static readonly string[] MemoryAccesses = ["ldind", "stind", "ldfld", "stfld", "ldobj", "stobj", "initblk", "cpblk"];

    private static readonly Dictionary<string, string[]> Families = new()
    {
        ["unaligned"] = MemoryAccesses,
        ["volatile"] = [.. MemoryAccesses, "ldsfld", "stsfld"],
        ["tail"] = ["call", "calli", "callvirt"],
        ["constrained"] = ["callvirt", "call", "ldftn"],
        ["readonly"] = ["ldelema", "call"],
        ["no"] = ["castclass", "unbox", "ldelema", "stelem", "ldelem", "ldfld", "stfld", "callvirt", "ldvirtftn"],
    };

    /// <summary>A prefix belongs to the first instruction of the next statement.</summary>
    internal static void CheckFollowed(Call prefix, Call? next)
    {
        static SyntaxNode? Listed(StatementSyntax? statement) =>
            statement?.Parent is LabeledStatementSyntax labelled ? Listed(labelled)
            : statement?.Parent as GlobalStatementSyntax ?? (SyntaxNode?)statement;
        var own = Listed(prefix.Statement);
        var following = next?.Syntax.FirstAncestorOrSelf<StatementSyntax>() is { Parent: not LabeledStatementSyntax } statement
            ? Listed(statement)
            : null;
        if (prefix.Result is not null || own is null || own.Parent != following?.Parent
            || own.FullSpan.End != following!.FullSpan.Start)
        {
            throw new Mistake(
                prefix.Place,
                $"{prefix.Opcode} is a prefix: it stands alone, and the next statement holds its instruction, with no label between them");
        }
    }

    internal static void CheckFit(ImmutableArray<Operation> prefixes, Opcode opcode)
    {
        foreach (Operation prefix in prefixes)
        {
            string[] families = Families[prefix.Opcode.Name];
            if (prefixes.First(other => other.Opcode == prefix.Opcode) != prefix)
            {
                throw new Mistake(prefix.Place, $"the prefix {prefix.Opcode} is given twice");
            }
            if (!families.Contains(opcode.Family))
            {
                throw new Mistake(prefix.Place, $"{prefix.Opcode} cannot precede {opcode}, only {string.Join(", ", families)}");
            }
        }
    }

    internal static void CheckCallee(Operation operation)
    {
        if (operation.Operand is not Callee callee || operation.Opcode.Name is "ldtoken" or "calli")
        {
            return;
        }
        bool isStaticVirtual = callee.Symbol is { IsStatic: true } and ({ IsAbstract: true } or { IsVirtual: true });
        if (operation.Prefix("constrained") is { } constrained)
        {
            if (operation.Opcode.Name != "callvirt" && !isStaticVirtual)
            {
                throw new Mistake(
                    constrained.Place,
                    $"before {operation.Opcode}, constrained needs a static virtual member of an interface; an instance method takes callvirt");
            }
        }
        else if (isStaticVirtual && callee.Symbol!.IsAbstract)
        {
            throw new Mistake(
                operation.Place, $"{callee} is static and abstract; name the type that implements it with il(constrained, Type)");
        }
        if (operation.Prefix("readonly") is { } readOnly && callee is not { Symbol: null, Name: "Address" })
        {
            throw new Mistake(readOnly.Place, "before call, @readonly needs the address of an array's element");
        }
    }
}
