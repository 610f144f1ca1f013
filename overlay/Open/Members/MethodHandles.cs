using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.Reflection.MethodAttributes;

namespace Kiln;

public static unsafe partial class Helpers
{
    /// <summary>What <c>ldtoken</c> of a method becomes.</summary>
    public static RuntimeMethodHandle MethodHandle(Descriptor* owner, int token, Type[]? arguments) =>
        new(MethodHandles.Wrap(Vm.MethodWithToken(owner, token, arguments)));

    /// <summary>What <see cref="MethodBase.GetCurrentMethod()"/> becomes.</summary>
    public static MethodBase CurrentMethod(RuntimeMethodHandle method) => MethodHandles.Reflect(Loader.MethodDefinition(method.Value));
}

/// <summary>A handle is the type loader's method. Each instantiation has its own, so none needs a stub.</summary>
[WhenOpen, Replaces(typeof(RuntimeMethodHandle))]
public static unsafe class MethodHandles
{
    internal const string NotInstantiated = "Could not execute the method because either the method itself or the containing type is not fully instantiated.";

    private const int NoMethodDefinition = 0x06000000;

    public static MethodAttributes GetAttributes(RuntimeMethodHandleInternal method) => (MethodAttributes)Loader.MethodFlags(method.Value);

    public static MethodImplAttributes GetImplAttributes(IRuntimeMethodInfo method) =>
        (MethodImplAttributes)Loader.MethodImplementationFlags(method.Value.Value);

    public static bool IsConstructor(RuntimeMethodHandleInternal method) => (GetAttributes(method) & RTSpecialName) != 0;

    public static MethodTable* GetMethodTable(RuntimeMethodHandleInternal method) => (MethodTable*)Descriptor.Of(Owner(method.Value));

    public static int GetSlot(RuntimeMethodHandleInternal method) => Answers.Number(Loader.MethodSlot(method.Value));

    public static int GetMethodDef(RuntimeMethodHandleInternal method) => Loader.MethodToken(method.Value) | NoMethodDefinition;

    public static MdUtf8String GetUtf8Name(RuntimeMethodHandleInternal method)
    {
        int length;
        return new(Loader.MethodName(method.Value, &length), length);
    }

    public static LoaderAllocator? GetLoaderAllocatorInternal(RuntimeMethodHandleInternal method) => null;

    public static nint GetFunctionPointer(RuntimeMethodHandleInternal method) => Reflect(method.Value).ContainsGenericParameters
        ? throw new InvalidOperationException(NotInstantiated)
        : Answers.Handle(Loader.MethodPointer(method.Value));

    // Generics

    public static int GetGenericParameterCount(RuntimeMethodHandleInternal method) => Loader.MethodArity(method.Value);

    public static bool HasMethodInstantiation(RuntimeMethodHandleInternal method) => Loader.MethodArity(method.Value) != 0;

    public static bool IsGenericMethodDefinition(RuntimeMethodHandleInternal method) =>
        HasMethodInstantiation(method) && Loader.MethodUninstantiated(method.Value) == method.Value;

    public static RuntimeType[]? GetMethodInstantiationInternal(IRuntimeMethodInfo method) => GetMethodInstantiationInternal(method.Value);

    public static RuntimeType[]? GetMethodInstantiationInternal(RuntimeMethodHandleInternal method) =>
        HasMethodInstantiation(method) ? Answers.RuntimeTypes(Loader.MethodArguments(method.Value)) : null;

    public static Type[]? GetMethodInstantiationPublic(IRuntimeMethodInfo method) =>
        HasMethodInstantiation(method.Value) ? Answers.Types(Loader.MethodArguments(method.Value.Value)) : null;

    public static string ConstructInstantiation(IRuntimeMethodInfo method, TypeNameFormatFlags format)
    {
        string names = "";
        foreach (Type argument in GetMethodInstantiationPublic(method) ?? [])
        {
            names += (names.Length == 0 ? "[" : ",") + argument.Name;
        }
        return names + "]";
    }

    public static IRuntimeMethodInfo GetTypicalMethodDefinition(IRuntimeMethodInfo method) => Wrap(Loader.MethodDefinition(method.Value.Value));

