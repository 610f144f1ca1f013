using System.Collections.Immutable;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Kiln.Weaver;

internal sealed record StackValue(StackType Type, Location PushedAt);

/// <summary>The inline stack, bottom first, the depth of Roslyn's own, and the last inline instruction on the way here.</summary>
internal sealed record StackState(ImmutableList<StackValue> Values, int CSharpDepth, Location Last)
{
    public override string ToString() => Values.IsEmpty ? "nothing" : string.Join(", ", Values.Select(value => value.Type));
}

/// <summary>Follows the inline stack along every path of a method, through the C# between the instructions.</summary>
internal sealed class StackFlow(Body body, CSharpCompilation compilation, Func<int, Location> statementAt)
{
    private readonly SortedSet<int> pending = [];

    /// <summary>The instructions that a jump leads to, or that begin or follow a protected region or handler.</summary>
    private readonly HashSet<int> labels =
    [
        .. body.Code.SelectMany(instruction => instruction.Targets).Select(body.IndexOf),
        .. body.Regions.SelectMany(region => new[] { region.TryOffset, region.HandlerOffset }).Select(body.IndexOf),
    ];

    /// <summary>By instruction; null where no path leads.</summary>
    internal StackState?[] Before { get; } = new StackState?[body.Code.Count];

    internal StackState?[] After { get; } = new StackState?[body.Code.Count];

    internal bool IsLabel(int index) => labels.Contains(index);

    internal static bool IsTailCall(Instruction instruction) => (instruction.Step as Operation)?.Prefix("tail") is not null;

    internal void Check()
    {
        ILookup<int, ExceptionRegion> entered = body.Regions.ToLookup(region => body.IndexOf(region.TryOffset));
        Reach(0, new StackState([], 0, Location.None));
        // In the order of the code, an await is seen to lose a value before its two paths are seen to differ.
        while (pending.Count > 0)
        {
            int index = pending.Min;
            pending.Remove(index);
            (Instruction instruction, StackState before) = (body.Code[index], Before[index]!);
            foreach (ExceptionRegion region in entered[index])
            {
                Enter(region, before, instruction);
            }
            (int pops, int pushes) = body.EffectOnCSharp(instruction);
            StackState after = instruction.Step is { } step ? Apply(step, before, index) : Pass(instruction, before);
            after = After[index] = after with { CSharpDepth = IsLeave(instruction) ? 0 : before.CSharpDepth - pops + pushes };
            foreach (int target in instruction.Targets)
            {
                Reach(body.IndexOf(target), after);
            }
            if (IsTailCall(instruction))
            {
                CheckReturns(index, after);
            }
            else if (instruction.FallsThrough)
            {
                Reach(index + 1, after);
            }
        }
    }

    private static bool IsLeave(Instruction instruction) =>
        instruction.Code == OpCodes.Leave || instruction.Code == OpCodes.Leave_S;

    private void Enter(ExceptionRegion region, StackState state, Instruction first)
    {
        RequireEmpty(
            state, "where a try block begins, as one does in using, lock and most foreach statements", statementAt(first.Origin));
        bool getsException = region.Kind is ExceptionRegionKind.Catch or ExceptionRegionKind.Filter;
        Reach(body.IndexOf(region.HandlerOffset), state with { CSharpDepth = getsException ? 1 : 0 });
        if (region.Kind == ExceptionRegionKind.Filter)
        {
            Reach(body.IndexOf(region.FilterOffset), state with { CSharpDepth = 1 });
        }
    }

    private StackState Apply(Step step, StackState state, int index)
    {
        state = state with { Last = step.Place };
        switch (step)
        {
            case Receive receive:
                return state with { Values = state.Values.Add(new StackValue(receive.Type, step.Place)) };
            case Discard:
                return state with { Values = [] };
            case Deliver deliver when state.Values.IsEmpty:
                throw new Mistake(step.Place, $"stack underflow: {deliver.Purpose} needs a value, but the stack is empty");
            case Deliver deliver:
                return deliver.Type.Accepts(state.Values[^1].Type, compilation)
                    ? state with { Values = state.Values.RemoveAt(state.Values.Count - 1) }
                    : throw new Mistake(
                        step.Place,
                        $"type mismatch: {deliver.Purpose} is {deliver.Type}, but the value on the stack is {state.Values[^1].Type}");
            case Operation operation:
                return Operate(operation, state, index);
            default:
                return state;
        }
    }

    private StackState Operate(Operation operation, StackState state, int index)
    {
        int arity = StackRules.Arity(operation), kept = state.Values.Count - arity;
        if (kept < 0)
        {
            string holds = state.Values.IsEmpty ? "is empty" : $"holds only {state}";
            string hint = operation.Operand is Callee
                ? " (an operand only picks the method; its instance and arguments must be pushed)"
                : "";
            throw new Mistake(
                operation.Place,
                $"stack underflow: {operation.Opcode} needs {(arity == 1 ? "a value" : $"{arity} values")}, but the stack {holds}{hint}");
        }
        StackState rest = state with { Values = state.Values.RemoveRange(kept, arity) };
        if (operation.Opcode.Name is "jmp" or "localloc")
        {
            RequireEmpty(rest, $"at {operation.Opcode}, which allows no other", operation.Place);
        }
        if ((operation.Opcode.Name == "jmp" || operation.Prefix("tail") is not null)
            && body.Regions.Any(region => Covers(region, body.Code[index].Origin)))
        {
            throw new Mistake(
                operation.Place,
                "the method's frame cannot be given up inside try, catch or finally, nor in using, lock or an async method");
        }
        var results = new StackRules(
            compilation, operation, [.. Enumerable.Range(kept, arity).Select(depth => state.Values[depth].Type)]).Apply();
        return rest with { Values = rest.Values.AddRange(results.Select(type => new StackValue(type, operation.Place))) };
    }

