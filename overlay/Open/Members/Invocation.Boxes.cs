using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.Reflection.CorElementType;

namespace Kiln;

// The short way, for arguments that need no conversion and are not written back. It stands for the stubs that CoreCLR emits.
internal sealed unsafe partial class Invocation
{
    /// <summary>With <c>this</c>.</summary>
    private const int MostWords = 5;

    /// <summary>Whether each argument is an integer or a reference, and the result one of those or a floating-point number.</summary>
    private readonly bool isAllWords;

    /// <summary>Whether each parameter is a reference, or has a type that boxes as itself.</summary>
    internal bool TakesBoxes { get; }

    /// <summary>False leaves it to the library to convert the arguments, or to say what is wrong with them.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal bool Accepts(object? target, ReadOnlySpan<object?> arguments)
    {
        RuntimeType[] types = parameters;
        if (!TakesBoxes || arguments.Length != types.Length
            || (receiver != Receiver.None && (target is null || (Intrinsics.DescriptorOf(target) != owner && !IsOtherTarget(target)))))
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

    private bool IsOtherTarget(object target) => firstDispatched?.Type == Intrinsics.DescriptorOf(target) || Helpers.IsInstance(target, owner);

    private static bool IsDerived(object argument, Descriptor* type) =>
        type->IsReference && argument is not Missing && (type == Intrinsics.DescriptorOf<object>() || Helpers.IsInstance(argument, type));

    /// <summary>The method must <see cref="TakesBoxes">take boxes</see>, and each argument must fit its parameter.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal object? InvokeWithBoxes(object? target, ReadOnlySpan<object?> arguments) =>
        isAllWords ? InvokeWithWords(target, arguments) : InvokeWithAddresses(target, arguments);

    private object? InvokeWithAddresses(object? target, ReadOnlySpan<object?> arguments)
    {
        void** addresses = stackalloc void*[2 * arguments.Length + 1];
        void** references = addresses + arguments.Length;
        for (int i = 0; i < arguments.Length; i++)
        {
            references[i] = Intrinsics.AsPointer(arguments[i]);
            addresses[i] = Descriptor.Of(parameters[i])->IsReference ? &references[i] : Unsafe.AsPointer(ref arguments[i]!.GetRawData());
        }
        return Invoke(target, addresses);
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
        nint value = Call<nint>(function, ref words, count);
        if (result->IsReference || result->Kind == ELEMENT_TYPE_VOID)
        {
            return result->IsReference ? Intrinsics.AsObject((void*)value) : null;
        }

        // Every box has room for a word. The bits past a smaller result are undefined.
        object box = Intrinsics.Allocate(result);
        Unsafe.As<byte, ulong>(ref box.GetRawData()) = (ulong)value & (ulong.MaxValue >> (64 - 8 * (int)result->ValueSize));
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

    private (bool TakesBoxes, bool IsAllWords) Classify()
    {
        bool takesBoxes = true;
        bool isAllWords = parameters.Length + (receiver == Receiver.None ? 0 : 1) <= MostWords
            && (IsWord(result) || result->Kind is ELEMENT_TYPE_VOID or ELEMENT_TYPE_R4 or ELEMENT_TYPE_R8);
        foreach (RuntimeType parameter in parameters)
        {
            Descriptor* type = Descriptor.Of(parameter);
            takesBoxes &= type->IsReference || (type->Has(TypeFlags.ValueType) && !type->Has(TypeFlags.Nullable));
            isAllWords &= IsWord(type);
        }
        return (takesBoxes, isAllWords);
    }

    private static bool IsWord(Descriptor* type) =>
        type->IsReference || (type->IsPrimitiveOrEnum && type->UnderlyingKind is not (ELEMENT_TYPE_R4 or ELEMENT_TYPE_R8));

    [InlineArray(MostWords)]
    private struct Words
    {
        private nint first;
    }
}
