using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>
/// The type loader and interpreter of an open program. A method or field is a handle that lasts for ever, and a type is
/// its descriptor.
/// </summary>
internal static unsafe class Vm
{
    private static delegate*<Request*, void> invoker;

    private enum FailureKind { TypeLoad, MissingAssembly, MissingMethod, MissingField, BadImage }

    /// <summary>What to throw once a function of the loader has said that it failed.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    internal static Exception Failure()
    {
        byte* utf8;
        FailureKind kind = LastFailure(&utf8);
        string text = Utf8Text.Decode(utf8);
        return kind switch
        {
            FailureKind.MissingAssembly => LoadFailures.Missing(text),
            FailureKind.MissingMethod => new MissingMethodException(text),
            FailureKind.MissingField => new MissingFieldException(text),
            FailureKind.BadImage => new BadImageFormatException(text),
            _ => new TypeLoadException(text),
        };
    }

    internal static void* OrThrow(void* result) => result != null ? result : throw Failure();

    // Types

    [RuntimeImport("kiln_vm_can_cast", Leaf = true)]
    internal static extern bool CanCast(Descriptor* source, Descriptor* target);

    /// <summary>A rank of 0 means a vector.</summary>
    internal static Descriptor* ArrayOf(Descriptor* element, int rank) => (Descriptor*)OrThrow(TryArrayOf(element, (byte)rank));

    /// <summary>The two words that stand for a type object's fields: its cache, and its handle.</summary>
    [RuntimeImport("kiln_vm_type_record", Leaf = true)]
    internal static extern nint* RecordOf(Descriptor* type);

    /// <summary>Runs the type's static constructor, unless it has run.</summary>
    internal static void Initialize(Descriptor* type)
    {
        ClassInitializer* initializer = InitializerOf(type);
        if (initializer != null)
        {
            Helpers.RunClassInitializer(initializer);
        }
    }

    /// <summary>Null when nothing need run.</summary>
    internal static ClassInitializer* InitializerOf(Descriptor* type)
    {
        ClassInitializer* initializer;
        return TryInitializerOf(type, &initializer) ? initializer : throw Failure();
    }

    // Fields

    internal static StaticPlace* PlaceOf(nint field) => (StaticPlace*)OrThrow(TryPlaceOf(field));

    /// <summary>Runs no static constructor.</summary>
    internal static ref byte StaticAddress(nint field) => ref Helpers.StaticAddress(PlaceOf(field));

    // Methods

    /// <summary>Without arguments, a generic method stays uninstantiated.</summary>
    internal static nint MethodWithToken(Descriptor* owner, int token, Type[]? arguments)
    {
        fixed (byte* first = &Unsafe.As<Type, byte>(ref MemoryMarshal.GetReference(new ReadOnlySpan<Type>(arguments))))
        {
            return (nint)OrThrow(TryMethodWithToken(owner, token, first, arguments?.Length ?? 0));
        }
    }

    internal static void* CodeOf(nint method) => OrThrow(TryCodeOf(method));

    /// <summary>The code takes the receiver as an object, even if that is a box.</summary>
    internal static void* VirtualCode(object receiver, nint method) => VirtualCode(Intrinsics.DescriptorOf(receiver), method);

    /// <inheritdoc cref="VirtualCode(object, nint)"/>
    internal static void* VirtualCode(Descriptor* type, nint method) => OrThrow(TryVirtualCode(type, method));

    /// <summary>The method of the function that starts at <paramref name="code"/>, or 0.</summary>
    [RuntimeImport("kiln_vm_method_at", Leaf = true)]
    internal static extern nint MethodAt(void* code);

    internal static void* PlanOf(nint method) => OrThrow(TryPlanOf(method));

    /// <summary>
    /// Calls code with any signature. Each argument, <c>this</c> first, is the address of a variable. The result is stored
    /// without a write barrier, so it must lie on the stack.
    /// </summary>
    internal static void Call(void* plan, void* code, void** arguments, void* result)
    {
        var request = new Request { Plan = plan, Code = code, Arguments = arguments, Result = result, Caller = Intrinsics.FrameAddress() };
        (invoker != null ? invoker : invoker = Invoker())(&request);
    }

