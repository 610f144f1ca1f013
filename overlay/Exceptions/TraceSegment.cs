using System;
using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>
/// What an exception's <c>_stackTrace</c> holds: return addresses, after those of <see cref="Earlier"/>. Segments never
/// change, so capturing and rethrowing share them without copying.
/// </summary>
internal sealed unsafe class TraceSegment(TraceSegment? earlier, nuint[]? addresses)
{
    internal readonly TraceSegment? Earlier = earlier;

    /// <summary>Innermost first. Null marks where a captured exception was thrown again.</summary>
    internal readonly nuint[]? Addresses = addresses;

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

    /// <summary>Appends the frames that lie below <paramref name="limit"/> on the stack, and gives the next one.</summary>
    internal static FrameRecord* Extend(Exception exception, FrameRecord* frame, void* limit)
    {
        if (frame < limit)
        {
            exception._stackTrace = new TraceSegment(Of(exception), Frames.ReturnAddresses(ref frame, limit));
        }
        return frame;
    }

    /// <summary>Attributes the frame that has just caught the exception to the function that starts at <paramref name="code"/>.</summary>
    internal static void RenameLast(Exception exception, nuint code)
    {
        if (Of(exception)?.Addresses is { Length: > 0 } addresses)
        {
            addresses[^1] = code + 1;
        }
    }

    /// <summary>The frames that a trace shows, innermost first.</summary>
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
        for (int i = 0; i < oldestFirst.Length; i++)
        {
            nuint[] addresses = oldestFirst[i].Addresses ?? new nuint[0];
            bool precedesBreak = i + 1 < oldestFirst.Length && oldestFirst[i + 1].Addresses is null;
            for (int j = 0; j < addresses.Length; j++)
            {
                for (InlinedFrame* frame = Frames.InlinedAt(addresses[j]); frame != null; frame = frame->Caller, count++)
                {
                    lines?[count] = new TraceLine(*frame, 0, endsEarlierThrow: false);
                }
                if (Frames.Shown(addresses[j]) is { } name)
                {
                    lines?[count] = new TraceLine(name, addresses[j], precedesBreak && j == addresses.Length - 1);
                    count++;
                }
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

/// <summary>The address is 0 for a method that was inlined.</summary>
internal readonly unsafe struct TraceLine(InlinedFrame name, nuint returnAddress, bool endsEarlierThrow)
{
    /// <summary>Only for an open program.</summary>
    internal System.Reflection.MethodBase? Method => FrameMethods.Of(name, returnAddress);

    internal string TypeName => Utf8Text.Decode(name.TypeName);

    internal string MethodName => Utf8Text.Decode(name.MethodName);

    /// <summary>CoreCLR's format, with no final line break.</summary>
    internal static string Format(TraceLine[] lines)
    {
        var parts = new string[lines.Length];
        for (int i = 0; i < lines.Length; i++)
        {
            parts[i] = lines[i].Format(i == 0 ? "   at " : "\n   at ");
        }
        return string.Concat(parts);
    }

    private string Format(string prefix)
    {
        string line = string.Concat(prefix, TypeName, *name.TypeName == 0 ? "" : ".", MethodName);
        line = string.Concat(line, "(", Utf8Text.Decode(name.Parameters), ")");
        return endsEarlierThrow && name.IsAsync == 0 ? line + "\n" + SR.Exception_EndStackTraceFromPreviousThrow : line;
    }
}
