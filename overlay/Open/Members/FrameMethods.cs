using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>The methods that stack frames belong to. As on CoreCLR, a generic one is given by its definition.</summary>
[WhenOpen, Replaces(typeof(Exception))]
public static unsafe class FrameMethods
{
    public static MethodBase? GetExceptionMethodFromStackTrace(Exception self)
    {
        foreach (nuint address in TraceSegment.Of(self)?.First.Addresses ?? [])
        {
            if (Frames.AssemblyOf(address) is not null)
            {
                return Frames.ListedAt(address) is { } line ? line.Method : Of(default, address);
            }
        }
        return null;
    }

    /// <summary>The address is 0 for a method that its name leads to.</summary>
    internal static MethodBase? Of(FrameMethod name, nuint returnAddress)
    {
        nint handle = returnAddress == 0 ? Answers.Handle(Loader.InlinedMethod(&name))
            : Vm.OwnsFrame(returnAddress) ? Vm.MethodOfFrame(returnAddress)
            : Vm.MethodAt(Frames.NameOf(returnAddress)->Code);
        MethodBase? method = handle == 0 ? null : MethodHandles.Reflect(Loader.MethodDefinition(handle));

        // The function that starts an async method does the first work of its state machine.
        Type? machine = name.IsAsync != 0 ? method?.GetCustomAttribute<AsyncStateMachineAttribute>()?.StateMachineType : null;
        return machine?.GetMethod("MoveNext", BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic) ?? method;
    }
}
