using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Kiln;

public static unsafe partial class Helpers
{
    /// <summary>What <c>ldtoken</c> of a field becomes.</summary>
    public static RuntimeFieldHandle FieldHandle(Descriptor* owner, int token) =>
        new(new RuntimeFieldInfoStub(new(Answers.Handle(Loader.FieldWithToken(owner, token))), null!));
}

/// <summary>A handle is the type loader's field, of one exact type.</summary>
[WhenOpen, Replaces(typeof(RuntimeFieldHandle))]
public static unsafe class FieldHandles
{
    public static FieldAttributes GetAttributes(RuntimeFieldHandleInternal field) => (FieldAttributes)Loader.FieldFlags(field.Value);

    public static int GetToken(nint field) => Loader.FieldToken(field);

    public static MdUtf8String GetUtf8Name(RuntimeFieldHandleInternal field)
    {
        int length;
        return new(Loader.FieldName(field.Value, &length), length);
    }

    public static MethodTable* GetApproxDeclaringMethodTable(RuntimeFieldHandleInternal field) =>
        (MethodTable*)Descriptor.Of(Answers.Type(Loader.FieldOwner(field.Value)));

    public static bool AcquiresContextFromThis(RuntimeFieldHandleInternal field) => false;

    public static RuntimeFieldHandleInternal GetStaticFieldForGenericType(RuntimeFieldHandleInternal field, RuntimeType owner) => field;

    public static LoaderAllocator? GetLoaderAllocatorInternal(RuntimeFieldHandleInternal field) => null;

    public static bool GetRVAFieldInfo(RuntimeFieldHandleInternal field, out void* address, out uint size)
    {
        ReadOnlySpan<nint> data = Answers.Words(Loader.FieldData(field.Value));
        address = data.IsEmpty ? null : (void*)data[0];
        size = data.IsEmpty ? 0 : (uint)data[1];
        return !data.IsEmpty;
    }

    // Places

    /// <summary>The library would look for a static struct in a box, where CoreCLR keeps it.</summary>
    public static bool IsFastPathSupported(RtFieldInfo field) =>
        !field.IsStatic || !(Loader.FieldIsThreadStatic(field.GetFieldDesc()) || (field.FieldType is { IsValueType: true, IsPrimitive: false, IsEnum: false }));

    public static int GetInstanceFieldOffset(RtFieldInfo field) => Answers.Number(Loader.FieldOffset(field.GetFieldDesc()));

    public static nint GetStaticFieldAddress(RtFieldInfo field) => (nint)Unsafe.AsPointer(ref Vm.StaticAddress(field.GetFieldDesc()));

    public static ref byte GetFieldDataReference(object target, RuntimeFieldInfo field) => ref Place((RtFieldInfo)field, target);

    private static ref byte Place(RtFieldInfo field, object? instance) =>
        ref field.IsStatic ? ref Vm.StaticAddress(field.GetFieldDesc()) : ref Unsafe.Add(ref instance!.GetRawData(), GetInstanceFieldOffset(field));

    private static ref byte Place(RtFieldInfo field, TypedReference variable)
    {
        var type = (Descriptor*)variable._type;
        if (field.IsStatic || type->IsReference)
        {
            object? instance = field.IsStatic ? null : Unsafe.As<byte, object?>(ref variable._value);
            return ref field.IsStatic || field.m_declaringType.IsInstanceOfType(instance) ? ref Place(field, instance) : ref Mismatch();
        }
        return ref type == Descriptor.Of(field.m_declaringType) ? ref Unsafe.Add(ref variable._value, GetInstanceFieldOffset(field)) : ref Mismatch();

        static ref byte Mismatch() => throw new ArgumentException("Object type cannot be converted to target type.");
    }

    // Values

    public static object? GetValue(RtFieldInfo field, object? instance, RuntimeType type, RuntimeType? owner, ref bool isInitialized)
    {
        isInitialized = isInitialized || Initialize(field);
        return Variables.Read(Descriptor.Of(type), ref Place(field, instance));
    }

    public static void SetValue(RtFieldInfo field, object? instance, object? value, RuntimeType type, RuntimeType? owner, ref bool isInitialized)
    {
        isInitialized = isInitialized || Initialize(field);
        RejectConstant(field, isInitialized);
        Variables.Write(Descriptor.Of(type), ref Place(field, instance), value);
    }

    public static object? GetValueDirect(RtFieldInfo field, RuntimeType type, TypedReference variable, RuntimeType? owner)
    {
        Initialize(field);
        return Variables.Read(Descriptor.Of(type), ref Place(field, variable));
    }

    public static void SetValueDirect(RtFieldInfo field, RuntimeType type, TypedReference variable, object? value, RuntimeType? owner)
    {
        RejectConstant(field, Initialize(field));
        if (value is not null && !type.IsInstanceOfType(value))
        {
            type.CheckValue(ref value);
        }
        Variables.Write(Descriptor.Of(type), ref Place(field, variable), value);
    }

    /// <summary>False while the static constructor is still running.</summary>
    private static bool Initialize(RtFieldInfo field)
    {
        Descriptor* owner = Descriptor.Of(field.m_declaringType);
        try
        {
            Modules.Of(owner).RunInitializer();
            Vm.Initialize(owner);
        }
        catch (Exception cause)
        {
            throw new TargetInvocationException(cause);
        }
        ClassInitializer* initializer = Vm.InitializerOf(owner);
        return initializer == null || initializer->Done != 0;
    }

    private static void RejectConstant(RtFieldInfo field, bool isInitialized)
    {
        if (isInitialized && field.IsStatic && field.IsInitOnly)
        {
            FieldAccessor.ThrowHelperFieldAccessException(field);
        }
    }
}
