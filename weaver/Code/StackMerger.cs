using System.Collections.Immutable;
using System.Reflection.Emit;
using System.Reflection.Metadata.Ecma335;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Kiln.Weaver;

/// <summary>
/// Writes the steps as instructions, putting the inline stack and Roslyn's onto the one real stack. Inline values stay
/// there while straight-line C# leaves them alone. Otherwise they wait in new locals, one for each depth and type, which
/// any optimiser turns back into registers.
/// </summary>
internal sealed class StackMerger(Body body, StackFlow flow, CSharpCompilation compilation, Tokens tokens, int firstLocal)
{
    private readonly List<Instruction> output = [];
    private readonly Dictionary<(int Depth, string Type), int> slots = [];
    private int origin;

    /// <summary>How many of the topmost inline values are on the real stack. At a label it is 0.</summary>
    private int resident;

    /// <summary>The types of the new locals.</summary>
    internal List<StackType> Locals { get; } = [];

    internal List<Instruction> Merge()
    {
        foreach ((int index, Instruction instruction) in body.Code.Index())
        {
            origin = instruction.Origin;
            if (flow.Before[index] is not { } before)
            {
                continue;
            }
            if (instruction.Step is null)
            {
                output.Add(instruction);
            }
            else
            {
                WriteStep(index, before, flow.After[index]!.Values);
            }
        }
        return output;
    }

    private void WriteStep(int index, StackState before, ImmutableList<StackValue> after)
    {
        Instruction instruction = body.Code[index];
        int taken = instruction.Step switch { Operation operation => StackRules.Arity(operation), Deliver => 1, _ => 0 };
        bool endsPath = !instruction.FallsThrough || StackFlow.IsTailCall(instruction);
        bool branches = instruction.Targets.Count > 0, canStay = !branches && (endsPath || CanStay(index));
        // Once C# has its value, or the branch is taken, it is too late to store what lies beneath.
        if (resident < taken || resident > taken && !canStay && (branches || instruction.Step is Deliver))
        {
            Spill(before.Values);
            Reload(before.Values, taken);
        }
        switch (instruction.Step)
        {
            case Discard:
                Repeat(OpCodes.Pop, resident);
                break;
            case Deliver deliver when deliver.Type.ConversionFrom(before.Values[^1].Type) is { } conversion:
                Emit(conversion);
                break;
            case Operation operation:
                Repeat(OpCodes.Pop, operation.Opcode.Name == "jmp" ? before.CSharpDepth : 0);
                foreach (Operation prefix in operation.Prefixes.Where(prefix => prefix.Opcode.Name != "no"))
                {
                    Emit(prefix.Opcode.Code, OperandOf(prefix));
                }
                output.Add(instruction with { Operand = OperandOf(operation), Step = null });
                Repeat(OpCodes.Ret, StackFlow.IsTailCall(instruction) ? 1 : 0);
                break;
        }
        resident = endsPath || instruction.Step is Discard ? 0 : resident + after.Count - before.Values.Count;
        if (!canStay)
        {
            Spill(after);
        }
    }

    /// <summary>Whether the next step is reached straight on, and finds the resident values just where it needs them.</summary>
    private bool CanStay(int index)
    {
        int above = body.Code[index].Step is Deliver ? 1 : 0;
        while (++index < body.Code.Count && !flow.IsLabel(index))
        {
            Instruction next = body.Code[index];
            (int pops, int pushes) = body.EffectOnCSharp(next);
            if (next.Step is not null)
            {
                return above == pops;
            }
            if (pops > above || next.Targets.Count > 0 || !next.FallsThrough || next.Code == OpCodes.Localloc)
            {
                break;
            }
            above += pushes - pops;
        }
        return false;
    }

    private void Spill(ImmutableList<StackValue> values)
    {
        for (int depth = values.Count - 1; resident > 0; depth--, resident--)
        {
            EmitLocal(OpCodes.Stloc_S, OpCodes.Stloc, depth, values[depth].Type);
        }
    }

    private void Reload(ImmutableList<StackValue> values, int count)
    {
        for (int depth = values.Count - count; depth < values.Count; depth++, resident++)
        {
            StackType type = values[depth].Type;
            EmitLocal(OpCodes.Ldloc_S, OpCodes.Ldloc, depth, type);
            // It waited as a double, and arithmetic on it must round as before.
            Repeat(OpCodes.Conv_R4, type is { Kind: Kind.Float, Primitive: SpecialType.System_Single } ? 1 : 0);
        }
    }

    private void EmitLocal(OpCode shortForm, OpCode longForm, int depth, StackType value)
    {
        StackType type = value.Widest(compilation);
        var key = (depth, Convert.ToHexString(tokens.Encode(type)));
        if (slots.TryAdd(key, firstLocal + Locals.Count))
        {
            Locals.Add(type);
        }
        Emit(slots[key] <= byte.MaxValue ? shortForm : longForm, slots[key]);
    }

    private long OperandOf(Operation operation)
    {
        try
        {
            return operation.Operand is null or long
                ? (long?)operation.Operand ?? 0
                : MetadataTokens.GetToken(tokens.Of(operation));
        }
        catch (NotSupportedException problem)
        {
            throw new Mistake(operation.Place, problem.Message);
        }
    }

    private void Emit(OpCode code, long operand = 0) => output.Add(new Instruction(origin, code, operand));

    private void Repeat(OpCode code, int count) => output.AddRange(Enumerable.Repeat(new Instruction(origin, code), count));
}
