using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

namespace Kiln;

/// <summary>A mutex that other processes can open. Its handle has the lowest bit set.</summary>
internal static unsafe class NamedMutex
{
    // The Win32 errors that Mutex expects, and the system's that become them.
    private const int FileNotFound = 2, AccessDenied = 5, InvalidHandle = 6, OpenFailed = 110, InvalidName = 123, AlreadyExists = 183, NameTooLong = 206;
    private const int NoEntry = 2, BadFile = 9, NoAccess = 13, LongName = 36;

    internal static bool Is(nint handle) => (handle & 1) != 0;

    internal static SafeWaitHandle Open(string name, bool isPrivate, bool mayCreate, bool isOwned)
    {
        bool isGlobal = name.StartsWith(@"Global\", StringComparison.Ordinal);
        if (isGlobal || name.StartsWith(@"Local\", StringComparison.Ordinal))
            name = name[(name.IndexOf('\\') + 1)..];
        if (name is "" or "." or ".." || name.Contains('/') || name.Contains('\\'))
            return Result(0, InvalidName);

        string root = isPrivate ? ".dotnet-uid" + Interop.Sys.GetEUid().ToString(System.Globalization.CultureInfo.InvariantCulture) : ".dotnet";
        string scope = isGlobal ? "global" : "session" + Session(0).ToString(System.Globalization.CultureInfo.InvariantCulture);
        bool isNew = false;
        nint handle;
        fixed (byte* path = Encoding.UTF8.GetBytes(Path.Join("/tmp", root, "shm", scope, name + "\0")))
            handle = Open(path, isPrivate, mayCreate, isOwned, ref isNew);
        return handle > 0 ? Result(handle | 1, mayCreate && !isNew ? AlreadyExists : 0) : Result(0, -handle switch
        {
            NoEntry => FileNotFound,
            BadFile => InvalidHandle,
            NoAccess => AccessDenied,
            LongName => NameTooLong,
            _ => OpenFailed,
        });
    }

    private static SafeWaitHandle Result(nint handle, int error)
    {
        Marshal.SetLastPInvokeError(error);
        return new SafeWaitHandle(handle, ownsHandle: true);
    }

    internal static string Describe(int error) => error switch
    {
        InvalidHandle => "Invalid handle.",
        OpenFailed => "The system cannot open the device or file specified.",
        InvalidName => "The filename, directory name, or volume label syntax is incorrect.",
        _ => "Unknown error (0x" + error.ToString("x", System.Globalization.CultureInfo.InvariantCulture) + ")",
    };

    internal static int Wait(nint handle, int milliseconds) => WaitFor(handle - 1, milliseconds);

    internal static bool Release(nint handle) => Leave(handle - 1);

    internal static void Close(nint handle) => Forget(handle - 1);

    [RuntimeImport("getsid", Leaf = true)]
    private static extern int Session(int process);

    [RuntimeImport("kiln_named_mutex_open")]
    private static extern nint Open(byte* path, bool isPrivate, bool mayCreate, bool isOwned, ref bool isNew);

    [RuntimeImport("kiln_named_mutex_wait")]
    private static extern int WaitFor(nint mutex, int milliseconds);

    [RuntimeImport("kiln_named_mutex_release", Leaf = true)]
    private static extern bool Leave(nint mutex);

    [RuntimeImport("kiln_named_mutex_close")]
    private static extern void Forget(nint mutex);
}
