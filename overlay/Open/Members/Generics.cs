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
        Descriptor** arguments = Descriptor.Of(self.m_type!)->Arguments;
        int count = 0;
        while (arguments != null && arguments[count] != null)
        {
            count++;
        }
        return count == 0 ? null : Answers.Types<RuntimeType>(new(arguments, count));
    }

    public static Type[] GetConstraints(ref RuntimeTypeHandle self) => Answers.Types(Loader.ParameterConstraints(Descriptor.Of(self.m_type!)));

    public static IRuntimeMethodInfo? GetDeclaringMethodForGenericParameter(RuntimeType type) =>
        Loader.ParameterMethod(Descriptor.Of(type)) is not 0 and var method ? MethodHandles.Wrap(method) : null;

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
                throw Violation(position, argument, generic, parameter, new TypeLoadException(
                    $"GenericArguments[{position}], '{argument}', on '{generic}' violates the constraint of type parameter '{parameter}'."));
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
                throw Violation(position, argument, generic, parameter, new VerificationException(
                    $"Method {generic.DeclaringType}.{generic.Name}: type argument '{argument}' violates the constraint of type parameter '{parameter}'."));
            }
        }
    }

    private static ArgumentException Violation(int position, Type argument, MemberInfo generic, Type parameter, Exception cause) =>
        new(SR.Format(SR.Argument_GenConstraintViolation, position.ToString(), argument, generic, parameter), cause);

    /// <summary>The address of a runtime type is its descriptor.</summary>
    private static ReadOnlySpan<nint> Descriptors(ReadOnlySpan<Type> types) =>
        new(ref Unsafe.As<Type, nint>(ref MemoryMarshal.GetReference(types)), types.Length);
}

[WhenOpen, Replaces(typeof(RuntimeType))]
public static class GenericArgumentChecks
{
    /// <summary><see cref="Generics"/> has already thrown for a broken constraint, so this failure has another cause.</summary>
    public static void ValidateGenericArguments(MemberInfo definition, RuntimeType[] arguments, Exception? failure) { }
}
