using System;

namespace Kiln;

/// <summary>Reads what the type loader answers, and throws its reason when it has failed.</summary>
internal static unsafe class Answers
{
    /// <summary>The words last only until the thread asks for another list.</summary>
    internal static ReadOnlySpan<nint> Words(nint* list) => list == null ? throw Vm.Failure() : new(list + 1, (int)*list);

    /// <summary>The word of a list that has one, else 0.</summary>
    internal static nint Optional(nint* list) => Words(list) is [var only] ? only : 0;

    internal static RuntimeType[] RuntimeTypes(nint* list) => Types<RuntimeType>(Words(list));

    internal static Type[] Types(nint* list) => Types<Type>(Words(list));

    internal static T[] Types<T>(ReadOnlySpan<nint> descriptors) where T : Type
    {
        var types = new T[descriptors.Length];
        for (int i = 0; i < types.Length; i++)
        {
            types[i] = System.Runtime.CompilerServices.Unsafe.As<T>(Intrinsics.AsObject((void*)descriptors[i]));
        }
        return types;
    }

    internal static RuntimeType Type(Descriptor* type) => type == null ? throw Vm.Failure() : Descriptor.AsType(type);

    internal static nint Handle(nint handle) => handle == 0 ? throw Vm.Failure() : handle;

    internal static int Number(nint number) => number < 0 ? throw Vm.Failure() : (int)number;
}
