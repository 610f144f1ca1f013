using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Kiln;

/// <summary>
/// A delegate is a target and a function that is unique to its method, or else a list of such delegates. Combining and
/// removing keep their IL.
/// </summary>
[Replaces(typeof(MulticastDelegate))]
public static unsafe class DelegateOverlay
{
    public static MulticastDelegate NewMulticastDelegate(MulticastDelegate self, object[] list, int count, bool isMulticastAlready)
    {
        var combined = Unsafe.As<MulticastDelegate>(Intrinsics.Allocate(Intrinsics.DescriptorOf(self)));
        combined._target = combined;
        combined._methodPtr = (nint)Intrinsics.MulticastInvoker(self);
        combined._invocationList = list;
        combined._invocationCount = count;
        return combined;
    }

    public static bool TrySetSlot(object?[] list, int index, object item) =>
        Interlocked.CompareExchange(ref list[index], item, null) is null;

    public static bool Equals(MulticastDelegate self, object? value)
    {
        if (value is null || Intrinsics.DescriptorOf(self) != Intrinsics.DescriptorOf(value))
        {
            return false;
        }
        var other = Unsafe.As<MulticastDelegate>(value);
        if (self._invocationCount != other._invocationCount)
        {
            return false;
        }
        for (int i = 0; i < Count(self); i++)
        {
            if (Target(Item(self, i)) != Target(Item(other, i)) || Item(self, i)._methodPtr != Item(other, i)._methodPtr)
            {
                return false;
            }
        }
        return true;
    }

    public static int GetHashCode(MulticastDelegate self)
    {
        int hash = TypeCache.Hash(Intrinsics.DescriptorOf(self));
        for (int i = 0; i < Count(self); i++)
        {
            hash = hash * 33 + (RuntimeHelpers.GetHashCode(Target(Item(self, i))) ^ (int)Item(self, i)._methodPtr);
        }
        return hash;
    }

    public static object? GetTarget(MulticastDelegate self) => Target(Item(self, Count(self) - 1));

    /// <summary>A delegate for a C function is passed itself in place of a target.</summary>
    private static object? Target(Delegate single) => ReferenceEquals(single._target, single) ? null : single._target;

    /// <summary>One for a C function keeps its address as the count, and one for a DynamicMethod keeps that as the list.</summary>
    internal static bool IsSingle(MulticastDelegate self) => self._invocationCount == 0 || self._invocationList is null;

    /// <summary>A delegate for a C function has its address in place of a count, and is its own target. Any other gives 0.</summary>
    internal static nint NativeFunction(MulticastDelegate self) =>
        self._invocationList is null && ReferenceEquals(self._target, self) ? self._invocationCount : 0;

    private static int Count(MulticastDelegate self) => IsSingle(self) ? 1 : (int)self._invocationCount;

    private static Delegate Item(MulticastDelegate self, int index) =>
        IsSingle(self) ? self : Unsafe.As<Delegate>(Unsafe.As<object[]>(self._invocationList)[index]);
}

/// <summary>The other two fields serve reflection and CoreCLR's stubs, and would make every closure larger.</summary>
[Replaces(typeof(Delegate), Fields = ["_target", "_methodPtr"])]
public static class DelegateLayout;
