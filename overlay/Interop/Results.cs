using System;
using System.IO;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>The exception for a failed <c>HRESULT</c>. It has its type's default message.</summary>
[Replaces(typeof(Marshal))]
public static class Results
{
    public static Exception? GetExceptionForHRInternal(int errorCode, nint errorInfo)
    {
        Exception exception = (uint)errorCode switch
        {
            0x8000211D => new System.Reflection.AmbiguousMatchException(),
            0x80004001 => new NotImplementedException(),
            0x80004002 => new InvalidCastException(),
            0x80004003 => new NullReferenceException(),
            0x80020012 => new DivideByZeroException(),
            0x80070002 => new FileNotFoundException(),
            0x80070003 => new DirectoryNotFoundException(),
            0x80070005 => new UnauthorizedAccessException(),
            0x8007000B => new BadImageFormatException(),
            0x8007000E => new OutOfMemoryException(),
            0x80070026 => new EndOfStreamException(),
            0x80070057 => new ArgumentException(),
            0x800700CE => new PathTooLongException(),
            0x80070216 => new ArithmeticException(),
            0x80131500 => new Exception(),
            0x80131501 => new SystemException(),
            0x80131502 => new ArgumentOutOfRangeException(),
            0x80131503 => new ArrayTypeMismatchException(),
            0x80131508 => new IndexOutOfRangeException(),
            0x80131509 => new InvalidOperationException(),
            0x8013150A => new System.Security.SecurityException(),
            0x80131515 => new NotSupportedException(),
            0x80131516 => new OverflowException(),
            0x80131517 => new RankException(),
            0x80131522 => new TypeLoadException(),
            0x80131523 => new EntryPointNotFoundException(),
            0x80131524 => new DllNotFoundException(),
            0x80131537 => new FormatException(),
            0x80131539 => new PlatformNotSupportedException(),
            0x8013153B => new OperationCanceledException(),
            0x80131600 => new ApplicationException(),
            0x80131620 => new IOException(),
            0x80131622 => new ObjectDisposedException(null),
            _ => new COMException($"0x{errorCode:X8}"),
        };
        exception.HResult = errorCode;
        return exception;
    }
}
