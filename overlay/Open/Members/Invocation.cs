using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.Reflection.CorElementType;

namespace Kiln;

/// <summary>All that calling one method by reflection needs, worked out once.</summary>
internal sealed unsafe partial class Invocation
{
    private readonly nint method;
    private readonly Descriptor* owner;
    private readonly RuntimeType[] parameters;
    private readonly Descriptor* result;
    private readonly Receiver receiver;
    private readonly void* plan;

    /// <summary>Null when it depends on the target.</summary>
    private readonly void* code;

    private Dispatched? firstDispatched;

    private Invocation(Signature signature)
    {
        method = signature._pMethod.Value;
        owner = Descriptor.Of(MethodHandles.Owner(method));
        bool isConstructor = MethodHandles.IsConstructor(signature._pMethod);
        if (isConstructor && owner == Intrinsics.DescriptorOf<string>())
        {
            method = Answers.Handle(Loader.StringFactory(method));
            result = owner;
        }
        else
        {
            result = Descriptor.Of(signature.ReturnType);
        }
        parameters = signature.Arguments;

        var flags = (MethodAttributes)Loader.MethodFlags(method);
        receiver = (flags & MethodAttributes.Static) != 0 ? Receiver.None
            : owner->Has(TypeFlags.Nullable) ? Receiver.Nullable
            : owner->Has(TypeFlags.ValueType) ? Receiver.Value
            : owner->Base == Intrinsics.DescriptorOf<MulticastDelegate>() && RuntimeMethodHandle.GetName(signature._pMethod) == "Invoke" ? Receiver.Delegate
            : (flags & (MethodAttributes.Virtual | MethodAttributes.Final)) == MethodAttributes.Virtual ? Receiver.Virtual
            : Receiver.Reference;
        Modules.Of(owner).RunInitializer();
        plan = Vm.PlanOf(method);
        code = receiver is Receiver.Virtual or Receiver.Delegate ? null : Vm.CodeOf(method);
        (TakesBoxes, isAllWords) = Classify(isConstructor);
    }

    private enum Receiver : byte { None, Reference, Virtual, Delegate, Value, Nullable }

    /// <summary>CoreCLR keeps a collectible assembly alive through this field of a signature, which is otherwise unused.</summary>
    internal static Invocation? Existing(Signature? signature) => Unsafe.As<Invocation?>(signature?._keepAlive);

    internal static Invocation Of(Signature signature) => Unsafe.As<Invocation>(signature._keepAlive ??= new Invocation(signature));

    /// <summary>Each argument is the address of its value. For a parameter that is a reference, that address is what is passed.</summary>
    [SkipLocalsInit]
    internal object? Invoke(object? target, void** arguments)
    {
        if (isAllWords && parameters.Length == 0)
        {
            return InvokeWithWords(target, default);
        }
        void** addresses = stackalloc void*[parameters.Length + 1];
        for (int i = 0; i < parameters.Length; i++)
        {
            addresses[i + 1] = Descriptor.Of(parameters[i])->Kind == ELEMENT_TYPE_BYREF ? &arguments[i] : arguments[i];
        }
        void* self = This(target);
        addresses[0] = &self;

        // The collector finds the references in a result because it lies on the stack.
        nint* value = stackalloc nint[((int)result->ValueSize + sizeof(nint)) / sizeof(nint)];
        Vm.Call(plan, CodeFor(target), receiver == Receiver.None ? addresses + 1 : addresses, value);
        return result->Kind switch
        {
            ELEMENT_TYPE_VOID => null,
            ELEMENT_TYPE_BYREF when *value == 0 => throw new NullReferenceException(SR.NullReference_InvokeNullRefReturned),
            ELEMENT_TYPE_BYREF => Variables.Read(result->Element, ref *(byte*)*value),
            _ => Variables.Read(result, ref *(byte*)value),
        };
    }

    /// <summary>Creates an object with this constructor.</summary>
    internal object? Construct(void** arguments)
    {
        if (receiver == Receiver.None)
        {
            return Invoke(null, arguments);
        }
        if (owner->IsArray)
        {
            return NewArray(arguments);
        }
        if (owner->Base == Intrinsics.DescriptorOf<MulticastDelegate>())
        {
            return Helpers.NewDelegate(owner, Unsafe.AsRef<object?>(arguments[0]), *(nint*)arguments[1]);
        }
        object created = Intrinsics.Allocate(owner);
        Invoke(created, arguments);
        return receiver == Receiver.Nullable ? Boxes.Box(owner, ref created.GetRawData()) : created;
    }

    private Array NewArray(void** arguments)
    {
        int* numbers = stackalloc int[parameters.Length];
        for (int i = 0; i < parameters.Length; i++)
        {
            numbers[i] = *(int*)arguments[i];
        }
        return owner->IsVector ? NewVector(owner, new(numbers, parameters.Length))
            : parameters.Length == owner->Rank ? Helpers.NewMultiArray(owner, numbers)
            : Helpers.NewMultiArrayWithBounds(owner, numbers);
    }

    /// <summary>Each length after the first fills one more level.</summary>
    private static Array NewVector(Descriptor* type, ReadOnlySpan<int> lengths)
    {
        Array vector = ArrayCreation.Allocate(type, lengths[0]);
        for (int i = 0; lengths.Length > 1 && i < lengths[0]; i++)
        {
            Unsafe.As<object[]>(vector)[i] = NewVector(type->Element, lengths[1..]);
        }
        return vector;
    }

    /// <summary>A struct's method works on the box itself. A box that stands for a nullable holds only its value.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void* This(object? target) => receiver switch
    {
        < Receiver.Delegate => Intrinsics.AsPointer(target),
        Receiver.Delegate => Intrinsics.AsPointer(Unsafe.As<Delegate>(target!)._target),
        Receiver.Nullable when Intrinsics.DescriptorOf(target!) != owner =>
            Unsafe.AsPointer(ref RuntimeMethodHandle.ReboxToNullable(target, Descriptor.AsType(owner)).GetRawData()),
        _ => Unsafe.AsPointer(ref target!.GetRawData()),
    };

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void* CodeFor(object? target) =>
        code != null ? code : firstDispatched is { } first && first.Type == Intrinsics.DescriptorOf(target!) ? first.Code : Dispatch(target!);

    private void* Dispatch(object target)
    {
        if (receiver == Receiver.Delegate)
        {
            return (void*)Unsafe.As<Delegate>(target)._methodPtr;
        }
        void* found = Vm.VirtualCode(target, method);
        firstDispatched ??= new(Intrinsics.DescriptorOf(target), found);
        return found;
    }

    private sealed class Dispatched(Descriptor* type, void* code)
    {
        internal readonly Descriptor* Type = type;
        internal readonly void* Code = code;
    }
}
