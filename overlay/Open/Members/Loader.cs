#pragma warning disable CS0649 // The type loader reads these fields.

namespace Kiln;

/// <summary>The functions of <c>crates/vm/src/members</c>, which describes them. A method or field is an <c>nint</c>.</summary>
internal static unsafe class Loader
{
    internal struct Blob(void* start, int length, Descriptor* owner)
    {
        internal void* Start = start;
        internal nint Length = length;
        internal Descriptor* Owner = owner;
    }

    // Types

    [RuntimeImport("kiln_vm_type_token", Leaf = true)]
    internal static extern int TypeToken(Descriptor* type);

    [RuntimeImport("kiln_vm_type_name", Leaf = true)]
    internal static extern byte* TypeName(Descriptor* type, int* length);

    [RuntimeImport("kiln_vm_type_interfaces", Leaf = true)]
    internal static extern nint* TypeInterfaces(Descriptor* type);

    [RuntimeImport("kiln_vm_type_pointer", Leaf = true)]
    internal static extern Descriptor* TypePointer(Descriptor* type);

    [RuntimeImport("kiln_vm_type_by_ref", Leaf = true)]
    internal static extern Descriptor* TypeByRef(Descriptor* type);

    [RuntimeImport("kiln_vm_type_instantiate", Leaf = true)]
    internal static extern Descriptor* TypeInstantiate(Descriptor* generic, Descriptor** arguments, nint count);

    [RuntimeImport("kiln_vm_first_violation", Leaf = true)]
    internal static extern nint FirstViolation(Descriptor* generic, nint method, Descriptor** arguments, nint count);

    [RuntimeImport("kiln_vm_parameter_accepts", Leaf = true)]
    internal static extern nint ParameterAccepts(Descriptor* parameter, Descriptor* owner, nint method, Descriptor* argument);

    [RuntimeImport("kiln_vm_parameter_constraints", Leaf = true)]
    internal static extern nint* ParameterConstraints(Descriptor* parameter);

    [RuntimeImport("kiln_vm_parameter_method", Leaf = true)]
    internal static extern nint ParameterMethod(Descriptor* parameter);

    [RuntimeImport("kiln_vm_is_unmanaged_function_pointer", Leaf = true)]
    internal static extern bool IsUnmanagedFunctionPointer(Descriptor* type);

    [RuntimeImport("kiln_vm_slot_count", Leaf = true)]
    internal static extern nint SlotCount(Descriptor* type);

    [RuntimeImport("kiln_vm_slot_occupant", Leaf = true)]
    internal static extern nint* SlotOccupant(Descriptor* type, nint slot);

    [RuntimeImport("kiln_vm_implementation", Leaf = true)]
    internal static extern nint* Implementation(Descriptor* type, nint declared);

    // Methods

    [RuntimeImport("kiln_vm_first_method", Leaf = true)]
    internal static extern nint FirstMethod(Descriptor* owner);

    [RuntimeImport("kiln_vm_next_method", Leaf = true)]
    internal static extern nint NextMethod(nint method);

    [RuntimeImport("kiln_vm_method_of", Leaf = true)]
    internal static extern nint MethodOf(Descriptor* owner, nint method);

    [RuntimeImport("kiln_vm_inlined_method", Leaf = true)]
    internal static extern nint InlinedMethod(FrameMethod* frame);

    [RuntimeImport("kiln_vm_default_constructor", Leaf = true)]
    internal static extern nint DefaultConstructor(Descriptor* owner);

    [RuntimeImport("kiln_vm_string_factory", Leaf = true)]
    internal static extern nint StringFactory(nint constructor);

    [RuntimeImport("kiln_vm_method_owner", Leaf = true)]
    internal static extern Descriptor* MethodOwner(nint method);

    [RuntimeImport("kiln_vm_method_name", Leaf = true)]
    internal static extern byte* MethodName(nint method, int* length);

    [RuntimeImport("kiln_vm_method_token", Leaf = true)]
    internal static extern int MethodToken(nint method);

    [RuntimeImport("kiln_vm_method_flags", Leaf = true)]
    internal static extern int MethodFlags(nint method);

    [RuntimeImport("kiln_vm_method_implementation_flags", Leaf = true)]
    internal static extern int MethodImplementationFlags(nint method);