    private static bool Covers(ExceptionRegion region, int offset) =>
        offset >= region.TryOffset && offset < region.HandlerOffset + region.HandlerLength;

    private StackState Pass(Instruction instruction, StackState state)
    {
        if (!state.Values.IsEmpty && (IsLeave(instruction) || instruction.Code.FlowControl == FlowControl.Return))
        {
            Location place = statementAt(instruction.Origin);
            IEnumerable<SyntaxToken> words = place.SourceTree?.GetRoot().DescendantTokens(place.SourceSpan) ?? [];
            string when =
                words.FirstOrDefault(word => word.Kind() is SyntaxKind.AwaitKeyword or SyntaxKind.YieldKeyword).Text switch
                {
                    [_, ..] and var word =>
                        $"across {word}, where the method returns to its caller and its stack is lost; keep it in a local variable",
                    _ when instruction.Code == OpCodes.Ret => "when the method returns",
                    _ => "where control leaves a try block, a handler or an async method",
                };
            RequireEmpty(state, when, place);
        }
        return state;
    }

    /// <summary>After a tail call, the method must return exactly what the call gave.</summary>
    private void CheckReturns(int call, StackState state)
    {
        Location place = body.Code[call].Step!.Place;
        var seen = new HashSet<int>();
        for (int index = call + 1; seen.Add(index);)
        {
            Instruction next = body.Code[index];
            if (next is { Step: Deliver or Waypoint })
            {
                StackType? value = state.Values.LastOrDefault()?.Type;
                state = Apply(next.Step, state, index++);
                if (next.Step is Deliver deliver && deliver.Type.ConversionFrom(value!) is not null)
                {
                    throw new Mistake(
                        place, $"a tail call gives {value}, which cannot be converted to {deliver.Type} once the frame is gone");
                }
            }
            else if (next.Code == OpCodes.Br || next.Code == OpCodes.Br_S)
            {
                index = body.IndexOf(next.Targets[0]);
            }
            else if (next.Code == OpCodes.Ret)
            {
                Pass(next, state);
                return;
            }
        }
        throw new Mistake(place, "a tail call must be followed at once by il(ret), or be what a return statement returns");
    }

    private static void RequireEmpty(StackState state, string when, Location place)
    {
        if (!state.Values.IsEmpty)
        {
            StackValue value = state.Values[^1];
            string others = state.Values.Count > 1 ? $" (it holds {state})" : "";
            throw new Mistake(
                value.PushedAt, $"this {value.Type} is left on the stack{others} {when}",
                new Note(place, "the stack must be empty here"));
        }
    }

    private void Reach(int index, StackState state)
    {
        StackState? known = Before[index];
        Before[index] = known is null || !IsLabel(index) ? state : Join(known, state, index);
        if (!ReferenceEquals(Before[index], known))
        {
            pending.Add(index);
        }
    }

    /// <summary>The first state itself, unless the second widens it.</summary>
    private StackState Join(StackState first, StackState second, int index)
    {
        bool Agree(StackValue a, StackValue b) =>
            a.Type.Kind == b.Type.Kind && IsSame(a.Type.Widest(compilation), b.Type.Widest(compilation));
        if (first.Values.Count != second.Values.Count || !first.Values.Zip(second.Values, Agree).All(agree => agree))
        {
            Location place = statementAt(body.Code[index].Origin);
            Location label = LabelOf(place) ?? (place.IsInSource ? place : second.Last);
            throw new Mistake(
                label,
                $"the stacks differ where paths join: one holds {first}, and another {second}",
                [.. new[] { first, second }.SelectMany(Explain), new Note(place, "both paths continue here")]);
        }
        StackValue Merge(StackValue a, StackValue b) =>
            IsSame(a.Type, b.Type) || IsSame(a.Type, a.Type.Widest(compilation)) ? a : a with { Type = a.Type.Widest(compilation) };
        ImmutableList<StackValue> merged = [.. first.Values.Zip(second.Values, Merge)];
        return merged.SequenceEqual(first.Values, ReferenceEqualityComparer.Instance) ? first : first with { Values = merged };
    }

    private bool IsSame(StackType a, StackType b) => compilation.ClassifyConversion(a.Type, b.Type).IsIdentity;

    private static IEnumerable<Note> Explain(StackState path) =>
    [
        new Note(path.Last, $"after this, one path holds {path}"),
        .. path.Values.TakeLast(1).Select(value => new Note(value.PushedAt, $"this pushed its {value.Type}")),
    ];

    private static Location? LabelOf(Location place)
    {
        var statement = place.SourceTree?.GetRoot().FindNode(place.SourceSpan).FirstAncestorOrSelf<StatementSyntax>();
        return (statement?.Parent as LabeledStatementSyntax)?.Identifier.GetLocation();
    }
}
