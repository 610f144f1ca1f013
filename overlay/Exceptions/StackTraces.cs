using System;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;

namespace Kiln;

[Replaces(typeof(StackTrace))]
public static unsafe class StackTraceOverlay
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void CaptureStackTrace(StackTrace self, int skipFrames, bool needFileInfo, Exception? exception)
    {
        TraceLine[] lines = exception is null
            ? Frames.Callers((FrameRecord*)Intrinsics.FrameAddress())
            : TraceSegment.Lines(TraceSegment.Of(exception));

        int start = 0;
        while (exception is null && start < lines.Length && IsDiagnostic(lines[start]))
        {
            start++;
        }
        start += Math.Min(skipFrames, lines.Length - start);

        self._numOfFrames = lines.Length - start;
        self._stackFrames = new StackFrame[self._numOfFrames];
        for (int i = 0; i < self._numOfFrames; i++)
        {
            self._stackFrames[i] = new NamedFrame(lines[start + i]);
        }
    }

    public static void ToString(StackTrace self, StackTrace.TraceFormat format, StringBuilder text)
    {
        var lines = new TraceLine[self._numOfFrames];
        int count = 0;
        for (int i = 0; i < lines.Length; i++)
        {
            if (self.GetFrame(i) is NamedFrame frame)
            {
                lines[count++] = frame.Line;
            }
        }
        text.Append(TraceLine.Format(lines[..count]));
        if (format == StackTrace.TraceFormat.TrailingNewLine)
        {
            text.AppendLine();
        }
    }

    public static bool get_IsSupported() => true;

    /// <summary>A trace of the current thread starts outside the namespace that asked for it.</summary>
    private static bool IsDiagnostic(TraceLine line) => line.TypeName.AsSpan().StartsWith("System.Diagnostics.");

    internal sealed class NamedFrame(TraceLine line) : StackFrame(null, 0)
    {
        internal TraceLine Line => line;

        public override MethodBase? GetMethod() => Intrinsics.IsOpen ? line.Method : base.GetMethod();

        public override string ToString() => line.MethodName + " at offset <offset unknown> in file:line:column <filename unknown>:0:0\n";
    }
}

[Replaces(typeof(StackFrame))]
public static class StackFrameOverlay
{
    /// <summary>No program has source positions, and only an open one has methods.</summary>
    public static void BuildStackFrame(StackFrame self, int skipFrames, bool needFileInfo)
    {
        if (Intrinsics.IsOpen && self is not StackTraceOverlay.NamedFrame && skipFrames >= 0)
        {
            self._method = new StackTrace(skipFrames).GetFrame(0)?.GetMethod();
        }
    }
}
