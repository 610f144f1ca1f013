using System;
using System.Globalization;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;
using static System.Reflection.InvokerEmitUtil;
using static System.Reflection.MethodBase;

namespace Kiln;

// Connects the library's invokers, which check and convert arguments, to Invocation.

[WhenOpen, Replaces(typeof(RuntimeMethodHandle))]
public static unsafe class Invokers
{
    public static object? InvokeMethod(object? target, void** arguments, Signature signature, bool isConstructor) =>
        isConstructor ? Invocation.Of(signature).Construct(arguments) : Invocation.Of(signature).Invoke(target, arguments);

    public static object? ReboxFromNullable(object? box) =>
        box is not null && Intrinsics.DescriptorOf(box)->Has(TypeFlags.Nullable) ? Boxes.Box(Intrinsics.DescriptorOf(box), ref box.GetRawData()) : box;
}

/// <summary>Where CoreCLR emits a stub for a method that is invoked twice.</summary>
[WhenOpen, Replaces(typeof(MethodInvokerCommon))]
public static class InvokerStrategies
{
    public static void DetermineStrategy_RefArgs(ref InvokerStrategy strategy, ref InvokeFunc_RefArgs? stub, MethodBase method, bool isCompatible) =>
        strategy |= InvokerStrategy.StrategyDetermined_RefArgs;

    public static void DetermineStrategy_ObjSpanArgs(
        ref InvokerStrategy strategy, ref InvokeFunc_ObjSpanArgs? stub, MethodBase method, bool takesReferences, bool isCompatible)
    {
        if (TakingBoxes(method) is { } invocation)
        {
            stub = (target, arguments) => invocation.InvokeOrConstruct(target, arguments);
        }
        strategy |= InvokerStrategy.StrategyDetermined_ObjSpanArgs;
    }

    public static void DetermineStrategy_Obj4Args(
        ref InvokerStrategy strategy, ref InvokeFunc_Obj4Args? stub, MethodBase method, bool takesReferences, bool isCompatible)
    {
        if (TakingBoxes(method) is { } invocation)
        {
            int count = method.GetParametersAsSpan().Length;
            stub = (target, a, b, c, d) => invocation.InvokeOrConstruct(target, ((ReadOnlySpan<object?>)[a, b, c, d])[..count]);
        }
        strategy |= InvokerStrategy.StrategyDetermined_Obj4Args;
    }

    private static Invocation? TakingBoxes(MethodBase method)
    {
        Signature? signature = (method as RuntimeMethodInfo)?.Signature ?? (method as RuntimeConstructorInfo)?.Signature;
        return signature is not null && Invocation.Of(signature) is { TakesBoxes: true } invocation ? invocation : null;
    }
}

/// <summary>The collector searches the whole stack anyway.</summary>
[WhenOpen, Replaces(typeof(GCFrameRegistration))]
public static unsafe class StackRoots
{
    public static void RegisterForGCReporting(GCFrameRegistration* registration) { }

    public static void UnregisterForGCReporting(GCFrameRegistration* registration) { }
}

[WhenOpen, Replaces(typeof(RuntimeMethodInfo))]
public static class MethodInvoking
{
    public static object? Invoke(RuntimeMethodInfo self, object? target, BindingFlags flags, Binder? binder, object?[]? arguments, CultureInfo? culture) =>
        Invocation.Existing(self.m_signature) is { } invocation && invocation.Accepts(target, arguments)
            ? InvokeAccepted(invocation, target, arguments, flags)
            : InvokeChecked(self, target, flags, binder, arguments ?? [], culture);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static object? InvokeAccepted(Invocation invocation, object? target, ReadOnlySpan<object?> arguments, BindingFlags flags)
    {
        try
        {
            return invocation.InvokeWithBoxes(target, arguments);
        }
        catch (Exception cause) when ((flags & BindingFlags.DoNotWrapExceptions) == 0)
        {
            throw new TargetInvocationException(cause);
        }
    }

    /// <summary>A method has an <see cref="Invocation"/> only once its flags have passed the check here.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static object? InvokeChecked(RuntimeMethodInfo self, object? target, BindingFlags flags, Binder? binder, object?[] arguments, CultureInfo? culture)
    {
        if (Invocation.Existing(self.m_signature) is { } invocation && invocation.AcceptsVariables(target, arguments))
        {
            try
            {
                return invocation.InvokeAndCopyBack(target, arguments, arguments);
            }
            catch (Exception cause) when ((flags & BindingFlags.DoNotWrapExceptions) == 0)
            {
                throw new TargetInvocationException(cause);
            }
        }
        if ((self.InvocationFlags & (InvocationFlags.NoInvoke | InvocationFlags.ContainsStackPointers)) != 0)
        {
            self.ThrowNoInvokeException();
        }
        if (!self.IsStatic)
        {
            MethodInvokerCommon.ValidateInvokeTarget(target, self);
        }
        return InvokeConverting(self.Invoker, target, flags, binder, arguments, culture);
    }

    internal static object? InvokeConverting(MethodBaseInvoker invoker, object? target, BindingFlags flags, Binder? binder, object?[] arguments, CultureInfo? culture)
    {
        if (arguments.Length != invoker._argTypes.Length)
        {
            MethodBaseInvoker.ThrowTargetParameterCountException();
        }
        return arguments.Length switch
        {
            0 => invoker.InvokeWithNoArgs(target, flags),
            <= 4 => invoker.InvokeWithFewArgs(target, flags, binder, arguments, culture),
            _ => invoker.InvokeWithManyArgs(target, flags, binder, arguments, culture),
        };
    }
}

[WhenOpen, Replaces(typeof(RuntimeConstructorInfo))]
public static class ConstructorInvoking
{
    public static object Invoke(RuntimeConstructorInfo self, BindingFlags flags, Binder? binder, object?[]? arguments, CultureInfo? culture)
    {
        if ((self.InvocationFlags & (InvocationFlags.NoInvoke | InvocationFlags.ContainsStackPointers | InvocationFlags.NoConstructorInvoke)) != 0)
        {
            self.ThrowNoInvokeException();
        }
        if (Invocation.Existing(self.m_signature) is not { } invocation || !invocation.Accepts(arguments))
        {
            return MethodInvoking.InvokeConverting(self.Invoker, null, flags, binder, arguments ?? [], culture)!;
        }
        try
        {
            return invocation.InvokeOrConstruct(null, arguments)!;
        }
        catch (Exception cause) when ((flags & BindingFlags.DoNotWrapExceptions) == 0)
        {
            throw new TargetInvocationException(cause);
        }
    }
}

[WhenOpen, Replaces(typeof(RuntimePropertyInfo))]
public static class PropertyInvoking
{
    public static object? GetValue(RuntimePropertyInfo self, object? target, object?[]? index) =>
        Invocation.Existing(self.m_getterMethod?.m_signature) is { } getter && getter.Accepts(target, index)
            ? MethodInvoking.InvokeAccepted(getter, target, index, BindingFlags.Default)
            : self.GetValue(target, BindingFlags.Default, null, index, null);

    public static void SetValue(RuntimePropertyInfo self, object? target, object? value, object?[]? index)
    {
        if (index is null && Invocation.Existing(self.m_setterMethod?.m_signature) is { } setter && setter.Accepts(target, new(in value)))
        {
            MethodInvoking.InvokeAccepted(setter, target, new(in value), BindingFlags.Default);
        }
        else
        {
            self.SetValue(target, value, BindingFlags.Default, null, index, null);
        }
    }
}
