using System;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Kiln;

/// <summary>
/// A few methods, such as <see cref="Type.GetType(string)"/>, depend on the assembly of their caller. CoreCLR walks the
/// stack for it. Here each call of one first notes who makes it.
/// </summary>
[WhenOpen, Replaces(typeof(Assembly))]
public static unsafe class Callers
{
    [ThreadStatic] internal static Descriptor* Noted;

    public static RuntimeAssembly GetExecutingAssembly(ref StackCrawlMark mark) => Take().Assembly;

    /// <summary>No caller is noted, unless the method that asks is one of those few.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Assembly GetCallingAssembly()
    {
        if (Noted == null)
        {
            StackFrame[] frames = new StackTrace().GetFrames();
            int first = Array.FindIndex(frames, static frame => frame.GetMethod()?.Name == nameof(GetCallingAssembly)) + 2;
            if (first < frames.Length && frames[first].GetMethod() is { } caller)
            {
                return caller.Module.Assembly;
            }
        }
        return Take().Assembly;
    }

    public static RuntimeAssembly GetEntryAssemblyInternal() => Modules.Entry.Assembly;

    /// <summary>A call through a delegate or by reflection notes nothing, and counts as one from the entry assembly.</summary>
    internal static LoadedAssembly Take()
    {
        Descriptor* caller = Noted;
        Noted = null;
        return caller == null ? Modules.Entry : Modules.Of(caller);
    }
}

public static unsafe partial class Helpers
{
    public static void NoteCaller(Descriptor* caller) => Callers.Noted = caller;
}