    [RuntimeImport("kiln_vm_method_slot", Leaf = true)]
    internal static extern nint MethodSlot(nint method);

    [RuntimeImport("kiln_vm_method_arity", Leaf = true)]
    internal static extern int MethodArity(nint method);

    [RuntimeImport("kiln_vm_method_arguments", Leaf = true)]
    internal static extern nint* MethodArguments(nint method);

    [RuntimeImport("kiln_vm_method_uninstantiated", Leaf = true)]
    internal static extern nint MethodUninstantiated(nint method);

    [RuntimeImport("kiln_vm_method_definition", Leaf = true)]
    internal static extern nint MethodDefinition(nint method);

    [RuntimeImport("kiln_vm_method_instantiate", Leaf = true)]
    internal static extern nint MethodInstantiate(nint method, Descriptor** arguments, nint count);

    [RuntimeImport("kiln_vm_method_body", Leaf = true)]
    internal static extern nint* MethodBody(nint method);

    // Fields

    [RuntimeImport("kiln_vm_fields", Leaf = true)]
    internal static extern nint* Fields(Descriptor* owner);

    [RuntimeImport("kiln_vm_field_with_token", Leaf = true)]
    internal static extern nint FieldWithToken(Descriptor* owner, int token);

    [RuntimeImport("kiln_vm_field_owner", Leaf = true)]
    internal static extern Descriptor* FieldOwner(nint field);

    [RuntimeImport("kiln_vm_field_type", Leaf = true)]
    internal static extern Descriptor* FieldType(nint field);

    [RuntimeImport("kiln_vm_field_name", Leaf = true)]
    internal static extern byte* FieldName(nint field, int* length);

    [RuntimeImport("kiln_vm_field_token", Leaf = true)]
    internal static extern int FieldToken(nint field);

    [RuntimeImport("kiln_vm_field_flags", Leaf = true)]
    internal static extern int FieldFlags(nint field);

    [RuntimeImport("kiln_vm_field_is_thread_static", Leaf = true)]
    internal static extern bool FieldIsThreadStatic(nint field);

    [RuntimeImport("kiln_vm_field_offset", Leaf = true)]
    internal static extern nint FieldOffset(nint field);

    [RuntimeImport("kiln_vm_field_data", Leaf = true)]
    internal static extern nint* FieldData(nint field);

    // Signatures

    [RuntimeImport("kiln_vm_method_signature", Leaf = true)]
    internal static extern nint* MethodSignature(nint method);

    [RuntimeImport("kiln_vm_method_blob", Leaf = true)]
    internal static extern byte* MethodBlob(nint method, int* length);

    [RuntimeImport("kiln_vm_field_blob", Leaf = true)]
    internal static extern byte* FieldBlob(nint field, int* length);

    [RuntimeImport("kiln_vm_blob_types", Leaf = true)]
    internal static extern nint* BlobTypes(Blob* blob);

    [RuntimeImport("kiln_vm_blobs_match", Leaf = true)]
    internal static extern nint BlobsMatch(Blob* first, Blob* second);

    [RuntimeImport("kiln_vm_blob_part", Leaf = true)]
    internal static extern int BlobPart(Blob* blob, nint index);

    [RuntimeImport("kiln_vm_blob_child", Leaf = true)]
    internal static extern int BlobChild(Blob* blob, nint place, nint index);

    [RuntimeImport("kiln_vm_blob_convention", Leaf = true)]
    internal static extern int BlobConvention(Blob* blob, nint place);

    [RuntimeImport("kiln_vm_blob_modifiers", Leaf = true)]
    internal static extern nint* BlobModifiers(Blob* blob, nint method, nint place, bool required);

    // Delegates

    [RuntimeImport("kiln_vm_delegate_binding", Leaf = true)]
    internal static extern nint DelegateBinding(Descriptor* type, nint method, Descriptor* target, bool isRelaxed);

    [RuntimeImport("kiln_vm_delegate_code", Leaf = true)]
    internal static extern nint DelegateCode(nint method, Descriptor* target, bool isOpen);

    [RuntimeImport("kiln_vm_method_pointer", Leaf = true)]
    internal static extern nint MethodPointer(nint method);
}
