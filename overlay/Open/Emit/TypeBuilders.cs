using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using static Kiln.GrowingTables;

namespace Kiln;

/// <summary>Writes the rows of a type and its members. The reserved flags are not the caller's to give; they follow from the rows.</summary>
[WhenOpen, Replaces(typeof(RuntimeTypeBuilder))]
public static unsafe class TypeBuilders
{
    public static int DefineType(QCallModule module, string fullName, int parent, TypeAttributes flags, int enclosing, int[]? interfaces)
    {
        var tables = Of(module);
        int dot = fullName.LastIndexOf('.');
        int type = tables.Add(TableId.TypeDef, (int)(flags & ~TypeAttributes.ReservedMask), tables.Text(fullName.AsSpan(dot + 1)),
            tables.Text(fullName.AsSpan(0, Math.Max(dot, 0))), parent, Run, Run);
        if (!MetadataToken.IsNullToken(enclosing))
        {
            tables.Add(TableId.NestedClass, type, enclosing);
        }
        AddEach(tables, TableId.InterfaceImpl, type, interfaces);
        return type;
    }

    public static void SetParentType(QCallModule module, int type, int parent) => Of(module).Set(type, "extends"u8, parent);

    public static void AddInterfaceImpl(QCallModule module, int type, int implemented) => Of(module).Add(TableId.InterfaceImpl, type, implemented);

    public static void SetClassLayout(QCallModule module, int type, PackingSize packing, int size) =>
        Of(module).Add(TableId.ClassLayout, (int)packing, size, type);

    public static int DefineGenericParam(QCallModule module, string name, int owner, GenericParameterAttributes flags, int position, int[] constraints)
    {
        var tables = Of(module);
        int parameter = tables.Add(TableId.GenericParam, position, (int)flags, owner, tables.Text(name));
        AddEach(tables, TableId.GenericParamConstraint, parameter, constraints);
        return parameter;
    }

    public static int DefineField(QCallModule module, int type, string name, byte[] signature, int length, FieldAttributes flags)
    {
        var tables = Of(module);
        flags = flags & ~FieldAttributes.ReservedMask | (name == "value__" ? FieldAttributes.SpecialName | FieldAttributes.RTSpecialName : 0);
        return tables.AddMember(TableId.Field, OrGlobal(type), (int)flags, tables.Text(name), tables.Blob(signature, length));
    }

    public static void SetFieldLayoutOffset(QCallModule module, int field, int offset) => Of(module).Add(TableId.FieldLayout, offset, field);

    public static int DefineMethod(QCallModule module, int type, string name, byte[] signature, int length, MethodAttributes flags)
    {
        var tables = Of(module);
        flags = flags & ~MethodAttributes.ReservedMask | (name is ".ctor" or ".cctor" ? MethodAttributes.SpecialName | MethodAttributes.RTSpecialName : 0);
        return tables.AddMember(TableId.MethodDef, OrGlobal(type), 0, 0, (int)flags, tables.Text(name), tables.Blob(signature, length), Run);
    }

    public static void SetMethodImpl(QCallModule module, int method, MethodImplAttributes flags) => Of(module).Set(method, "impl_flags"u8, (int)flags);

    public static void SetMethodIL(QCallModule module, int method, bool initLocals, byte[]? code, int codeLength, byte[] locals,
        int localsLength, int maxStack, ExceptionHandler[]? handlers, int handlerCount, int[]? fixups, int fixupCount)
    {
        if (codeLength > 0)
        {
            var tables = Of(module);
            int localsToken = GetTokenFromSig(module, locals, localsLength);
            byte[] clauses = MethodBodies.Clauses(handlers.AsSpan(0, handlerCount));
            tables.Set(method, "rva"u8, tables.Data(MethodBodies.Encode(code.AsSpan(0, codeLength), maxStack, initLocals, localsToken, clauses)));
        }
    }

    public static int SetParamInfo(QCallModule module, int method, int sequence, ParameterAttributes flags, string? name)
    {
        var tables = Of(module);
        flags &= ~ParameterAttributes.ReservedMask;
        foreach (int earlier in Tables.Children(module._module, MetadataTokenType.ParamDef, method))
        {
            if (Tables.Number(module._module, earlier, "sequence"u8) == sequence)
            {
                tables.Set(earlier, "name"u8, tables.Text(name));
                ChangeFlags(module, earlier, (int)flags, (int)~ParameterAttributes.ReservedMask);
                return earlier;
            }
        }
        return tables.AddMember(TableId.Param, method, (int)flags, sequence, tables.Text(name));
    }

    public static void SetPInvokeData(QCallModule module, string library, string entryPoint, int method, int flags)
    {
        var tables = Of(module);
        tables.Add(TableId.ImplMap, flags, method, tables.Text(entryPoint), tables.Add(TableId.ModuleRef, tables.Text(library)));
        ChangeFlags(module, method, (int)MethodAttributes.PinvokeImpl);
    }

    public static void DefineMethodImpl(QCallModule module, int type, int body, int declaration) =>
        Of(module).Add(TableId.MethodImpl, type, body, declaration);

