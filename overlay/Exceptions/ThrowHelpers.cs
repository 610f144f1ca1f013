using System;
using System.Diagnostics.CodeAnalysis;
using System.IO;
using System.Runtime;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace Kiln;

// The exceptions that instructions raise, with CoreCLR's messages.
public static unsafe partial class Helpers
{
    private const string NoMemory = "Exception of type 'System.OutOfMemoryException' was thrown.";

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowNullReference() => throw new NullReferenceException();

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowIndexOutOfRange() => throw new IndexOutOfRangeException();

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowOverflow() => throw new OverflowException();

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowArgumentOutOfRange() => throw new ArgumentOutOfRangeException();

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowDivideByZero() => throw new DivideByZeroException();

    /// <summary>CoreCLR's <c>ckfinite</c> raises this, where ECMA-335 asks only for an <see cref="ArithmeticException"/>.</summary>
    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowNotFinite() => throw new OverflowException();

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowOutOfMemory() => throw new OutOfMemoryException(NoMemory);

    /// <summary>An object has been made although the heap was full.</summary>
    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowHeapFull()
    {
        ForgetFailedAllocation();
        throw new OutOfMemoryException(NoMemory);
    }

    [RuntimeImport("kiln_forget_failed_allocation", Leaf = true)]
    private static extern void ForgetFailedAllocation();

    /// <summary>An array of this length could not be allocated.</summary>
    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowAllocationFailed(nint length) => throw (length switch
    {
        < 0 => new OverflowException(),
        > (nint)ObjectLayout.MaximumArrayLength => new OutOfMemoryException("Array dimensions exceeded supported range."),
        _ => (Exception)new OutOfMemoryException(NoMemory),
    });

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowArrayTypeMismatch() => throw new ArrayTypeMismatchException();

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowPlatformNotSupported() => throw new PlatformNotSupportedException();

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowInlineArrayComparison() =>
        throw new NotSupportedException("Calling built-in Equals() or GetHashCode() on type marked as InlineArray is invalid.");

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowInitialDataTooShort() => throw new ArgumentException(SR.Argument_BadFieldForInitializeArray);

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowNullDelegateTarget() => throw new ArgumentException(SR.Arg_DlgtNullInst);

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowInvalidCast(object value, Descriptor* target) => throw new InvalidCastException(
        "Unable to cast object of type '" + TypeNames.InMessage(Intrinsics.DescriptorOf(value))
        + "' to type '" + TypeNames.InMessage(target) + "'.");

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowAmbiguousImplementation(string message) => throw new AmbiguousImplementationException(message);

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowEntryPointNotFound(string message) => throw new EntryPointNotFoundException(message);

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowMissingAssembly(string displayName) =>
        throw (Intrinsics.IsOpen ? LoadFailures.Missing(displayName) : new FileNotFoundException(null, displayName));

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowMissingType(string message) => throw new TypeLoadException(message);

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowMissingMethod(string message) => throw new MissingMethodException(message);

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowMissingField(string message) => throw new MissingFieldException(message);

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowBadImage(string message) => throw new BadImageFormatException(message);

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowAmbiguousMatch(string message) => throw new System.Reflection.AmbiguousMatchException(message);

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowInvalidOperation(string message) => throw new InvalidOperationException(message);

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowNotSupported(string message) => throw new NotSupportedException(message);

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowInvalidProgram() => throw new InvalidProgramException();

    [DoesNotReturn, MethodImpl(NoInlining)]
    public static void ThrowVarargsNotSupported() => throw new InvalidProgramException("Vararg calling convention not supported.");
}
