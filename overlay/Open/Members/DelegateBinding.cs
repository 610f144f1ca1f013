using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.DelegateBindingFlags;

namespace Kiln;

public static unsafe partial class Helpers
{
    /// <summary>A delegate's constructor, given an address that was not known when the caller was compiled.</summary>
    public static Delegate NewDelegate(Descriptor* type, object? target, nint code)
    {
        ArgumentNullException.ThrowIfNull((void*)code, "method");
        var created = Unsafe.As<Delegate>(Intrinsics.Allocate(type));
        (created._target, created._methodPtr) = (target!, code);
        if (Vm.MethodAt((void*)code) is not 0 and var method)
        {
            bool isOpen = DelegateBinding.BindingOf(created, null, method, RelaxedSignature) == DelegateBinding.Open;
            bool isUnboxed = !isOpen && !MethodHandles.Reflect(method).IsStatic && MethodHandles.Owner(method).IsActualValueType;
            if (isOpen || isUnboxed)
            {
                DelegateBinding.Bind(created, isOpen ? null : target, method, isOpen);
            }
        }
        return created;
    }
}

/// <summary>Binds delegates to methods by reflection, and finds the method of one.</summary>
[WhenOpen, Replaces(typeof(Delegate))]
public static unsafe class DelegateBinding
{
    internal const int None = 0, Closed = 1, Open = 2;
    private const int RecentCount = 64;

    private static KnownCode?[]? recentCode;

    public static bool BindToMethodInfo(Delegate self, object? target, IRuntimeMethodInfo method, RuntimeType owner, DelegateBindingFlags flags) =>
        RuntimeMethodHandle.IsGenericMethodDefinition(method)
            ? throw new ArgumentException(SR.Arg_DlgtTargMeth)
            : TryBind(self, target, method.Value.Value, flags);

    /// <summary>The last method declared wins, in the most derived class that has one.</summary>
    public static bool BindToMethodName(Delegate self, object? target, RuntimeType owner, string name, DelegateBindingFlags flags)
    {
        StringComparison comparison = (flags & CaselessMatching) != 0 ? StringComparison.OrdinalIgnoreCase : StringComparison.Ordinal;
        for (Descriptor* type = Descriptor.Of(owner); type != null; type = type->Base)
        {
            nint chosen = 0;
            for (nint method = Loader.FirstMethod(type); method != 0; method = Loader.NextMethod(method))
            {
                bool isNamed = RuntimeMethodHandle.GetName(new RuntimeMethodHandleInternal(method)).Equals(name, comparison);
                chosen = isNamed && Loader.MethodArity(method) == 0 && BindingOf(self, target, method, flags) != None ? method : chosen;
            }
            if (chosen != 0)
            {
                return TryBind(self, target, chosen, flags);
            }
        }
        return false;
    }

    public static nint GetInvokeMethod(Delegate self) => InvokeOf(self.GetType()).MethodHandle.Value;

    public static object? DynamicInvokeImpl(Delegate self, object?[]? arguments) => InvokeOf(self.GetType()).Invoke(self, arguments);

    public static MethodInfo GetMethodImpl(Delegate self)
    {
        ref KnownCode? recent = ref (recentCode ??= new KnownCode[RecentCount])[(self._methodPtr >> 4) & (RecentCount - 1)];
        if (recent is { } known && known.Code == self._methodPtr)
        {
            return known.Method;
        }
        MethodInfo? found = Vm.MethodAt((void*)self._methodPtr) is not 0 and var method ? (MethodInfo)MethodHandles.Reflect(method) : null;

        // A dynamic method's code may serve another once it has been collected.
        if (found is RuntimeMethodInfo)
        {
            recent = new(self._methodPtr, found);
        }
        return found ?? InvokeOf(self.GetType());
    }

    private static MethodInfo InvokeOf(Type type) => type.GetMethod("Invoke", BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic)!;

    private static bool TryBind(Delegate self, object? target, nint method, DelegateBindingFlags flags)
    {
        int binding = BindingOf(self, target, method, flags);
        if (binding != None)
        {
            Bind(self, target, method, binding == Open);
        }
        return binding != None;
    }

    internal static void Bind(Delegate self, object? target, nint method, bool isOpen)
    {
        RuntimeType owner = MethodHandles.Owner(method);
        bool isVirtual = ((MethodAttributes)Loader.MethodFlags(method) & (MethodAttributes.Virtual | MethodAttributes.Static)) == MethodAttributes.Virtual;
        if (isOpen && isVirtual && Loader.MethodArity(method) != 0 && !owner.IsActualValueType)
        {
            throw new NotSupportedException();
        }
        if (owner.ContainsGenericParameters)
        {
            throw new InvalidOperationException(MethodHandles.NotInstantiated);
        }
        Modules.Of(Descriptor.Of(owner)).RunInitializer();
        self._target = target!;
        self._methodPtr = Answers.Handle(Loader.DelegateCode(method, TypeOf(target), isOpen));
    }

    internal static int BindingOf(Delegate self, object? target, nint method, DelegateBindingFlags flags)
    {
        int binding = Answers.Number(Loader.DelegateBinding(Intrinsics.DescriptorOf(self), method, TypeOf(target), (flags & RelaxedSignature) != 0));
        DelegateBindingFlags forbidding = ((MethodAttributes)Loader.MethodFlags(method) & MethodAttributes.Static) != 0 ? InstanceMethodOnly : StaticMethodOnly;
        forbidding |= binding == Open ? ClosedDelegateOnly : target is null ? OpenDelegateOnly | NeverCloseOverNull : OpenDelegateOnly;
        return (flags & forbidding) == 0 ? binding : None;
    }

    private static Descriptor* TypeOf(object? target) => target is null ? null : Intrinsics.DescriptorOf(target);

    private sealed class KnownCode(nint code, MethodInfo method)
    {
        internal readonly nint Code = code;
        internal readonly MethodInfo Method = method;
    }
}

[WhenOpen, Replaces(typeof(MulticastDelegate))]
public static class MulticastMethod
{
    public static MethodInfo GetMethodImpl(MulticastDelegate self) =>
        DelegateOverlay.IsSingle(self) ? DelegateBinding.GetMethodImpl(self) : self.GetInvocationList()[^1].Method;
}
