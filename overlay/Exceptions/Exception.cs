using System;
using System.IO;

namespace Kiln;

[Replaces(typeof(Exception))]
public static class ExceptionOverlay
{
    public static string GetStackTrace(Exception self) => TraceLine.Format(TraceSegment.Lines(TraceSegment.Of(self)));

    public static string? get_Source(Exception self) =>
        self._source ??= TraceSegment.Of(self) is { } trace ? trace.SourceAssembly() ?? "<unknown>" : null;

    public static Exception.DispatchState CaptureDispatchState(Exception self) =>
        new(self._stackTrace, self._remoteStackTraceString, 0, null);

    /// <summary>No exception is allocated in advance and shared.</summary>
    public static bool IsImmutableAgileException(Exception exception) => false;

    public static string GetMessageFromNativeResources(Exception.ExceptionMessageKind kind) => kind switch
    {
        Exception.ExceptionMessageKind.ThreadAbort => "Thread was being aborted.",
        Exception.ExceptionMessageKind.ThreadInterrupted => "Thread was interrupted from a waiting state.",
        _ => "Insufficient memory to continue the execution of the program.",
    };
}

[Replaces(typeof(FileLoadException))]
public static class FileLoadExceptionOverlay
{
    internal const int FileNotFound = unchecked((int)0x80070002);
    internal const int BadImage = unchecked((int)0x8007000B);
    internal const string NoFile = "Could not find or load a specific file.";

    public static string FormatFileLoadExceptionMessage(string? fileName, int hResult) => Describe(fileName, hResult switch
    {
        FileNotFound => "The system cannot find the file specified.\n",
        BadImage => "An attempt was made to load a program with an incorrect format.\n",
        _ => Intrinsics.IsOpen ? LoadFailures.Reason(hResult) : NoFile + " (0x80131621)",
    });

    internal static string Describe(string? fileName, string reason) =>
        string.Concat("Could not load file or assembly '", fileName, "'. ", reason);
}

[Replaces(typeof(TypeLoadException))]
public static class TypeLoadExceptionOverlay
{
    /// <summary>The other cases format the resources of CoreCLR's type loader, which alone creates them.</summary>
    public static void SetMessageField(TypeLoadException self) => self._message ??= SR.Arg_TypeLoadException;
}
