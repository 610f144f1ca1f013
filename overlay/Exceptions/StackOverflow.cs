using System;

namespace Kiln;

/// <summary>
/// Prints the trace of a thread that has overflowed its stack. It runs in a signal handler, with an empty thread context,
/// wherever the thread was. So it must not allocate, throw, or use the heap or a thread-static field.
/// </summary>
internal static unsafe class StackOverflow
{
    private const int LongestCycle = 64;
    /// <summary>Naming a frame takes a search of all functions, and recursion that follows its data has no cycle.</summary>
    private const int MostFrames = 1000;
    private const nuint PageMask = 0xFFF;

    /// <summary>Once it is set, frames are named without the heap.</summary>
    internal static bool HasHappened;

    internal static void Install() => SetReporter(&Report);

    private static void Report(nuint code, FrameRecord* frame, nuint fault)
    {
        HasHappened = true;
        if (Frames.IsManaged(code + 1))
        {
            Frames.FunctionAt(code + 1).Print();
        }
        else
        {
            // Other code need not keep the frame pointer.
            for (frame = (FrameRecord*)((fault | PageMask) + 1); IsOnStack(frame) && !StartsChain(frame);)
            {
                frame = (FrameRecord*)((nuint*)frame + 1);
            }
        }
        for (int printed = 0; IsOnStack(frame) && printed < MostFrames;)
        {
            int length = CycleLength(frame, out FrameRecord* end, out uint repeats);
            if (repeats > 1)
            {
                Print("Repeated "u8);
                Print(repeats);
                Print(" times:\n"u8);
            }
            PrintRule(repeats);
            for (int i = 0; i < length; i++, printed++, frame = frame->Caller)
            {
                PrintFramesAt(frame->ReturnAddress);
            }
            PrintRule(repeats);
            frame = end;
        }
        if (IsOnStack(frame))
        {
            Print("   ...\n"u8);
        }
    }

    /// <summary>The handler's own stack lies above all of the thread's managed frames.</summary>
    private static bool IsOnStack(FrameRecord* frame) => frame != null && frame < Intrinsics.FrameAddress();

    /// <summary>Null at the end of the frames that can be trusted.</summary>
    private static FrameRecord* CallerOf(FrameRecord* frame)
    {
        bool isKnown = frame != null && (Frames.IsManaged(frame->ReturnAddress) || (Intrinsics.IsOpen && Vm.OwnsFrame(frame->ReturnAddress)));
        return isKnown && frame->Caller > frame && IsOnStack(frame->Caller) ? frame->Caller : null;
    }

    private static bool StartsChain(FrameRecord* frame) => CallerOf(CallerOf(CallerOf(frame))) != null;

    /// <summary>The length of the cycle at <paramref name="first"/> that covers the most frames, or 1 if none is worth folding.</summary>
    private static int CycleLength(FrameRecord* first, out FrameRecord* end, out uint repeats)
    {
        FrameRecord* second = end = CallerOf(first);
        repeats = 1;
        int best = 1;
        for (int length = 1; length <= LongestCycle && second != null; length++, second = CallerOf(second))
        {
            uint matched = 0, count = 1;
            FrameRecord* earlier = first, later = second, after = second;
            for (; later != null && later->ReturnAddress == earlier->ReturnAddress; earlier = earlier->Caller)
            {
                later = CallerOf(later);
                if (++matched == length)
                {
                    after = later;
                    (matched, count) = (0, count + 1);
                }
            }
            if (count > 2 && count * length > repeats * best)
            {
                end = after;
                (best, repeats) = (length, count);
            }
        }
        return best;
    }

    /// <summary>Naming an interpreted frame would take the type loader.</summary>
    private static void PrintFramesAt(nuint returnAddress)
    {
        if (Frames.IsManaged(returnAddress))
        {
            TraceLine line = Frames.InnermostAt(returnAddress);
            do
            {
                line.Print();
            }
            while (line.MoveToCaller());
        }
    }

    private static void PrintRule(uint repeats) => Print(repeats > 1 ? "--------------------------------\n"u8 : default);

    internal static void Print(uint number)
    {
        if (number >= 10)
        {
            Print(number / 10);
        }
        byte digit = (byte)('0' + number % 10);
        Print(new ReadOnlySpan<byte>(in digit));
    }

    /// <summary>The text ends with a zero.</summary>
    internal static void Print(byte* text) => Write(Failure.StandardError, text, LengthOf(text));

    internal static void Print(ReadOnlySpan<byte> text)
    {
        fixed (byte* first = text)
        {
            Write(Failure.StandardError, first, (nuint)text.Length);
        }
    }

    [RuntimeImport("strlen", Leaf = true)]
    private static extern nuint LengthOf(byte* text);

    [RuntimeImport("write", Leaf = true)]
    private static extern nint Write(int file, byte* bytes, nuint length);

    [RuntimeImport("kiln_set_overflow_reporter", Leaf = true)]
    private static extern void SetReporter(delegate*<nuint, FrameRecord*, nuint, void> report);
}
