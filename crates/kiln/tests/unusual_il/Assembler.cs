// Writes a program from a listing of IL that Roslyn never emits: Assembler LISTING OUTPUT.
//
// A line is one case, with `;` between instructions. Its arguments are an int, a long and a double, and it ends with an
// object on the stack. `{a|b}` makes a case for each alternative.
using System.Globalization;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Text.RegularExpressions;
using Case = System.Func<int, long, double, object?>;

public class Subject
{
    public static int Counter;
    public int Field = 7;

    public string WithoutThis() => "no use of this";
    public int WithThis() => Field;
    public static int Narrow(byte value) => value;
    public static long Twice(long value) => 2 * value;
}

public static class Runner
{
    static readonly (int, long, double)[] Inputs =
    [
        (0, 0, 0.0), (1, -1, -0.9), (-1, 1, 255.5), (128, 0x8000, -129.0), (255, 0xFFFF_FFFF, 65536.0), (33, 65, 3e9),
        (int.MinValue, long.MinValue, -9223372036854775808.0), (int.MaxValue, long.MaxValue, double.NaN),
        (-129, -0x7FFF_FF7F_FFFF_FFFF, 1.8446744073709552e19), (65536, 0x1_0000_0002, double.NegativeInfinity), (-5, 0xFFFF_FFFB, 1e-40),
    ];

    public static void Run(string name, Case run)
    {
        Console.Write(name + " ->");
        foreach (var (i, l, d) in Inputs)
        {
            try { Console.Write(" " + (run(i, l, d) ?? "null")); }
            catch (Exception e) { Console.Write(" " + e.GetType().Name); }
        }
        Console.WriteLine();
    }
}

static class Assembler
{
    static readonly Dictionary<string, OpCode> Opcodes =
        typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)!).ToDictionary(opcode => opcode.Name!);

    static Type TypeNamed(string name) => Type.GetType("System." + name) ?? Type.GetType(name, throwOnError: true)!;

    static IEnumerable<string> Expand(string line) => Regex.Match(line, "{(.*?)}") is { Success: true } choice
        ? choice.Groups[1].Value.Split('|').SelectMany(one => Expand(line[..choice.Index] + one + line[(choice.Index + choice.Length)..]))
        : [line];

    static void Main(string[] args)
    {
        var assembly = new PersistedAssemblyBuilder(new AssemblyName("cases"), typeof(object).Assembly);
        TypeBuilder type = assembly.DefineDynamicModule("cases").DefineType("Cases");
        MethodBuilder main = type.DefineMethod("Main", MethodAttributes.Static);
        ILGenerator calls = main.GetILGenerator();
        int count = 0;
        foreach (string line in File.ReadLines(args[0]).Where(line => line is not ("" or ['#', ..])).SelectMany(Expand))
        {
            MethodBuilder method = type.DefineMethod("Case" + count++, MethodAttributes.Static, typeof(object), [typeof(int), typeof(long), typeof(double)]);
            Assemble(line, method);
            calls.Emit(OpCodes.Ldstr, line);
            calls.Emit(OpCodes.Ldnull);
            calls.Emit(OpCodes.Ldftn, method);
            calls.Emit(OpCodes.Newobj, typeof(Case).GetConstructors()[0]);
            calls.Emit(OpCodes.Call, typeof(Runner).GetMethod(nameof(Runner.Run))!);
        }
        calls.Emit(OpCodes.Ret);
        type.CreateType();
        var metadata = new MetadataRootBuilder(assembly.GenerateMetadata(out BlobBuilder code, out BlobBuilder data));
        var image = new BlobBuilder();
        MethodDefinitionHandle entryPoint = MetadataTokens.MethodDefinitionHandle(main.MetadataToken);
        new ManagedPEBuilder(PEHeaderBuilder.CreateExecutableHeader(), metadata, code, data, entryPoint: entryPoint).Serialize(image);
        File.WriteAllBytes(args[1], image.ToArray());
    }

    static void Assemble(string line, MethodBuilder method)
    {
        ILGenerator il = method.GetILGenerator();
        var labels = new Dictionary<string, Label>();
        Label LabelNamed(string name) => labels.TryGetValue(name, out Label known) ? known : labels[name] = il.DefineLabel();
        foreach (string[] words in line.Split(';').Select(instruction => instruction.Trim().Split(' ')))
        {
            switch (words)
            {
                case [[.. var name, ':']]: il.MarkLabel(LabelNamed(name)); break;
                case [".local", var name]: il.DeclareLocal(TypeNamed(name)); break;
                case [".try"]: il.BeginExceptionBlock(); break;
                case [".catch", var name]: il.BeginCatchBlock(TypeNamed(name)); break;
                case [".fault"]: il.BeginFaultBlock(); break;
                case [".end"]: il.EndExceptionBlock(); break;
                case ["switch", .. var targets]: il.Emit(OpCodes.Switch, targets.Select(LabelNamed).ToArray()); break;
                case ["calli", var result, .. var parameters]:
                    il.EmitCalli(OpCodes.Calli, CallingConventions.Standard, TypeNamed(result), [.. parameters.Select(TypeNamed)], null);
                    break;
                case ["ldtoken", "bytes", .. var bytes]:
                    var owner = (TypeBuilder)method.DeclaringType!;
                    il.Emit(OpCodes.Ldtoken, owner.DefineInitializedData(method.Name, [.. bytes.Select(byte.Parse)], FieldAttributes.Static));
                    break;
                case [var name]: il.Emit(Opcodes[name]); break;
                case [var name, "self"]: il.Emit(Opcodes[name], method); break;
                case [var name, var operand] when Opcodes[name].OperandType == OperandType.InlineBrTarget: il.Emit(Opcodes[name], LabelNamed(operand)); break;
                default: Emit(il, Opcodes[words[0]], words[1]); break;
            }
        }
        il.Emit(OpCodes.Ret);
    }

    static void Emit(ILGenerator il, OpCode opcode, string operand)
    {
        MemberInfo Member() => TypeNamed(operand.Split("::")[0]).GetMember(operand.Split("::")[1])[0];
        switch (opcode.OperandType)
        {
            case OperandType.InlineI: il.Emit(opcode, int.Parse(operand)); break;
            case OperandType.InlineI8: il.Emit(opcode, long.Parse(operand)); break;
            case OperandType.ShortInlineI or OperandType.ShortInlineVar: il.Emit(opcode, byte.Parse(operand)); break;
            case OperandType.ShortInlineR: il.Emit(opcode, float.Parse(operand, CultureInfo.InvariantCulture)); break;
            case OperandType.InlineString: il.Emit(opcode, operand); break;
            case OperandType.InlineField: il.Emit(opcode, (FieldInfo)Member()); break;
            case OperandType.InlineMethod when Member() is ConstructorInfo constructor: il.Emit(opcode, constructor); break;
            case OperandType.InlineMethod: il.Emit(opcode, (MethodInfo)Member()); break;
            default: il.Emit(opcode, TypeNamed(operand)); break;
        }
    }
}
