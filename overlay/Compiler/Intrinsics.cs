using System;
using System.Diagnostics.CodeAnalysis;

#pragma warning disable CS0626 // The compiler supplies these bodies, so they need no import attribute.

namespace Kiln;

/// <summary>What the overlay asks of the compiler, which expands each call in place.</summary>
public static unsafe class Intrinsics
{
    /// <summary>Whether the program carries metadata and an interpreter.</summary>
    public static extern bool IsOpen { get; }

    /// <summary>Whether the program is for ARM64. The class library's IL may have been built for another processor.</summary>
    public static extern bool IsArm64 { get; }

    public static extern ThreadContext* CurrentThread();

    public static extern Descriptor* DescriptorOf(object value);

    public static extern Descriptor* DescriptorOf<T>() where T : allows ref struct;

    /// <summary>Also tells reachability that objects of <typeparamref name="T"/> exist, as allocating by descriptor needs.</summary>
    public static extern Descriptor* Constructed<T>();

    /// <summary>False only if the whole program is known to create no object that is a <typeparamref name="T"/>.</summary>
    public static extern bool Exists<T>() where T : class;

    /// <summary>As the first statement on one side of a branch, says that this side seldom runs.</summary>
    public static extern void Unlikely();

    public static extern object AsObject(void* address);

    public static extern void* AsPointer(object? value);

    /// <summary>A zeroed object, registered for finalization if its type has a finalizer.</summary>
    public static extern object Allocate(Descriptor* type);

    /// <summary>A zeroed array of any rank, or a string, by total length. Null if it is too long or memory is exhausted.</summary>
    public static extern object? AllocateArray(Descriptor* type, nuint length);

    /// <summary>Starts unwinding. The thread context's exception and catcher must be set.</summary>
    [DoesNotReturn]
    public static extern void Unwind();

    /// <summary>The calling function's frame: word 0 is its caller's frame, and word 1 the return address.</summary>
    public static extern void* FrameAddress();

    /// <summary>The one static object of a class that has no fields. No constructor runs.</summary>
    public static extern T SharedInstance<T>() where T : class;

    /// <summary>Likewise for a generic definition and constant arguments, whose constraints are not checked.</summary>
    public static extern object SharedInstance(Type definition, Type argument);

    /// <inheritdoc cref="SharedInstance(Type, Type)"/>
    public static extern object SharedInstance(Type definition, Type first, Type second);

    /// <summary>Tells reachability that the element of any constructed array may be boxed; a nullable as its value.</summary>
    public static extern void ConstructArrayElements();

    /// <summary>Tells reachability that any enum with a descriptor may be boxed.</summary>
    public static extern void ConstructEnums();

    /// <summary>Whether <typeparamref name="T"/> has a public parameterless constructor.</summary>
    public static extern bool HasDefaultConstructor<T>() where T : allows ref struct;

    /// <summary>Runs the parameterless constructor; the default value of a struct that has none.</summary>
    public static extern T Construct<T>() where T : allows ref struct;

    /// <summary>Runs the module initializers and <c>Main</c>, and gives the exit code.</summary>
    public static extern int CallEntryPoint(string[] args);

    /// <summary>Tells reachability that native code calls the library's exports.</summary>
    public static extern void KeepExports();

    public static extern string EntryAssemblyName();

    /// <summary>With its version, culture and public key token.</summary>
    public static extern string EntryAssemblyDisplayName();

    /// <summary>A setting from the program's runtimeconfig.json. The name is a constant.</summary>
    public static extern string? RuntimeOption(string name);

    /// <summary>All of those settings: each name and each value, followed by a zero character.</summary>
    public static extern string RuntimeOptions();

    /// <summary>The manifest resources of the program's own assemblies, for <see cref="CompiledResources"/>.</summary>
    public static extern string Resources();

    // Each table is emitted only if the call that asks for it is reached.

    public static extern FrameNames* FrameNames();

    /// <summary>Every string literal.</summary>
    public static extern Table* Literals();

    /// <summary>
    /// Every array's <see cref="Descriptor"/> pointer. Reaching it constructs them all, and <c>T[]</c> for each of the user's
    /// <c>typeof(T)</c>, and for each enum or type of the user's that has objects.
    /// </summary>
    public static extern Table* ArrayDescriptors();

    /// <summary>A <see cref="NamedInitializer"/> for each static constructor, with those of all the types that the user can name.</summary>
    public static extern Table* ClassInitializers();

    /// <summary>Makes the call that <see cref="Helpers.DeferTailCall"/> left pending.</summary>
    public static extern void MakePendingTailCall<TSignature>(ref byte result);

    // These dispatch on the object's exact type, to code that the compiler writes for it.

    /// <summary>Compares two boxes of one struct: bitwise where CoreCLR does, else by <see cref="Helpers.FieldEquals"/>.</summary>
    public static extern bool FieldsEqual(object first, object second);

    /// <summary>Hashes a box by <see cref="Helpers.HashBytes"/> if it compares bitwise, else by its first field that is not null.</summary>
    public static extern int FieldsHash(object box);

    /// <summary>The value of each instance field, those of base classes last.</summary>
    public static extern object?[] FieldValues(Attribute attribute);

    /// <summary>The function that calls each item of an invocation list, for this delegate's type.</summary>
    public static extern void* MulticastInvoker(object anyDelegate);

    public static extern void CallFinalizer(object value);

    // The compiler writes these for each member that constant reflection finds.

    public static extern object? Invoke(MemberAccess access);

    public static extern object? GetField(MemberAccess access);

    public static extern object? SetField(MemberAccess access);

    /// <summary>Those of <typeparamref name="TOwner"/>, or of its member with that token. It must be all that its caller returns.</summary>
    public static extern A[] CreateAttributes<TOwner, A>(int token);
}
