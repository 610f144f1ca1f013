using System.Reflection;
using System.Reflection.Emit;
using Microsoft.CodeAnalysis.CSharp;

namespace Kiln.Weaver;

/// <summary>An instruction or prefix, under its name in ECMA-335 without a final dot.</summary>
internal sealed record Opcode(string Name, OpCode Code)
{
    private static readonly Dictionary<string, Opcode> ByName = [];
    private static readonly Dictionary<short, OpCode> ByValue = [];

    static Opcode()
    {
        foreach (FieldInfo field in typeof(OpCodes).GetFields())
        {
            if (field.GetValue(null) is OpCode { OpCodeType: not OpCodeType.Nternal } code)
            {
                string name = code.Name!.TrimEnd('.');
                (ByName[name], ByValue[code.Value]) = (new Opcode(name, code), code);
            }
        }
        // CoreCLR rejects `no.`, which only permits the runtime to skip checks, so it is checked and then left out.
        ByName["no"] = new Opcode("no", OpCodes.Nop);
        (string Alias, string Name)[] aliases =
        [
            ("brnull", "brfalse"), ("brnull.s", "brfalse.s"), ("brzero", "brfalse"), ("brzero.s", "brfalse.s"),
            ("brinst", "brtrue"), ("brinst.s", "brtrue.s"), ("endfault", "endfinally"), ("ldc.i4.M1", "ldc.i4.m1"),
            ("ldind.u8", "ldind.i8"), ("ldelem.u8", "ldelem.i8"), ("ldelem.any", "ldelem"), ("stelem.any", "stelem"),
        ];
        foreach ((string alias, string name) in aliases)
        {
            ByName[alias] = ByName[name];
        }
    }

    /// <summary>The name up to its first dot: <c>ldc</c> for <c>ldc.i4.0</c>.</summary>
    internal string Family { get; } = Name.Split('.')[0];

    /// <summary>The type that the name ends in, without <c>.un</c>: <c>u1</c> for <c>conv.ovf.u1.un</c>.</summary>
    internal string Suffix => Name.Split('.').Last(part => part != "un");

    internal bool IsPrefix => Code.OpCodeType == OpCodeType.Prefix || Name == "no";

    internal bool TakesLiteral => Name == "no" || Code.OperandType is OperandType.InlineI or OperandType.ShortInlineI
        or OperandType.InlineI8 or OperandType.InlineR or OperandType.ShortInlineR or OperandType.InlineString;

    internal bool EndsPath => Family is "br" or "leave" or "ret" or "throw" or "rethrow" or "jmp" or "endfinally";

    /// <summary>As it is written in C#.</summary>
    public override string ToString() => SyntaxFacts.GetKeywordKind(Name) != SyntaxKind.None
        ? "@" + Name
        : char.IsAsciiDigit(Name[Name.LastIndexOf('.') + 1]) ? $"{Name[..Name.LastIndexOf('.')]}_{Name[^1]}" : Name;

    /// <summary>Takes <c>_</c> and <c>.</c> alike.</summary>
    internal static Opcode? Named(string spelling) => ByName.GetValueOrDefault(Normalised(spelling));

    internal static Opcode Of(OpCode code) => ByName[code.Name!.TrimEnd('.')];

    internal static OpCode Decode(short value) => ByValue[value];

    internal static Opcode Nearest(string spelling)
    {
        const int LongestCompared = 40;
        string wanted = Normalised(spelling[..Math.Min(spelling.Length, LongestCompared)]).ToLowerInvariant();
        return ByName.Values.MinBy(opcode => (Distance(wanted, opcode.Name), Math.Abs(wanted.Length - opcode.Name.Length)))!;
    }

    private static string Normalised(string spelling) => spelling.Replace('_', '.').TrimEnd('.');

    /// <summary>The number of letters to insert, remove, replace or exchange with a neighbour.</summary>
    private static int Distance(string a, string b)
    {
        var cost = new int[a.Length + 1, b.Length + 1];
        for (int i = 0; i <= a.Length; i++)
        {
            for (int j = 0; j <= b.Length; j++)
            {
                cost[i, j] = i == 0 || j == 0
                    ? i + j
                    : Math.Min(Math.Min(cost[i - 1, j], cost[i, j - 1]) + 1, cost[i - 1, j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1));
                if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                {
                    cost[i, j] = Math.Min(cost[i, j], cost[i - 2, j - 2] + 1);
                }
            }
        }
        return cost[a.Length, b.Length];
    }
}
