using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.Reflection.CorElementType;

namespace Kiln;

// The short way, for arguments that need no conversion. It stands for the stubs that CoreCLR emits.
internal sealed unsafe partial class Invocation
{
    /// <summary>With <c>this</c>.</summary>
    private const int MostWords = 5;

    /// <summary>Whether each argument is an integer or a reference, and the result at most two of those or a floating-point number.</summary>
    private readonly bool isAllWords;

    /// <summary>The first type besides the owner that has passed as a target's.</summary>
    private Descriptor* knownTarget;

    /// <summary>Whether each parameter is a reference, or has a type that boxes as itself. A constructor must also be an ordinary one.</summary>
    internal bool TakesBoxes { get; }

    /// <summary>False leaves it to the library to convert the arguments, or to say what is wrong with them.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal bool Accepts(object? target, ReadOnlySpan<object?> arguments) => IsTarget(target) && Accepts(arguments);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal bool Accepts(ReadOnlySpan<object?> arguments)
    {
        RuntimeType[] types = parameters;
        if (!TakesBoxes || arguments.Length != types.Length)
        {
            return false;
        }
        for (int i = 0; i < types.Length; i++)
        {
            Descriptor* type = Descriptor.Of(types[i]);
            if (arguments[i] is not { } argument ? !type->IsReference : Intrinsics.DescriptorOf(argument) != type && !IsDerived(argument, type))
            {
                return false;
            }
        }
        return true;
    }

