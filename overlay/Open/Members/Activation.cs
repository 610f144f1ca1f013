using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Reflection.CorElementType;

namespace Kiln;

/// <summary>Creates objects of types that are known only at run time.</summary>
[WhenOpen, Replaces(typeof(RuntimeTypeHandle))]
public static unsafe class Activation
{
    public static object InternalAlloc(MethodTable* type) => Intrinsics.Allocate((Descriptor*)type);

    public static object InternalAllocNoChecks(MethodTable* type) => Intrinsics.Allocate((Descriptor*)type);

    public static void GetActivationInfo(
        RuntimeType type,
        out delegate*<void*, object> allocate,
        out void* allocated,
        out delegate*<object, void> constructObject,
        out delegate*<ref byte, void> constructValue,
        out bool isPublic)
    {
        Descriptor* descriptor = Descriptor.Of(type);
        if (Objection(descriptor, out bool isMalformed) is { } objection)
        {
            throw isMalformed ? new ArgumentException(objection) : new MissingMethodException(objection);
        }
        nint constructor = Loader.DefaultConstructor(descriptor);
        if (constructor == 0 && !type.IsActualValueType)
        {
            throw new MissingMethodException(SR.Arg_NoDefCTorWithoutTypeName);
        }
        Modules.Of(descriptor).RunInitializer();
        void* code = constructor == 0 ? null : Vm.CodeOf(constructor);
        allocate = type.IsNullableOfT ? null : &Allocate;
        allocated = descriptor;
        constructObject = type.IsActualValueType ? null : (delegate*<object, void>)code;
        constructValue = type.IsActualValueType ? (delegate*<ref byte, void>)code : null;
        isPublic = constructor == 0 || ((MethodAttributes)Loader.MethodFlags(constructor) & MethodAttributes.MemberAccessMask) == MethodAttributes.Public;
    }

    internal static object Allocate(void* type) => Intrinsics.Allocate((Descriptor*)type);

    /// <summary>Why no object of a type can be created before its constructor runs.</summary>
    internal static string? Objection(Descriptor* type, out bool isMalformed)
    {
        isMalformed = type->Kind == ELEMENT_TYPE_VOID || type->Base == Intrinsics.DescriptorOf<MulticastDelegate>();
        return isMalformed ? SR.NotSupported_Type : ActivatorOverlay.Objection(type);
    }
}

[WhenOpen, Replaces(typeof(RuntimeType.ActivatorCache))]
public static unsafe class ActivatorCacheOverlay
{
    /// <summary>A struct's constructor is seldom compiled with an entry for boxes.</summary>
    public static void CallRefConstructor(RuntimeType.ActivatorCache self, object? instance)
    {
        if (self._pfnValueCtor == null)
        {
            self._pfnRefCtor(instance);
        }
        else if (instance is not null)
        {
            self._pfnValueCtor(ref instance.GetRawData());
        }
    }
}

[WhenOpen, Replaces(typeof(RuntimeType.CreateUninitializedCache))]
public static unsafe class UninitializedObjects
{
    public static void GetCreateUninitializedInfo(RuntimeType type, out delegate*<void*, object> allocate, out void* allocated)
    {
        Descriptor* descriptor = Descriptor.Of(type);
        if (Activation.Objection(descriptor, out _) is { } objection)
        {
            throw type.IsAbstract ? new MemberAccessException(objection) : new ArgumentException(objection);
        }
        if (descriptor->Has(TypeFlags.Open))
        {
            throw new MemberAccessException("Cannot create a type for which Type.ContainsGenericParameters is true.");
        }
        if (type.IsByRefLike)
        {
            throw new NotSupportedException(SR.NotSupported_ByRefLike);
        }
        descriptor = type.IsNullableOfT ? descriptor->Element : descriptor;
        for (Descriptor* ancestor = descriptor; ancestor != null; ancestor = ancestor->Base)
        {
            if (((TypeAttributes)ancestor->Definition->Attributes & TypeAttributes.BeforeFieldInit) == 0)
            {
                Vm.Initialize(ancestor);
            }
        }
        allocate = &Activation.Allocate;
        allocated = descriptor;
    }
}

[WhenOpen, Replaces(typeof(Array))]
public static unsafe class ElementConstruction
{
    public static void Initialize(Array self)
    {
        Descriptor* element = Intrinsics.DescriptorOf(self)->Element;
        if (element->Has(TypeFlags.ValueType) && Loader.DefaultConstructor(element) is not 0 and var constructor)
        {
            var construct = (delegate*<ref byte, void>)Vm.CodeOf(constructor);
            for (nuint i = 0; i < self.NativeLength; i++)
            {
                construct(ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(self), i * element->ValueSize));
            }
        }
    }
}
