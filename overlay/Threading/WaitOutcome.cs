using System.Threading;

namespace Kiln;

/// <summary>How a wait ended, in the numbers that <see cref="WaitHandle"/> expects.</summary>
internal enum WaitOutcome
{
    Signaled = 0,
    Interrupted = 0xC0,
    NotOwner = 0x120,
}

internal static class WaitOutcomes
{
    public static WaitOutcome ThrowIfInterrupted(this WaitOutcome outcome) =>
        outcome == WaitOutcome.Interrupted ? throw new ThreadInterruptedException() : outcome;
}
