using System;
using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>
/// What an exception's <c>_stackTrace</c> holds: return addresses, after those of <see cref="Earlier"/>. Segments do not
/// change once their exception is caught, so capturing and rethrowing share them without copying.
/// </summary>
internal sealed unsafe class TraceSegment(TraceSegment? earlier, nuint[]? addresses)
{
    internal readonly TraceSegment? Earlier = earlier;

    /// <summary>Innermost first. Null marks where a captured exception was thrown again.</summary>
    internal readonly nuint[]? Addresses = addresses;

    /// <summary>
    /// How many handlers of the last address's function come before the one that catches. That tells which of the frames
    /// inlined there ends the trace.
    /// </summary>
    internal int PassedHandlers = int.MaxValue;

    /// <summary>Whether the first frame is that of a <c>throw;</c>, which the earlier segment ends with already.</summary>
    internal bool IsRethrown;

    internal TraceSegment First
    {
        get
        {
            TraceSegment first = this;
            while (first.Earlier is not null)
            {
                first = first.Earlier;
            }
            return first;
        }
    }

    internal static TraceSegment? Of(Exception exception) => Unsafe.As<TraceSegment?>(exception._stackTrace);

    internal static TraceSegment? BreakAfter(TraceSegment? earlier) => earlier is null ? null : new(earlier, null);

    /// <summary>Appends that many frames, and moves past them. <paramref name="last"/> is what this throw has added before.</summary>
    internal static TraceSegment Extend(Exception exception, TraceSegment? last, bool isRethrown, ref FrameRecord* frame, int count)
    {
        if (last is not null && count == 0)
        {
            return last;
        }
        last?.PassedHandlers = int.MaxValue;
        var next = new TraceSegment(last ?? Of(exception), Frames.ReturnAddresses(ref frame, count)) { IsRethrown = isRethrown && last is null };
        exception._stackTrace = next;
        return next;
    }

    /// <summary>The frames of a trace, innermost first.</summary>
    internal static TraceLine[] Lines(TraceSegment? last)
    {
        var lines = new TraceLine[Collect(last, null)];
        Collect(last, lines);
        return lines;
    }

    /// <summary>Counts the lines of a segment and those before it, and stores them if there is an array.</summary>
    private static int Collect(TraceSegment? segment, TraceLine[]? lines)
    {
        int count = 0;
        var oldestFirst = new TraceSegment[Count(segment)];
        for (int i = oldestFirst.Length - 1; i >= 0; i--, segment = segment!.Earlier)
        {
            oldestFirst[i] = segment!;
        }
        bool isLastListed = false;
        foreach (TraceSegment next in oldestFirst)
        {
            nuint[] addresses = next.Addresses ?? new nuint[0];
            if (next.Addresses is null && isLastListed)
            {
                lines?[count - 1].EndsEarlierThrow = true;
            }
            for (int i = 0; i < addresses.Length; i++)
            {
                TraceLine line = Frames.InnermostAt(addresses[i]);
                int passed = i == addresses.Length - 1 ? next.PassedHandlers : int.MaxValue;
                bool isRepeated = i == 0 && next.IsRethrown;
                do
                {
                    isLastListed = line.IsListed;
                    if (isLastListed && !isRepeated)
                    {
                        lines?[count] = line;
                        count++;
                    }
                    (passed, isRepeated) = (passed - line.Clauses, false);
                }
                while (passed >= 0 && line.MoveToCaller());
            }
        }
        return count;
    }

    private static int Count(TraceSegment? last)
    {
        int count = 0;
        for (; last is not null; last = last.Earlier)
        {
            count++;
        }
        return count;
    }

    /// <summary>The assembly that first threw, hidden frames included.</summary>
    internal string? SourceAssembly()
    {
        foreach (nuint address in First.Addresses!)
        {
            if (Frames.AssemblyOf(address) is { } assembly)
            {
                return assembly;
            }
        }
        return null;
    }
}
