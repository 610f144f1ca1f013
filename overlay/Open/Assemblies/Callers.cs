using System;
using System.Diagnostics;
using System.Reflection;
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
    public static Assembly GetCallingAssembly() => (Noted == null ? OnStack(skipped: 1) : Take()).Assembly;

    public static RuntimeAssembly GetEntryAssemblyInternal() => Modules.Entry.Assembly;

    /// <summary>A call through a delegate or by reflection notes nothing.</summary>
    internal static LoadedAssembly Take()
    {
        Descriptor* caller = Noted;
        Noted = null;
        return caller == null ? OnStack(skipped: 0) : Modules.Of(caller);
    }

    /// <summary>The core library's frames do not count, so neither do those of reflection.</summary>
    private static LoadedAssembly OnStack(int skipped)
    {
        foreach (StackFrame frame in new StackTrace().GetFrames())
        {
            if (frame.GetMethod()?.Module is RuntimeModule module && module != typeof(object).Module && skipped-- == 0)
            {
                return Modules.Of(module.m_pData);
            }
        }
        return Modules.Of(Intrinsics.DescriptorOf<object>());
    }
}

public static unsafe partial class Helpers
{
    public static void NoteCaller(Descriptor* caller) => Callers.Noted = caller;
}
