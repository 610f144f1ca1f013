using System;
using System.Reflection;

namespace Kiln;

[Replaces(typeof(Activator))]
public static unsafe class ActivatorOverlay
{
    /// <summary>What <c>new T()</c> calls.</summary>
    public static T CreateInstance<T>() where T : allows ref struct
    {
        if (!Intrinsics.HasDefaultConstructor<T>())
        {
            return typeof(T).IsValueType ? default! : throw CannotCreate(Intrinsics.DescriptorOf<T>());
        }
        try
        {
            return Intrinsics.Construct<T>();
        }
        catch (Exception cause)
        {
            throw new TargetInvocationException(cause);
        }
    }

    /// <summary>Why no constructor can create an object of a type.</summary>
    internal static string? Objection(Descriptor* type) =>
        type->IsArray || !(type->IsReference || type->Has(TypeFlags.ValueType)) ? "Type is not supported."
        : type == Intrinsics.DescriptorOf<string>() ? "Uninitialized Strings cannot be created."
        : type->Has(TypeFlags.Interface) ? "Cannot create an instance of an interface."
        : Descriptor.AsType(type).IsAbstract ? "Cannot create an abstract class."
        : null;

    private static MissingMethodException CannotCreate(Descriptor* type)
    {
        string? reason = Objection(type);
        string name = TypeNames.Display(type);
        return new MissingMethodException(reason is null
            ? "No parameterless constructor defined for type '" + name + "'."
            : "Cannot dynamically create an instance of type '" + name + "'. Reason: " + reason);
    }
}
