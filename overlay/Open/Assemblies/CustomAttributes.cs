using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Kiln;

[WhenOpen, Replaces(typeof(CustomAttribute))]
public static class CustomAttributeOverlay
{
    public static object CreateCustomAttributeInstance(
        RuntimeModule module, RuntimeType type, IRuntimeMethodInfo constructor, ref nint blob, nint end, out int namedCount)
    {
        var info = (RuntimeConstructorInfo)RuntimeType.GetMethodBase(type, constructor)!;
        var reader = new AttributeReader(module, blob, end);
        object?[] arguments = reader.Arguments(info.ArgumentTypes, out namedCount);
        blob = reader.Next;
        return info.Invoke(BindingFlags.DoNotWrapExceptions, null, arguments, null);
    }

    public static void GetPropertyOrFieldData(
        RuntimeModule module, ref nint blob, nint end, out string name, out bool isProperty, out RuntimeType type, out object? value)
    {
        var reader = new AttributeReader(module, blob, end);
        value = reader.NamedArgument(out name, out isProperty, out type);
        blob = reader.Next;
    }

    public static bool ParseAttributeUsageAttribute(ConstArray blob, out AttributeTargets targets, out bool allowsMultiple, out bool isInherited)
    {
        var reader = new AttributeReader((RuntimeModule)typeof(AttributeTargets).Module, blob.Signature, blob.Signature + blob.Length);
        targets = (AttributeTargets)reader.Arguments([(RuntimeType)typeof(AttributeTargets)], out int namedCount)[0]!;
        (allowsMultiple, isInherited) = (false, true);
        for (int i = 0; i < namedCount; i++)
        {
            switch (reader.NamedArgument(out string name, out _, out _), name)
            {
                case (bool value, nameof(AttributeUsageAttribute.AllowMultiple)):
                    allowsMultiple = value;
                    break;
                case (bool value, nameof(AttributeUsageAttribute.Inherited)):
                    isInherited = value;
                    break;
                default:
                    return false;
            }
        }
        return true;
    }
}

/// <summary>An attribute counts only if the type or assembly that applies it may use it.</summary>
[WhenOpen, Replaces(typeof(RuntimeMethodHandle))]
public static unsafe class AttributeAccess
{
    public static Interop.BOOL IsCAVisibleFromDecoratedType(
        QCallTypeHandle attribute, RuntimeMethodHandleInternal constructor, QCallTypeHandle decorated, QCallModule module)
    {
        bool isVisible = MayApply((Descriptor*)attribute._handle, constructor.Value, (Descriptor*)decorated._handle, module._module);
        return isVisible ? Interop.BOOL.TRUE : Interop.BOOL.FALSE;
    }

    [RuntimeImport("kiln_vm_may_apply_attribute", Leaf = true)]
    private static extern bool MayApply(Descriptor* attribute, nint constructor, Descriptor* decorated, nint assembly);
}
