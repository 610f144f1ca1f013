using System;
using System.Globalization;
using System.Threading;

namespace Kiln;

/// <summary>
/// Setting a culture takes an AsyncLocal, and with one of those every async call must save the execution context. So a
/// thread's start reaches that code only in a program that gives a culture to a thread before starting it.
/// </summary>
[Replaces(typeof(Thread))]
public static unsafe class StartingCultures
{
    internal static delegate*<Thread.StartHelper, void> Apply;

    public static void SetCultureOnUnstartedThread(Thread self, CultureInfo value, bool uiCulture)
    {
        ArgumentNullException.ThrowIfNull(value);
        Thread.StartHelper start = self._startHelper;
        if (!self.ThreadState.HasFlag(ThreadState.Unstarted))
            throw new InvalidOperationException(SR.Thread_Operation_RequiresCurrentThread);
        Apply = &MakeCurrent;
        (uiCulture ? ref start._uiCulture : ref start._culture) = value;
    }

    private static void MakeCurrent(Thread.StartHelper start)
    {
        if (start._culture is { } culture)
            CultureInfo.CurrentCulture = culture;
        if (start._uiCulture is { } uiCulture)
            CultureInfo.CurrentUICulture = uiCulture;
        start._culture = start._uiCulture = null!;
    }
}

[Replaces(typeof(Thread.StartHelper))]
public static unsafe class ThreadStartOverlay
{
    public static void InitializeCulture(Thread.StartHelper self)
    {
        if (StartingCultures.Apply != null)
            StartingCultures.Apply(self);
    }
}
