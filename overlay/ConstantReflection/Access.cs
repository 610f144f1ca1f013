using System;
using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>One call of a method, or one use of a field, that a closed program makes through reflection.</summary>
public sealed unsafe class MemberAccess(object? target, object?[]? arguments, BindingFlags flags, Binder? binder, CultureInfo? culture)
{
    internal readonly object? Target = target;
    internal readonly object?[] Arguments = arguments ?? [];

    /// <summary>The arguments are in order, so an exception from here on is the member's own.</summary>
    internal bool HasBegun;

    /// <summary>Only a parameter can be left out.</summary>
    internal bool IsCall;

    internal object? Run(delegate*<MemberAccess, object?> code)
    {
        try
        {
            return code(this);
        }
        catch (Exception cause) when (HasBegun && (flags & BindingFlags.DoNotWrapExceptions) == 0)
        {
            throw new TargetInvocationException(cause);
        }
    }

    /// <summary>For a value that is not an instance of the type.</summary>
    internal void Convert(object value, Descriptor* type, bool mayWiden, ref byte widened, out object? changed)
    {
        if (IsCall && value is Missing)
        {
            throw new ArgumentException(SR.Arg_VarMissNull, "parameters");
        }
        changed = null;
        if (mayWiden && TryWiden(value, type, ref widened))
        {
            return;
        }
        RuntimeType wanted = Descriptor.AsType(type);
        if (binder is not null && (flags & BindingFlags.ExactBinding) == 0)
        {
            value = binder.ChangeType(value, wanted, culture);
            if (value is null || wanted.IsInstanceOfType(value) || (mayWiden && TryWiden(value, type, ref widened)))
            {
                changed = wanted.IsInstanceOfType(value) ? value : null;
                return;
            }
        }
        throw new ArgumentException(SR.Format(SR.Arg_ObjObjEx, value.GetType(), mayWiden ? wanted : wanted + "&"));
    }

    private static bool TryWiden(object value, Descriptor* type, ref byte widened)
    {
        Descriptor* source = Intrinsics.DescriptorOf(value);
        if (!source->IsPrimitiveOrEnum || !type->IsPrimitiveOrEnum || !RuntimeHelpers.CanPrimitiveWiden(source->UnderlyingKind, type->UnderlyingKind))
        {
            return false;
        }
        if (source->UnderlyingKind == type->UnderlyingKind)
        {
            SpanHelpers.Memmove(ref widened, ref value.GetRawData(), type->ValueSize);
        }
        else
        {
            InvokeUtils.PrimitiveWiden(ref value.GetRawData(), ref widened, source->UnderlyingKind, type->UnderlyingKind);
        }
        return true;
    }
}

// The compiler writes a function for each member, out of these.
public static unsafe partial class Helpers
{
    public static object? BeginAccess(MemberAccess access)
    {
        access.HasBegun = true;
        return access.Target;
    }

    public static T? Argument<T>(MemberAccess access, int index) => ArgumentAs<T>(access, index, mayWiden: true);

    public static T? ExactArgument<T>(MemberAccess access, int index) => ArgumentAs<T>(access, index, mayWiden: false);

    public static void ReturnArgument<T>(MemberAccess access, int index, T value) => access.Arguments[index] = value;

    public static object? CreateInstance<T>() => Activator.CreateInstance<T>();

    private static T? ArgumentAs<T>(MemberAccess access, int index, bool mayWiden)
    {
        object? value = access.Arguments[index];
        T? converted = default;
        if (value is not (null or T) || (access.IsCall && value is Missing))
        {
            access.Convert(value, Intrinsics.DescriptorOf<T>(), mayWiden, ref Unsafe.As<T?, byte>(ref converted), out value);
        }
        return value is null ? converted : (T)value;
    }
}

/// <summary>The original names the default binder, which would open the program.</summary>
[WhenClosed, Replaces(typeof(FieldInfo))]
public static class FieldWithoutBinder
{
    public static void SetValue(FieldInfo self, object? target, object? value) => self.SetValue(target, value, BindingFlags.Default, null, null);
}
