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
        int capacity = 0;
        for (TraceSegment? segment = last; segment is not null; segment = segment.Earlier)
        {
            capacity += segment.Addresses?.Length ?? 0;
        }

        var found = new TraceLine[capacity];
        int start = capacity;
        bool atBreak = false;
        for (TraceSegment? segment = last; segment is not null; segment = segment.Earlier)
        {
            atBreak |= segment.Addresses is null;
            for (int i = (segment.Addresses?.Length ?? 0) - 1; i >= 0; i--)
            {
                FrameName* name = Frames.NameOf(segment.Addresses![i]);
                if (name != null && name->MethodName != 0)
                {
                    found[--start] = new TraceLine(name, atBreak);
                }
                atBreak = false;
            }
        }

        var lines = new TraceLine[capacity - start];
        for (int i = 0; i < lines.Length; i++)
        {
            lines[i] = found[start + i];
        }
        return lines;
    }

    /// <summary>The assembly that first threw, hidden frames included.</summary>
    internal string? SourceAssembly()
    {
        TraceSegment first = this;
        while (first.Earlier is not null)
        {
            first = first.Earlier;
        }
        foreach (nuint address in first.Addresses!)
        {
            FrameName* name = Frames.NameOf(address);
            if (name != null && name->AssemblyName != 0)
            {
                return Frames.Text(name->AssemblyName);
            }
        }
        return null;
    }
}

internal readonly unsafe struct TraceLine(FrameName* name, bool endsEarlierThrow)
{
    internal string TypeName => Frames.Text(name->TypeName);

    internal string MethodName => Frames.Text(name->MethodName);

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
        string line = string.Concat(prefix, TypeName, ".", MethodName);
        line = string.Concat(line, "(", Frames.Text(name->Parameters), ")");
        return endsEarlierThrow && name->IsAsync == 0 ? line + "\n" + SR.Exception_EndStackTraceFromPreviousThrow : line;
    }
}
