using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>Gives the type loader the body of a <see cref="DynamicMethod"/>, with what each of its tokens means.</summary>
[WhenOpen, Replaces(typeof(ModuleHandle))]
public static unsafe class DynamicMethods
{
    /// <summary>Any row will do, since the locals are handed over beside the body.</summary>
    private const int LocalsToken = (int)MetadataTokenType.Signature | 1;

    /// <summary>Both are counted in characters.</summary>
    private const int LiteralOverhead = 64;
    private static int s_literalBudget = 1 << 20;

    public static IRuntimeMethodInfo GetDynamicMethod(RuntimeModule module, string name, byte[] signature, Resolver resolver)
    {
        var source = (DynamicResolver)resolver;
        DynamicMethod method = source.m_method;
        var parts = new Parts();
        parts.Add(PartKind.Text, MemoryMarshal.AsBytes(name.AsSpan()));
        parts.Add(PartKind.Signature, Body(source));
        parts.Add(PartKind.Signature, source.m_localSignature);
        lock (MethodPool.Gate)
        {
            MethodPool.Entry entry = MethodPool.Take(method);
            bool awaitsCallees = false;
            List<object?> operands = source.m_scope.m_tokens;
            for (int row = 0; row < operands.Count; row++)
            {
                if (CalleeOf(operands[row]) is { _methodHandle: null } callee)
                {
                    awaitsCallees |= (object)callee != method;
                    parts.Add(PartKind.Method, (object)callee == method ? entry.Handle : MethodPool.Promise(callee));
                }
                else
                {
                    AddOperand(parts, entry, source, row);
                }
            }
            fixed (Part* first = CollectionsMarshal.AsSpan(parts.List))
            fixed (byte* bytes = CollectionsMarshal.AsSpan(parts.Bytes))
            {
                Define(entry.Handle, first, parts.List.Count, bytes, entry.Keeper, awaitsCallees ? &DefineCallees : null);
            }
            // Its finalizer would only keep the method for one collection more.
            GC.SuppressFinalize(resolver);
            return method._methodHandle = new RuntimeMethodInfoStub(new RuntimeMethodHandleInternal(entry.Handle), method);
        }
    }

    /// <summary>A method may be given a delegate before those that it calls are written, so they are finished when it runs.</summary>
    internal static void DefineCallees(DynamicMethod method)
    {
        foreach (object? operand in method._resolver!.m_scope.m_tokens)
        {
            CalleeOf(operand)?.GetMethodDescriptor();
        }
    }

    private static DynamicMethod? CalleeOf(object? operand) => operand as DynamicMethod ?? (operand as VarArgMethod)?.m_dynamicMethod;

    private static byte[] Body(DynamicResolver source)
    {
        byte[] code = source.GetCodeInfo(out int maxStack, out int initLocals, out int count);
        var clauses = new Resolver.CORINFO_EH_CLAUSE[source.m_exceptions is null ? 0 : count];
        for (int i = 0; i < clauses.Length; i++)
        {
            fixed (void* clause = &clauses[i])
            {
                source.GetEHInfo(i, clause);
            }
        }
        return MethodBodies.Encode(code, maxStack, initLocals != 0, LocalsToken, source.GetRawEHInfo() ?? MethodBodies.Clauses(clauses));
    }

    private static void AddOperand(Parts parts, MethodPool.Entry entry, DynamicResolver source, int row)
    {
        switch (source.m_scope.m_tokens[row])
        {
            case null:
                parts.Add(PartKind.None, 0);
                break;
            case string text when MayIntern(text):
                parts.Add(PartKind.Text, MemoryMarshal.AsBytes(text.AsSpan()));
                break;
            case string text:
                parts.Add(PartKind.String, entry.Hold(text));
                break;
            case byte[] signature:
                parts.Add(PartKind.Signature, signature);
                break;
            default:
                source.ResolveToken(row, out nint type, out nint method, out nint field);
                (PartKind kind, nint handle) = method != 0 ? (PartKind.Method, method) : field != 0 ? (PartKind.Field, field) : (PartKind.Type, type);
                parts.Add(handle != 0 ? kind : PartKind.None, handle);
                break;
        }
    }

