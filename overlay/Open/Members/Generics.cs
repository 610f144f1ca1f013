using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Security;

namespace Kiln;

/// <summary>Generic parameters, and instantiations whose constraints no compiler has checked.</summary>
[WhenOpen, Replaces(typeof(RuntimeTypeHandle))]
public static unsafe class Generics
{
    public static RuntimeType[]? GetInstantiationInternal(ref RuntimeTypeHandle self)
    {
        Descriptor** arguments = Descriptor.GenericArguments(Descriptor.Of(self.m_type!));
        return arguments == null ? null : Answers.Types<RuntimeType>(new(arguments, Descriptor.Count(arguments)));
    }

    public static Type[] GetConstraints(ref RuntimeTypeHandle self) => Answers.Types(Loader.ParameterConstraints(Descriptor.Of(self.m_type!)));

    public static IRuntimeMethodInfo? GetDeclaringMethodForGenericParameter(RuntimeType type) =>
        Loader.ParameterMethod(Descriptor.Of(type)) is not 0 and var method ? MethodHandles.Wrap(method) : null;

    /// <summary>The library asks only to word its message, once an instantiation has failed.</summary>
    public static bool SatisfiesConstraints(RuntimeType parameter, RuntimeType? owner, RuntimeMethodInfo? method, RuntimeType argument) =>
        Answers.Number(Loader.ParameterAccepts(Descriptor.Of(parameter), Descriptor.Of(owner!), method?.m_handle ?? 0, Descriptor.Of(argument))) != 0;

    public static RuntimeType Instantiate(ref RuntimeTypeHandle self, RuntimeType argument) => Instantiate(self.m_type!, [argument]);

    public static RuntimeType Instantiate(ref RuntimeTypeHandle self, Type[] arguments) => Instantiate(self.m_type!, arguments);

    private static RuntimeType Instantiate(RuntimeType generic, ReadOnlySpan<Type> arguments)
    {
        fixed (nint* descriptors = Descriptors(arguments))
        {
            int position = Answers.Number(Loader.FirstViolation(Descriptor.Of(generic), 0, (Descriptor**)descriptors, arguments.Length));
            if (position < arguments.Length)
            {
                Type argument = arguments[position], parameter = generic.GetGenericArguments()[position];
                throw new TypeLoadException(argument == typeof(TypedReference)
                    ? $"The generic type '{generic.FullName}' was used with an invalid instantiation in assembly '{generic.Assembly}'."
                    : $"GenericArguments[{position}], '{argument}', on '{generic}' violates the constraint of type parameter '{parameter}'.");
            }
            return Answers.Type(Loader.TypeInstantiate(Descriptor.Of(generic), (Descriptor**)descriptors, arguments.Length));
        }
    }

    /// <summary>Its constraints are not checked.</summary>
    internal static nint Instance(nint method, ReadOnlySpan<Type> arguments)
    {
        fixed (nint* descriptors = Descriptors(arguments))
        {
            return Answers.Handle(Loader.MethodInstantiate(method, (Descriptor**)descriptors, arguments.Length));
        }
    }

    internal static void CheckConstraints(nint method, ReadOnlySpan<Type> arguments)
    {
        fixed (nint* descriptors = Descriptors(arguments))
        {
            int position = Answers.Number(Loader.FirstViolation(null, method, (Descriptor**)descriptors, arguments.Length));
            if (position < arguments.Length)
            {
                MethodBase generic = MethodHandles.Reflect(Loader.MethodUninstantiated(method));
                Type argument = arguments[position], parameter = generic.GetGenericArguments()[position];
                throw new VerificationException(
                    $"Method {generic.DeclaringType}.{generic.Name}: type argument '{argument}' violates the constraint of type parameter '{parameter}'.");
            }
        }
    }

    /// <summary>The address of a runtime type is its descriptor.</summary>
    private static ReadOnlySpan<nint> Descriptors(ReadOnlySpan<Type> types) =>
        new(ref Unsafe.As<Type, nint>(ref MemoryMarshal.GetReference(types)), types.Length);
}
