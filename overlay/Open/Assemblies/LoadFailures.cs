using System;
using System.Collections.Generic;
using System.IO;

namespace Kiln;

/// <summary>The exceptions of CoreCLR's binder, whose code and message follow those of their cause.</summary>
internal static class LoadFailures
{
    private const int AccessDenied = unchecked((int)0x80070005);

    /// <summary>What the program's handlers threw while the type loader asked them for a name. The loader passes on only the name.</summary>
    private static readonly Dictionary<string, Exception?> Causes = [];

    internal static void Remember(string displayName, Exception? cause)
    {
        lock (Causes)
        {
            Causes[displayName] = cause;
        }
    }

    /// <summary>For a reference that the type loader could not follow.</summary>
    internal static Exception Missing(string displayName)
    {
        lock (Causes)
        {
            return Create(displayName, Causes.GetValueOrDefault(displayName));
        }
    }

    internal static Exception Create(string name, Exception? cause) => Create(name, cause?.HResult ?? FileLoadExceptionOverlay.FileNotFound, cause);

    internal static Exception Create(string name, int code, Exception? cause)
    {
        string message = FileLoadExceptionOverlay.FormatFileLoadExceptionMessage(name, code);
        Exception failure = code switch
        {
            FileLoadExceptionOverlay.FileNotFound => new FileNotFoundException(message, name, cause),
            FileLoadExceptionOverlay.BadImage => new BadImageFormatException(message, name, cause),
            _ => new FileLoadException(message, name, cause),
        };
        failure.HResult = code;
        return failure;
    }

    internal static BadImageFormatException ReferenceOnly(string name)
    {
        const int Code = unchecked((int)0x80131058);
        string message = FileLoadExceptionOverlay.Describe(name, "Reference assemblies cannot be loaded for execution. (0x80131058)");
        return new(message, name, new BadImageFormatException("Cannot load a reference assembly for execution.") { HResult = Code }) { HResult = Code };
    }

    /// <summary>For the codes of the exceptions that a handler is likely to throw.</summary>
    internal static string Reason(int code) => code == AccessDenied ? "Access is denied.\n" : (uint)code switch
    {
        0x80131500 => "General Exception",
        0x80131537 => "The format of one argument does not meet the contract of the method.",
        0x80131509 => "An operation is not legal in the current state.",
        0x80131515 => "Operation is not supported.",
        _ => FileLoadExceptionOverlay.NoFile,
    } + $" (0x{code:X8})";
}
