extern alias System_Text_Json;

using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System_Text_Json::System.Text.Json.Serialization.Metadata;

namespace Kiln;

/// <summary>
/// On CoreCLR, System.Text.Json emits a small method for each member. These call the member's own code instead, and like
/// those methods box nothing and wrap no exception.
/// </summary>
[WhenOpen, Replaces("System.Text.Json.Serialization.Metadata.ReflectionMemberAccessor", "System.Text.Json")]
public static unsafe class JsonAccessors
{
    public static Func<object>? CreateParameterlessConstructor(object self, Type type, ConstructorInfo? constructor)
    {
        Descriptor* made = Descriptor.Of((RuntimeType)type);
        if (constructor is null || type.IsAbstract)
        {
            return type.IsValueType ? () => Intrinsics.Allocate(made) : null;
        }
        var call = (delegate*<void*, void>)Vm.CodeOf(constructor.MethodHandle.Value);
        int offset = type.IsValueType ? (int)ObjectLayout.HeaderSize : 0;
        return () =>
        {
            object instance = Intrinsics.Allocate(made);
            call((byte*)Intrinsics.AsPointer(instance) + offset);
            return instance;
        };
    }

    public static Func<object[], T> CreateParameterizedConstructor<T>(object self, ConstructorInfo constructor)
    {
        int count = constructor.GetParametersAsSpan().Length;
        var invoker = ConstructorInvoker.Create(constructor);
        return arguments => (T)invoker.Invoke(new Span<object?>(arguments, 0, count));
    }

    /// <summary>A constructor with fewer parameters never looks at the others.</summary>
    public static JsonTypeInfo.ParameterizedConstructorDelegate<T, A, B, C, D> CreateParameterizedConstructor<T, A, B, C, D>(
        object self, ConstructorInfo constructor)
    {
        void* code = Vm.CodeOf(constructor.MethodHandle.Value);
        return (a, b, c, d) =>
        {
            T instance = typeof(T).IsValueType ? default! : (T)Intrinsics.Allocate(Intrinsics.DescriptorOf<T>());
            if (typeof(T).IsValueType)
            {
                ((delegate*<ref T, A?, B?, C?, D?, void>)code)(ref instance, a, b, c, d);
            }
            else
            {
                ((delegate*<T, A?, B?, C?, D?, void>)code)(instance, a, b, c, d);
            }
            return instance;
        };
    }

    public static Func<object, T> CreatePropertyGetter<T>(object self, PropertyInfo property)
    {
        var getter = new Accessor(property.GetMethod!);
        return typeof(T) == property.PropertyType || !property.PropertyType.IsValueType
            ? target => ((delegate*<object, T>)getter.CodeFor(target))(target)
            : target => (T)property.GetValue(target, BindingFlags.DoNotWrapExceptions, null, null, null)!;
    }

    public static Action<object, T> CreatePropertySetter<T>(object self, PropertyInfo property)
    {
        var setter = new Accessor(property.SetMethod!);
        return typeof(T) == property.PropertyType
            ? (target, value) => ((delegate*<object, T, void>)setter.CodeFor(target))(target, value)
            : (target, value) => property.SetValue(target, value, BindingFlags.DoNotWrapExceptions, null, null, null);
    }

    public static Func<object, T> CreateFieldGetter<T>(object self, FieldInfo field)
    {
        var place = new FieldPlace(field);
        return typeof(T) == field.FieldType ? target => place.In<T>(target) : target => (T)field.GetValue(target)!;
    }

    public static Action<object, T> CreateFieldSetter<T>(object self, FieldInfo field)
    {
        var place = new FieldPlace(field);
        return typeof(T) == field.FieldType ? (target, value) => place.In<T>(target) = value : (target, value) => field.SetValue(target, value);
    }

    private static void Check(object target, Descriptor* owner)
    {
        if (Intrinsics.DescriptorOf(target) != owner && !Helpers.IsInstance(target, owner))
        {
            Helpers.ThrowInvalidCast(target, owner);
        }
    }

    private readonly struct Accessor
    {
        private readonly Descriptor* owner;
        private readonly nint method;

        /// <summary>For an object of exactly the declaring type, if there can be one.</summary>
        private readonly void* ownCode;
        private readonly bool isVirtual;

        internal Accessor(MethodInfo accessor)
        {
            Type type = accessor.DeclaringType!;
            owner = Descriptor.Of((RuntimeType)type);
            method = accessor.MethodHandle.Value;
            isVirtual = accessor.IsVirtual && !accessor.IsFinal;
            ownCode = accessor.IsAbstract ? null : type.IsValueType ? Vm.VirtualCode(owner, method) : Vm.CodeOf(method);
        }

        internal void* CodeFor(object target) => Intrinsics.DescriptorOf(target) == owner ? ownCode : CodeForSubclass(target);

        [MethodImpl(MethodImplOptions.NoInlining)]
        private void* CodeForSubclass(object target)
        {
            Check(target, owner);
            return isVirtual ? Vm.VirtualCode(target, method) : ownCode;
        }
    }

    private readonly struct FieldPlace(FieldInfo field)
    {
        private readonly Descriptor* owner = Descriptor.Of((RuntimeType)field.DeclaringType!);
        private readonly int offset = RuntimeFieldHandle.GetInstanceFieldOffset((RtFieldInfo)field);

        internal ref T In<T>(object target)
        {
            Check(target, owner);
            return ref Unsafe.As<byte, T>(ref Unsafe.Add(ref target.GetRawData(), offset));
        }
    }
}