    // Strings

    internal static string Intern(string text) => Intern(text, mayAdd: true)!;

    internal static string? FindInterned(string text) => Intern(text, mayAdd: false);

    // Stack traces

    /// <summary>Whether the address stands for an interpreted method, or lies between one and the code that it calls.</summary>
    [RuntimeImport("kiln_vm_owns_frame", Leaf = true)]
    internal static extern bool OwnsFrame(nuint returnAddress);

    /// <summary>The interpreted method that the address stands for, or 0.</summary>
    [RuntimeImport("kiln_vm_method_of_frame", Leaf = true)]
    internal static extern nint MethodOfFrame(nuint returnAddress);

    [RuntimeImport("kiln_vm_site_of_frame", Leaf = true)]
    internal static extern CallSite* SiteOfFrame(nuint returnAddress);

    internal static string? AssemblyOfFrame(nuint returnAddress)
    {
        byte* name = AssemblyNameOfFrame(returnAddress);
        return name == null ? null : Utf8Text.Decode(name);
    }

    [RuntimeImport("kiln_vm_interpreted_code", Leaf = true)]
    internal static extern void* TryInterpretedCode(nint method);

    [RuntimeImport("kiln_vm_last_failure", Leaf = true)]
    private static extern FailureKind LastFailure(byte** text);

    [RuntimeImport("kiln_vm_array_of", Leaf = true)]
    private static extern Descriptor* TryArrayOf(Descriptor* element, byte rank);

    [RuntimeImport("kiln_vm_initializer_of", Leaf = true)]
    private static extern bool TryInitializerOf(Descriptor* type, ClassInitializer** initializer);

    [RuntimeImport("kiln_vm_static_place", Leaf = true)]
    private static extern StaticPlace* TryPlaceOf(nint field);

    [RuntimeImport("kiln_vm_method_with_token", Leaf = true)]
    private static extern void* TryMethodWithToken(Descriptor* owner, int token, void* arguments, nint count);

    [RuntimeImport("kiln_vm_code_of", Leaf = true)]
    private static extern void* TryCodeOf(nint method);

    [RuntimeImport("kiln_vm_virtual_code", Leaf = true)]
    private static extern void* TryVirtualCode(Descriptor* type, nint method);

    [RuntimeImport("kiln_vm_plan_of", Leaf = true)]
    private static extern void* TryPlanOf(nint method);

    [RuntimeImport("kiln_vm_invoker", Leaf = true)]
    private static extern delegate*<Request*, void> Invoker();

    [RuntimeImport("kiln_vm_intern", Leaf = true)]
    private static extern string? Intern(string text, bool mayAdd);

    [RuntimeImport("kiln_vm_assembly_of_frame", Leaf = true)]
    private static extern byte* AssemblyNameOfFrame(nuint returnAddress);

    private struct Request
    {
        internal void* Plan;
        internal void* Code;
        internal void** Arguments;
        internal void* Result;
        internal void* Caller;
    }
}

public static unsafe partial class Helpers
{
    /// <summary>The holders of the thread-static fields that were not compiled.</summary>
    [ThreadStatic]
    private static object?[]? staticHolders;

    /// <summary>What a method runs when its instantiation was too deep to compile.</summary>
    public static void* InterpretedCode(Descriptor* owner, int token, Type[]? arguments) =>
        Vm.OrThrow(Vm.TryInterpretedCode(Vm.MethodWithToken(owner, token, arguments)));

    public static ref byte StaticAddress(StaticPlace* place)
    {
        if (place->Holder == null)
        {
            return ref *(place->Address != null ? place->Address : (byte*)Intrinsics.CurrentThread() + place->ThreadOffset);
        }
        if (place->HolderNumber >= (staticHolders?.Length ?? 0))
        {
            Array.Resize(ref staticHolders, 2 * (int)place->HolderNumber + 1);
        }
        object holder = staticHolders![place->HolderNumber] ??= Intrinsics.AllocateArray(place->Holder, place->HolderLength)!;
        return ref MemoryMarshal.GetArrayDataReference(Unsafe.As<byte[]>(holder));
    }
}