    public static int DefineProperty(QCallModule module, int type, string name, PropertyAttributes flags, byte[] signature, int length)
    {
        var tables = Of(module);
        return tables.AddMember(TableId.Property, tables.Add(TableId.PropertyMap, type, Run),
            (int)(flags & ~PropertyAttributes.ReservedMask), tables.Text(name), tables.Blob(signature, length));
    }

    public static int DefineEvent(QCallModule module, int type, string name, EventAttributes flags, int handlerType)
    {
        var tables = Of(module);
        return tables.AddMember(TableId.Event, tables.Add(TableId.EventMap, type, Run), (int)(flags & ~EventAttributes.ReservedMask), tables.Text(name), handlerType);
    }

    public static void DefineMethodSemantics(QCallModule module, int association, MethodSemanticsAttributes semantics, int method) =>
        Of(module).Add(TableId.MethodSemantics, (int)semantics, method, association);

    public static void SetConstantValue(QCallModule module, int parent, int elementType, void* value)
    {
        var tables = Of(module);
        ReadOnlySpan<byte> bytes = (CorElementType)elementType switch
        {
            CorElementType.ELEMENT_TYPE_CLASS => [0, 0, 0, 0],
            CorElementType.ELEMENT_TYPE_STRING => MemoryMarshal.AsBytes(MemoryMarshal.CreateReadOnlySpanFromNullTerminated((char*)value)),
            CorElementType.ELEMENT_TYPE_BOOLEAN or CorElementType.ELEMENT_TYPE_I1 or CorElementType.ELEMENT_TYPE_U1 => new(value, 1),
            CorElementType.ELEMENT_TYPE_CHAR or CorElementType.ELEMENT_TYPE_I2 or CorElementType.ELEMENT_TYPE_U2 => new(value, 2),
            CorElementType.ELEMENT_TYPE_I4 or CorElementType.ELEMENT_TYPE_U4 or CorElementType.ELEMENT_TYPE_R4 => new(value, 4),
            _ => new(value, 8),
        };
        tables.Add(TableId.Constant, elementType, parent, tables.Blob(bytes));
        ChangeFlags(module, parent, Tables.TableOf(parent) switch
        {
            MetadataTokenType.FieldDef => (int)FieldAttributes.HasDefault,
            MetadataTokenType.ParamDef => (int)ParameterAttributes.HasDefault,
            _ => (int)PropertyAttributes.HasDefault,
        });
    }

    public static void DefineCustomAttribute(QCallModule module, int parent, int constructor, ReadOnlySpan<byte> arguments, int length)
    {
        if (!PseudoAttributes.Apply(module, parent, constructor, arguments))
        {
            var tables = Of(module);
            tables.Add(TableId.CustomAttribute, parent, constructor, tables.Blob(arguments));
        }
    }

    public static int DefineMethodSpec(QCallModule module, int method, byte[] arguments, int length)
    {
        var tables = Of(module);
        return tables.Add(TableId.MethodSpec, method, tables.Blob(arguments, length));
    }

    public static int GetTokenFromSig(QCallModule module, byte[] signature, int length)
    {
        var tables = Of(module);
        return tables.Add(TableId.StandAloneSig, tables.Blob(signature, length));
    }

    /// <summary>A type that this one needs, and that has not been created, is asked of <see cref="AppDomain.TypeResolve"/> once.</summary>
    public static void TermCreateClass(QCallModule module, int type, ObjectHandleOnStack created)
    {
        for (string? asked = null; ;)
        {
            Obstacle obstacle = default;
            Descriptor* descriptor = Complete(module._module, OrGlobal(type), &obstacle);
            if (descriptor != null)
            {
                Modules.Of(module._module).HasCreatedGlobals |= MetadataToken.IsNullToken(type);
                Unsafe.AsRef<object>(created._ptr) = Descriptor.AsType(descriptor);
                return;
            }
            Exception failure = obstacle.Flaw != null ? new TypeLoadException(Utf8Text.Decode(obstacle.Flaw)) : Vm.Failure();
            string? missing = obstacle.MissingType != null ? Utf8Text.Decode(obstacle.MissingType) : null;
            if (missing is null || missing == asked || AssemblyLoadContext.OnTypeResolve(Modules.AssemblyOf(module._module), missing) is null)
            {
                throw failure;
            }
            asked = missing;
        }
    }

    private static int OrGlobal(int type) => MetadataToken.IsNullToken(type) ? LoadedAssembly.GlobalType : type;

    /// <summary>The list ends with a null token.</summary>
    private static void AddEach(GrowingTables tables, TableId table, int parent, int[]? types)
    {
        for (int i = 0; types is not null && !MetadataToken.IsNullToken(types[i]); i++)
        {
            tables.Add(table, parent, types[i]);
        }
    }

    [RuntimeImport("kiln_vm_complete_type", Leaf = true)]
    private static extern Descriptor* Complete(nint assembly, int token, Obstacle* obstacle);

    [StructLayout(LayoutKind.Sequential)]
    private struct Obstacle
    {
        internal byte* Flaw;
        internal byte* MissingType;
    }
}