    /// <summary>Interned text is never freed, so a program that emits new literals without end stops sharing them.</summary>
    private static bool MayIntern(string text)
    {
        if (string.IsInterned(text) is not null)
        {
            return true;
        }
        int cost = LiteralOverhead + text.Length;
        if (cost > s_literalBudget)
        {
            return false;
        }
        s_literalBudget -= cost;
        return true;
    }

    /// <summary>The parts are the name, the body, the locals and then the operands.</summary>
    [RuntimeImport("kiln_vm_define_method", Leaf = true)]
    private static extern void Define(nint method, Part* parts, nint count, byte* bytes, nint keeper, delegate*<DynamicMethod, void> preparation);

    private enum PartKind { None, Type, Method, Field, Text, String, Signature }

    /// <summary>A handle, or a range of the bytes that go with the parts.</summary>
    private readonly record struct Part(PartKind Kind, int Length, nint Value);

    private sealed class Parts
    {
        internal List<Part> List { get; } = [];

        internal List<byte> Bytes { get; } = [];

        internal void Add(PartKind kind, nint handle) => List.Add(new(kind, 0, handle));

        internal void Add(PartKind kind, ReadOnlySpan<byte> contents)
        {
            List.Add(new(kind, contents.Length, Bytes.Count));
            Bytes.AddRange(contents);
        }
    }
}

[WhenOpen, Replaces(typeof(RuntimeMethodHandle))]
public static class DynamicMethodHandles
{
    public static bool IsDynamicMethod(RuntimeMethodHandleInternal method) => IsEmitted(method.Value);

    public static Resolver? GetResolver(RuntimeMethodHandleInternal method) => MethodPool.MethodOf(method.Value)?._resolver;

    [RuntimeImport("kiln_vm_is_emitted", Leaf = true)]
    private static extern bool IsEmitted(nint method);
}

[WhenOpen, Replaces(typeof(RuntimeHelpers))]
public static class DynamicMethodCompilation
{
    public static void CompileMethod(RuntimeMethodHandleInternal method)
    {
        if (MethodPool.MethodOf(method.Value) is { } emitted)
        {
            DynamicMethods.DefineCallees(emitted);
        }
        if (IsInvalid(method.Value))
        {
            throw new InvalidProgramException();
        }
    }

    [RuntimeImport("kiln_vm_is_invalid", Leaf = true)]
    private static extern bool IsInvalid(nint method);
}

[WhenOpen, Replaces(typeof(MulticastDelegate))]
public static class DynamicMethodDelegates
{
    /// <summary>With a count of 0, the list only keeps the method from being collected.</summary>
    public static void StoreDynamicMethod(MulticastDelegate self, MethodInfo method) => self._invocationList = method;
}

[WhenOpen, Replaces(typeof(DynamicResolver))]
public static class DynamicResolvers
{
    /// <summary><see cref="MethodPool"/> notices for itself when a method has been collected.</summary>
    [Named("Finalize")]
    public static void Finish(DynamicResolver self) { }
}

/// <summary>Where CoreCLR puts a type's address in a signature, this puts a TypeSpec token that the loader has given it.</summary>
[WhenOpen, Replaces(typeof(SignatureHelper))]
public static unsafe class LoadedTypeSignatures
{
    public static void InternalAddRuntimeType(SignatureHelper self, Type type) =>
        self.InternalAddTypeToken(TokenOf((Descriptor*)type.TypeHandle.Value), CorElementType.ELEMENT_TYPE_CLASS);

    [RuntimeImport("kiln_vm_loaded_type_token", Leaf = true)]
    private static extern int TokenOf(Descriptor* type);
}
