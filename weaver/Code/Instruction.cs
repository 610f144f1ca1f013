using System.Reflection.Emit;
using System.Reflection.Metadata;

namespace Kiln.Weaver;

/// <summary>
/// An instruction of Roslyn's, or a step of inline IL. <paramref name="Origin"/> is the offset in Roslyn's code that it comes
/// from. Branches, regions and the PDB keep naming such offsets until the code is encoded.
/// </summary>
internal sealed record Instruction(int Origin, OpCode Code, long Operand = 0)
{
    internal List<int> Targets { get; init; } = [];

    internal Step? Step { get; init; }

    internal bool FallsThrough =>
        Code.FlowControl is not (FlowControl.Branch or FlowControl.Return or FlowControl.Throw) && Code != OpCodes.Jmp;

    private bool IsBranch => Code.OperandType is OperandType.InlineBrTarget or OperandType.ShortInlineBrTarget;

    internal static List<Instruction> Decode(BlobReader code)
    {
        var instructions = new List<Instruction>();
        while (code.RemainingBytes > 0)
        {
            int offset = code.Offset, first = code.ReadByte();
            OpCode opcode = Opcode.Decode((short)(first == 0xFE ? first << 8 | code.ReadByte() : first));
            long operand =
                OperandSize(opcode) switch { 0 => 0, 1 => code.ReadSByte(), 2 => code.ReadInt16(), 4 => code.ReadInt32(), _ => code.ReadInt64() };
            var instruction = new Instruction(offset, opcode, operand);
            if (opcode == OpCodes.Switch)
            {
                for (int end = code.Offset + 4 * (int)operand; code.Offset < end;)
                {
                    instruction.Targets.Add(end + code.ReadInt32());
                }
            }
            else if (instruction.IsBranch)
            {
                instruction.Targets.Add(code.Offset + (int)operand);
            }
            instructions.Add(instruction);
        }
        return instructions;
    }

    /// <summary>The index of the first instruction that comes from this offset or a later one.</summary>
    internal static int IndexOf(List<Instruction> code, int origin)
    {
        int low = 0, high = code.Count;
        while (low < high)
        {
            int middle = (low + high) / 2;
            (low, high) = code[middle].Origin < origin ? (middle + 1, high) : (low, middle);
        }
        return low;
    }

    /// <summary>Gives each branch the shortest form that reaches. The result maps Roslyn's offsets to the new ones.</summary>
    internal static Func<int, int> Encode(List<Instruction> written, BlobBuilder output)
    {
        List<Instruction> code = [.. written.Select(instruction => instruction.IsBranch ? instruction.InForm(".s") : instruction)];
        var offsets = new int[code.Count + 1];
        int Moved(int origin) => offsets[IndexOf(code, origin)];
        for (bool hasGrown = true; hasGrown;)
        {
            for (int index = 0; index < code.Count; index++)
            {
                OpCode opcode = code[index].Code;
                offsets[index + 1] =
                    offsets[index] + opcode.Size + OperandSize(opcode) + (opcode == OpCodes.Switch ? 4 * code[index].Targets.Count : 0);
            }
            hasGrown = false;
            for (int index = 0; index < code.Count; index++)
            {
                if (code[index].Code.OperandType == OperandType.ShortInlineBrTarget
                    && Moved(code[index].Targets[0]) - offsets[index + 1] is < sbyte.MinValue or > sbyte.MaxValue)
                {
                    (code[index], hasGrown) = (code[index].InForm(""), true);
                }
            }
        }
        foreach ((int index, Instruction instruction) in code.Index())
        {
            instruction.Write(output, [.. instruction.Targets.Select(target => Moved(target) - offsets[index + 1])]);
        }
        return Moved;
    }

    private Instruction InForm(string suffix) => this with
    {
        Code = Opcode.Named((Code.OperandType == OperandType.ShortInlineBrTarget ? Code.Name![..^2] : Code.Name) + suffix)!.Code,
    };

    private void Write(BlobBuilder output, int[] distances)
    {
        if (Code.Size == 2)
        {
            output.WriteByte(0xFE);
        }
        output.WriteByte((byte)Code.Value);
        long operand = IsBranch ? distances[0] : Code == OpCodes.Switch ? distances.Length : Operand;
        for (int index = 0; index < OperandSize(Code); index++)
        {
            output.WriteByte((byte)(operand >> 8 * index));
        }
        if (Code == OpCodes.Switch)
        {
            Array.ForEach(distances, output.WriteInt32);
        }
    }

    private static int OperandSize(OpCode code) => code.OperandType switch
    {
        OperandType.InlineNone => 0,
        OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
        OperandType.InlineVar => 2,
        OperandType.InlineI8 or OperandType.InlineR => 8,
        _ => 4,
    };
}
