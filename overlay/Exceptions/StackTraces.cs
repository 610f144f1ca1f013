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
            self._stackFrames[i] = new NamedFrame(lines[start + i], needFileInfo);
        }
    }

    public static void ToString(StackTrace self, StackTrace.TraceFormat format, StringBuilder text)
    {
        var lines = new TraceLine[self._numOfFrames];
        int count = 0;
        bool withFiles = false;
        for (int i = 0; i < lines.Length; i++)
        {
            if (self.GetFrame(i) is NamedFrame frame)
            {
                lines[count++] = frame.Line;
                withFiles |= frame._fileName is not null;
            }
        }
        text.Append(TraceLine.Format(lines[..count], withFiles));
        if (format == StackTrace.TraceFormat.TrailingNewLine)
        {
            text.AppendLine();
        }
    }

    public static bool get_IsSupported() => true;

    /// <summary>A trace of the current thread starts outside the namespace that asked for it.</summary>
    private static bool IsDiagnostic(TraceLine line) => line.TypeName.AsSpan().StartsWith("System.Diagnostics.");

    internal sealed class NamedFrame : StackFrame
    {
        internal readonly TraceLine Line;

        internal NamedFrame(TraceLine line, bool needFileInfo) : base(null, 0)
        {
            (Line, _ilOffset) = (line, line.ILOffset);
            if (needFileInfo)
            {
                (_fileName, _lineNumber, _columnNumber) = (line.FileName, line.Line, line.Column);
            }
        }

        public override MethodBase? GetMethod() => Intrinsics.IsOpen ? Line.Method : base.GetMethod();

        public override string ToString() =>
            $"{Line.MethodName.Replace('[', '<').Replace(']', '>')} at offset <offset unknown> in file:line:column "
            + $"{_fileName ?? "<filename unknown>"}:{_lineNumber}:{_columnNumber}\n";
    }
}

[Replaces(typeof(StackFrame))]
public static class StackFrameOverlay
{
    /// <summary>Only an open program has methods.</summary>
    public static void BuildStackFrame(StackFrame self, int skipFrames, bool needFileInfo)
    {
        if (self is StackTraceOverlay.NamedFrame || skipFrames < 0 || new StackTrace(skipFrames, needFileInfo).GetFrame(0) is not { } found)
        {
            return;
        }
        (self._fileName, self._lineNumber, self._columnNumber) = (found._fileName, found._lineNumber, found._columnNumber);
        self._ilOffset = found._ilOffset;
        if (Intrinsics.IsOpen)
        {
            self._method = found.GetMethod();
        }
    }
}