    public static IRuntimeMethodInfo StripMethodInstantiation(IRuntimeMethodInfo method) => Wrap(Loader.MethodUninstantiated(method.Value.Value));

    public static RuntimeMethodHandleInternal GetMethodFromCanonical(RuntimeMethodHandleInternal method, RuntimeType owner) =>
        Loader.MethodOf(Descriptor.Of(owner), method.Value) is not 0 and var moved ? new(moved) : method;

    public static RuntimeMethodHandleInternal GetStubIfNeeded(RuntimeMethodHandleInternal method, RuntimeType owner, RuntimeType[]? arguments)
    {
        if (arguments is null)
        {
            return method;
        }
        Generics.CheckConstraints(method.Value, arguments);
        return new(Generics.Instance(method.Value, arguments));
    }

    // Bodies

    public static RuntimeMethodBody? GetMethodBody(IRuntimeMethodInfo method, RuntimeType owner)
    {
        if (Answers.Words(Loader.MethodBody(method.Value.Value)).ToArray()
            is not [var code, var length, var maximumStack, var clearsLocals, var localsToken, var localCount, .. var rest])
        {
            return null;
        }
        var body = new RuntimeMethodBody
        {
            _IL = new ReadOnlySpan<byte>((void*)code, (int)length).ToArray(),
            _maxStackSize = (int)maximumStack,
            _initLocals = clearsLocals != 0,
            _localSignatureMetadataToken = (int)localsToken,
            _localVariables = Locals(rest.AsSpan(0, 2 * (int)localCount)),
        };
        body._exceptionHandlingClauses = Clauses(body, rest.AsSpan(2 * (int)localCount));
        return body;
    }

    private static LocalVariableInfo[] Locals(ReadOnlySpan<nint> words)
    {
        var locals = new LocalVariableInfo[words.Length / 2];
        for (int i = 0; i < locals.Length; i++, words = words[2..])
        {
            locals[i] = new RuntimeLocalVariableInfo { _localIndex = i, _type = Descriptor.AsType((Descriptor*)words[0]), _isPinned = words[1] != 0 };
        }
        return locals;
    }

    private static ExceptionHandlingClause[] Clauses(RuntimeMethodBody body, ReadOnlySpan<nint> words)
    {
        var clauses = new ExceptionHandlingClause[words.Length / 6];
        for (int i = 0; i < clauses.Length; i++, words = words[6..])
        {
            clauses[i] = new RuntimeExceptionHandlingClause
            {
                _methodBody = body,
                _flags = (ExceptionHandlingClauseOptions)words[0],
                _tryOffset = (int)words[1],
                _tryLength = (int)words[2],
                _handlerOffset = (int)words[3],
                _handlerLength = (int)words[4],
                _catchMetadataToken = (int)words[5],
                _filterOffset = (int)words[5],
            };
        }
        return clauses;
    }

    internal static RuntimeType Owner(nint method) => Answers.Type(Loader.MethodOwner(method));

    internal static IRuntimeMethodInfo Wrap(nint method) => new RuntimeMethodInfoStub(new(method), null!);

    internal static MethodBase Reflect(nint method) => RuntimeType.GetMethodBase(null, new RuntimeMethodHandleInternal(method))!;
}

[WhenOpen, Replaces(typeof(RuntimeHelpers))]
public static unsafe class MethodPreparation
{
    /// <summary>Only checks its arguments, since no code is compiled at run time.</summary>
    public static void PrepareMethod(RuntimeMethodHandleInternal method, nint* arguments, int count)
    {
        MethodBase info = MethodHandles.Reflect(method.Value);
        int arity = (info.DeclaringType?.GetGenericArguments().Length ?? 0) + Loader.MethodArity(method.Value);
        if (info.IsAbstract)
        {
            throw new ArgumentException("Abstract methods cannot be prepared.");
        }
        if (count == 0 ? info.ContainsGenericParameters : count != arity)
        {
            throw new ArgumentException("The given generic instantiation was invalid.");
        }
    }
}
