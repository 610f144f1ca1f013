using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.Reflection.CorElementType;

namespace Kiln;

/// <summary>What a type contains, and the types that are made from it.</summary>
[WhenOpen, Replaces(typeof(RuntimeTypeHandle))]
public static unsafe class TypeHandles
{
    private const int NoTypeDefinition = 0x02000000;

    public static int GetToken(RuntimeType type) => Math.Max(Loader.TypeToken(Of(type)), NoTypeDefinition);

    public static TypeAttributes GetAttributes(RuntimeType type) => RuntimeTypeOverlay.GetAttributeFlagsImpl(type);

    public static MdUtf8String GetUtf8Name(RuntimeType type)
    {
        int length;
        return new(Loader.TypeName(Of(type), &length), length);
    }

    public static RuntimeType? GetElementType(RuntimeType type) => Unsafe.As<RuntimeType?>(RuntimeTypeOverlay.GetElementType(type));

    public static int GetArrayRank(RuntimeType type) => Of(type)->Rank;

    public static bool IsGenericVariable(RuntimeType type) => Of(type)->IsGenericParameter;

    public static bool ContainsGenericVariables(RuntimeType type) => Of(type)->Has(TypeFlags.Open);

    public static bool CanCastTo(RuntimeType type, RuntimeType target) => Casts.BoxedCanCast(Of(type), Of(target));

    /// <summary>Every instantiation has members of its own.</summary>
    public static bool CompareCanonicalHandles(RuntimeType left, RuntimeType right) => (object)left == right;

    // Members

    public static RuntimeMethodHandleInternal GetFirstIntroducedMethod(RuntimeType type) => new(Loader.FirstMethod(Of(type)));

    public static void GetNextIntroducedMethod(ref RuntimeMethodHandleInternal method) => method = new(Loader.NextMethod(method.Value));

    public static bool GetFields(RuntimeType type, Span<nint> buffer, out int count)
    {
        ReadOnlySpan<nint> fields = Answers.Words(Loader.Fields(Of(type)));
        count = fields.Length;
        return fields.TryCopyTo(buffer);
    }

    public static Type[] GetInterfaces(RuntimeType type) => Answers.Types(Loader.TypeInterfaces(Of(type)));

    // Slots

    public static int GetNumVirtuals(RuntimeType type) => Answers.Number(Loader.SlotCount(Of(type)));

    public static int GetNumVirtualsAndStaticVirtuals(RuntimeType type)
    {
        int count = GetNumVirtuals(type);
        while (!GetMethodAt(type, count).IsNullHandle())
        {
            count++;
        }
        return count;
    }

    public static RuntimeMethodHandleInternal GetMethodAt(RuntimeType type, int slot) =>
        new(Answers.Optional(Loader.SlotOccupant(Of(type), slot)));

    public static void VerifyInterfaceIsImplemented(ref RuntimeTypeHandle self, RuntimeTypeHandle wanted)
    {
        RuntimeType type = self.m_type!;
        string? objection = !Of(type)->IsReference && !type.IsActualValueType ? "Interface not found."
            : type.IsActualInterface ? "'this' type cannot be an interface itself."
            : !wanted.m_type!.IsActualInterface ? "Type passed must be an interface."
            : !Casts.CanCast(Of(type), Of(wanted.m_type!)) ? "Interface not found."
            : null;
        if (objection is not null)
        {
            throw new ArgumentException(objection);
        }
    }

    public static RuntimeMethodHandleInternal GetInterfaceMethodImplementation(
        ref RuntimeTypeHandle self, RuntimeTypeHandle wanted, RuntimeMethodHandleInternal method) =>
        new(Answers.Optional(Loader.Implementation(Of(self.m_type!), method.Value)));

    // Pointers

    public static RuntimeType MakePointer(ref RuntimeTypeHandle self) =>
        Answers.Type(Loader.TypePointer(NoByRef(self.m_type!, "a pointer to")));

    public static RuntimeType MakeByRef(ref RuntimeTypeHandle self) => Answers.Type(Loader.TypeByRef(NoByRef(self.m_type!, "a ByRef of")));

    public static Type[] GetArgumentTypesFromFunctionPointer(RuntimeType type) => Answers.Types<Type>(new(Of(type)->Arguments, Descriptor.Count(Of(type)->Arguments)));

    public static bool IsUnmanagedFunctionPointer(RuntimeType type) => Loader.IsUnmanagedFunctionPointer(Of(type));

    private static Descriptor* NoByRef(RuntimeType type, string wrapper) => Of(type)->Kind != ELEMENT_TYPE_BYREF
        ? Of(type)
        : throw new TypeLoadException($"Could not create {wrapper} a ByRef. Type: '{type}'. Assembly: '{type.Assembly}'.");

    private static Descriptor* Of(RuntimeType type) => Descriptor.Of(type);
}

[WhenOpen, Replaces(typeof(MdUtf8String))]
public static unsafe class MemberNames
{
    public static bool EqualsCaseInsensitive(ref MdUtf8String self, MdUtf8String other) =>
        self.m_StringHeapByteLength == other.m_StringHeapByteLength
        && string.Equals(self.ToString(), other.ToString(), StringComparison.OrdinalIgnoreCase);
}
