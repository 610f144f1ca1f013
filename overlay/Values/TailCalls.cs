using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;

#pragma warning disable CS0649 // Written only through its address.

namespace Kiln;

/// <summary>
/// The trampoline behind <c>tail.</c> and <c>jmp</c>. The first method of a chain of tail calls keeps its frame and runs
/// <see cref="FinishTailCalls"/>. Each later one leaves its call pending, and returns.
/// </summary>
public static unsafe partial class Helpers
{
    /// <summary>The code that a chain calls next. A method that finds its own address here has been tail called.</summary>
    [ThreadStatic]
    private static nint s_tailCallee;

    [ThreadStatic]
    private static delegate*<ref byte, void> s_pendingTailCall;

    public static void AnnounceTailCall(nint code) => s_tailCallee = code;

    /// <summary><paramref name="thunk"/> is what a delegate or a box enters the method through.</summary>
    public static bool AcceptTailCall(nint body, nint thunk)
    {
        nint announced = s_tailCallee;
        s_tailCallee = 0;
        return announced == body || announced == thunk;
    }

    /// <summary>Room for a pending call's code and arguments. Thread statics are roots, whatever their type.</summary>
    public static void* TailCallRecord<TWords>() where TWords : struct => TailCallStorage<TWords>.Address;

    /// <summary>The call is in the record. <typeparamref name="TSignature"/> is its function pointer type.</summary>
    public static void DeferTailCall<TSignature>() => s_pendingTailCall = &ResumeTailCall<TSignature>;

    [StackTraceHidden]
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void FinishTailCalls(ref byte result)
    {
        while (s_pendingTailCall != null)
        {
            delegate*<ref byte, void> pending = s_pendingTailCall;
            s_pendingTailCall = null;
            pending(ref result);
        }
    }

    public static bool IsTailCallPending() => s_pendingTailCall != null;

    /// <summary>The type for a <see cref="TailCallRecord"/> twice as large.</summary>
    public static DoubledWords<TWords> DoubleWords<TWords>() where TWords : struct => default;

    [StackTraceHidden]
    private static void ResumeTailCall<TSignature>(ref byte result) => Intrinsics.MakePendingTailCall<TSignature>(ref result);
}

[InlineArray(2)]
public struct DoubledWords<TWords> where TWords : struct
{
    private TWords _half;
}

internal static unsafe class TailCallStorage<TWords> where TWords : struct
{
    [ThreadStatic]
    private static TWords s_words;

    internal static void* Address => Unsafe.AsPointer(ref s_words);
}