    /// <summary>Likewise for a method with <c>ref</c> parameters, which <see cref="InvokeAndCopyBack"/> may then call.</summary>
    internal bool AcceptsVariables(object? target, object?[] arguments)
    {
        if (TakesBoxes || arguments.Length != parameters.Length || !IsTarget(target) || arguments.GetType() != typeof(object[]))
        {
            return false;
        }
        for (int i = 0; i < arguments.Length; i++)
        {
            Descriptor* declared = Descriptor.Of(parameters[i]), type = Referent(declared);
            bool fits = arguments[i] is { } argument ? Intrinsics.DescriptorOf(argument) == type || IsDerived(argument, type) : type->IsReference || type != declared;
            if (!fits || !BoxesAsItself(type))
            {
                return false;
            }
        }
        return true;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool IsTarget(object? target) => receiver == Receiver.None
        || (target is not null && (Intrinsics.DescriptorOf(target) == owner || Intrinsics.DescriptorOf(target) == knownTarget || IsOtherTarget(target)));

    private bool IsOtherTarget(object target)
    {
        bool isInstance = Helpers.IsInstance(target, owner);
        if (isInstance && knownTarget == null)
        {
            knownTarget = Intrinsics.DescriptorOf(target);
        }
        return isInstance;
    }

    private static bool IsDerived(object argument, Descriptor* type) =>
        type->IsReference && argument is not Missing && (type == Intrinsics.DescriptorOf<object>() || Helpers.IsInstance(argument, type));

    /// <summary>The method must <see cref="TakesBoxes">take boxes</see>, and each argument must fit its parameter.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal object? InvokeWithBoxes(object? target, ReadOnlySpan<object?> arguments) =>
        isAllWords ? InvokeWithWords(target, arguments) : InvokeAndCopyBack(target, arguments, null);

    /// <summary>Likewise, but a constructor with no target creates one.</summary>
    internal object? InvokeOrConstruct(object? target, ReadOnlySpan<object?> arguments)
    {
        object? created = target is null && receiver != Receiver.None ? Intrinsics.Allocate(owner) : null;
        object? returned = InvokeWithBoxes(created ?? target, arguments);
        return created ?? returned;
    }

    /// <summary>A value that is passed by reference gets a new box, so that the caller's stays as it was.</summary>
    [SkipLocalsInit]
    internal object? InvokeAndCopyBack(object? target, ReadOnlySpan<object?> arguments, object?[]? results)
    {
        void** addresses = stackalloc void*[2 * arguments.Length + 1];
        void** objects = addresses + arguments.Length;
        for (int i = 0; i < arguments.Length; i++)
        {
            Descriptor* declared = Descriptor.Of(parameters[i]), type = Referent(declared);
            object? argument = type == declared || type->IsReference ? arguments[i]
                : arguments[i] is { } box ? Boxes.Box(type, ref box.GetRawData())
                : Intrinsics.Allocate(type);
            objects[i] = Intrinsics.AsPointer(argument);
            addresses[i] = type->IsReference ? &objects[i] : Unsafe.AsPointer(ref argument!.GetRawData());
        }
        object? returned = Invoke(target, addresses);
        for (int i = 0; i < results?.Length; i++)
        {
            if (Descriptor.Of(parameters[i])->Kind == ELEMENT_TYPE_BYREF)
            {
                results[i] = Intrinsics.AsObject(objects[i]);
            }
        }
        return returned;
    }

    private object? InvokeWithWords(object? target, ReadOnlySpan<object?> arguments)
    {
        Words words = default;
        words[0] = (nint)This(target);
        int count = receiver == Receiver.None ? 0 : 1;
        for (int i = 0; i < arguments.Length; i++)
        {
            words[count++] = Word(Descriptor.Of(parameters[i]), arguments[i]);
        }
        void* function = CodeFor(target);
        switch (result->Kind)
        {
            case ELEMENT_TYPE_R8:
                return Call<double>(function, ref words, count);
            case ELEMENT_TYPE_R4:
                return Call<float>(function, ref words, count);
        }
        WordPair value = Call<WordPair>(function, ref words, count);
        if (!result->Has(TypeFlags.ValueType) || result->Kind == ELEMENT_TYPE_VOID)
        {
            return result->Kind == ELEMENT_TYPE_VOID ? null : Intrinsics.AsObject((void*)value.First);
        }
        if (result->Has(TypeFlags.Nullable))
        {
            WordPair nullable = value;
            return Boxes.Box(result, ref Unsafe.As<WordPair, byte>(ref nullable));
        }

        // A box has room for whole words, and needs no barrier while it is new. The bits past a result are undefined.
        object box = Intrinsics.Allocate(result);
        ref ulong data = ref Unsafe.As<byte, ulong>(ref box.GetRawData());
        ulong lastBits = ulong.MaxValue >> (-8 * (int)result->ValueSize & 63);
        if (result->ValueSize <= sizeof(ulong))
        {
            data = value.First & lastBits;
        }
        else
        {
            (data, Unsafe.Add(ref data, 1)) = (value.First, value.Second & lastBits);
        }
        return box;
    }

    /// <summary>Small integers travel widened.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static nint Word(Descriptor* type, object? argument)
    {
        if (!type->Has(TypeFlags.ValueType))
        {
            return (nint)Intrinsics.AsPointer(argument);
        }
        nint word = Unsafe.As<byte, nint>(ref argument!.GetRawData());
        return type->ValueSize >= sizeof(int) ? word : type->UnderlyingKind switch
        {
            ELEMENT_TYPE_I1 => (sbyte)word,
            ELEMENT_TYPE_I2 => (short)word,
            _ => type->ValueSize == 1 ? (byte)word : (ushort)word,
        };
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static T Call<T>(void* function, ref Words words, int count) => count switch
    {
        0 => ((delegate*<T>)function)(),
        1 => ((delegate*<nint, T>)function)(words[0]),
        2 => ((delegate*<nint, nint, T>)function)(words[0], words[1]),
        3 => ((delegate*<nint, nint, nint, T>)function)(words[0], words[1], words[2]),
        4 => ((delegate*<nint, nint, nint, nint, T>)function)(words[0], words[1], words[2], words[3]),
        _ => ((delegate*<nint, nint, nint, nint, nint, T>)function)(words[0], words[1], words[2], words[3], words[4]),
    };

    private (bool TakesBoxes, bool IsAllWords) Classify(bool isConstructor)
    {
        bool takesBoxes = !(isConstructor && (owner->IsArray || owner->Has(TypeFlags.Delegate | TypeFlags.Nullable)));
        bool isAllWords = parameters.Length + (receiver == Receiver.None ? 0 : 1) <= MostWords
            && (result->Kind is ELEMENT_TYPE_R4 or ELEMENT_TYPE_R8 || ((result->IsReference || result->Has(TypeFlags.ValueType)) && ReturnsInWords(plan)));
        foreach (RuntimeType parameter in parameters)
        {
            Descriptor* type = Descriptor.Of(parameter);
            takesBoxes &= BoxesAsItself(type);
            isAllWords &= IsWord(type);
        }
        return (takesBoxes, isAllWords);
    }

    private static bool BoxesAsItself(Descriptor* type) =>
        type->IsReference || (type->Has(TypeFlags.ValueType) && !type->Has(TypeFlags.Nullable | TypeFlags.ByrefLike));

    private static Descriptor* Referent(Descriptor* type) => type->Kind == ELEMENT_TYPE_BYREF ? type->Element : type;

    private static bool IsWord(Descriptor* type) =>
        type->IsReference || (type->IsPrimitiveOrEnum && type->UnderlyingKind is not (ELEMENT_TYPE_R4 or ELEMENT_TYPE_R8));

    [RuntimeImport("kiln_vm_returns_in_words", Leaf = true)]
    private static extern bool ReturnsInWords(void* plan);

    private readonly record struct WordPair(ulong First, ulong Second);

    [InlineArray(MostWords)]
    private struct Words
    {
        private nint first;
    }
}
