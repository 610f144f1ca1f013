using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using static System.Reflection.MetadataTokenType;
using static Kiln.GrowingTables;

namespace Kiln;

/// <summary>The attributes that metadata holds as flags or in tables of their own (ECMA-335 II.21.2.1).</summary>
internal static unsafe class PseudoAttributes
{
    /// <summary>False for an ordinary attribute.</summary>
    internal static bool Apply(QCallModule module, int parent, int constructor, ReadOnlySpan<byte> blob)
    {
        if (NameOf(module._module, constructor) is not { } name)
        {
            return false;
        }
        if (FlagOf(name, Tables.TableOf(parent)) is not 0 and int flag)
        {
            ChangeFlags(module, parent, flag);
            return true;
        }
        switch (name, Tables.TableOf(parent))
        {
            case ("System.Runtime.InteropServices.PreserveSigAttribute", MethodDef):
                AddImplementation(module, parent, (int)MethodImplAttributes.PreserveSig);
                return true;
            case ("System.Runtime.CompilerServices.MethodImplAttribute", MethodDef):
                var implementation = new Arguments(module, constructor, blob);
                AddImplementation(module, parent, implementation.Number() | implementation.Number(nameof(MethodImplAttribute.MethodCodeType)));
                return true;
            case ("System.Runtime.InteropServices.FieldOffsetAttribute", FieldDef):
                TypeBuilders.SetFieldLayoutOffset(module, parent, new Arguments(module, constructor, blob).Number());
                return true;
            case ("System.Runtime.InteropServices.StructLayoutAttribute", TypeDef):
                SetLayout(module, parent, new(module, constructor, blob));
                return true;
            case ("System.Runtime.InteropServices.DllImportAttribute", MethodDef):
                SetImport(module, parent, new(module, constructor, blob));
                return true;
            case ("System.Runtime.InteropServices.MarshalAsAttribute", FieldDef or ParamDef):
                SetMarshalling(module, parent, new(module, constructor, blob));
                return true;
            default:
                return false;
        }
    }

    private static string? NameOf(nint assembly, int constructor) =>
        Tables.Parent(assembly, constructor) is var type && Tables.TableOf(type) == TypeRef
            ? Tables.String(assembly, type, "namespace"u8) + "." + Tables.String(assembly, type, "name"u8)
            : null;

    private static int FlagOf(string name, MetadataTokenType table) => (name, table) switch
    {
#pragma warning disable SYSLIB0050 // The flags outlive the serializers that read them.
        ("System.SerializableAttribute", TypeDef) => (int)TypeAttributes.Serializable,
        ("System.NonSerializedAttribute", FieldDef) => (int)FieldAttributes.NotSerialized,
#pragma warning restore SYSLIB0050
        ("System.Runtime.InteropServices.ComImportAttribute", TypeDef) => (int)TypeAttributes.Import,
        ("System.Runtime.InteropServices.InAttribute", ParamDef) => (int)ParameterAttributes.In,
        ("System.Runtime.InteropServices.OutAttribute", ParamDef) => (int)ParameterAttributes.Out,
        ("System.Runtime.InteropServices.OptionalAttribute", ParamDef) => (int)ParameterAttributes.Optional,
        ("System.Runtime.CompilerServices.SpecialNameAttribute", _) => table switch
        {
            TypeDef => (int)TypeAttributes.SpecialName,
            MethodDef => (int)MethodAttributes.SpecialName,
            FieldDef => (int)FieldAttributes.SpecialName,
            Property => (int)PropertyAttributes.SpecialName,
            Event => (int)EventAttributes.SpecialName,
            _ => 0,
        },
        _ => 0,
    };

    private static void AddImplementation(QCallModule module, int method, int flags) =>
        Of(module).Set(method, "impl_flags"u8, Tables.Number(module._module, method, "impl_flags"u8) | flags);

    private static void SetLayout(QCallModule module, int type, Arguments arguments)
    {
        ChangeFlags(module, type, mask: (int)TypeAttributes.LayoutMask, bits: (int)((LayoutKind)arguments.Number() switch
        {
            LayoutKind.Sequential => TypeAttributes.SequentialLayout,
            LayoutKind.Explicit => TypeAttributes.ExplicitLayout,
            _ => TypeAttributes.AutoLayout,
        }));
        if (arguments.Has(nameof(StructLayoutAttribute.CharSet)))
        {
            ChangeFlags(module, type, mask: (int)TypeAttributes.StringFormatMask, bits: (int)((CharSet)arguments.Number(nameof(StructLayoutAttribute.CharSet)) switch
            {
                CharSet.Unicode => TypeAttributes.UnicodeClass,
                CharSet.Auto => TypeAttributes.AutoClass,
                _ => TypeAttributes.AnsiClass,
            }));
        }
        (int packing, int size) = (arguments.Number(nameof(StructLayoutAttribute.Pack)), arguments.Number(nameof(StructLayoutAttribute.Size)));
        if (packing != 0 || size != 0)
        {
            TypeBuilders.SetClassLayout(module, type, (PackingSize)packing, size);
        }
    }

    private static void SetImport(QCallModule module, int method, Arguments arguments)
    {
        PInvokeAttributes Choice(string name, PInvokeAttributes yes, PInvokeAttributes no = 0) =>
            !arguments.Has(name) ? 0 : arguments.Number(name) != 0 ? yes : no;
        const int CharSetStep = (int)PInvokeAttributes.CharSetAnsi, ConventionStep = (int)PInvokeAttributes.CallConvWinapi;
        int flags = (int)(Choice(nameof(DllImportAttribute.ExactSpelling), PInvokeAttributes.NoMangle)
            | Choice(nameof(DllImportAttribute.SetLastError), PInvokeAttributes.SupportsLastError)
            | Choice(nameof(DllImportAttribute.BestFitMapping), PInvokeAttributes.BestFitEnabled, PInvokeAttributes.BestFitDisabled)
            | Choice(nameof(DllImportAttribute.ThrowOnUnmappableChar), PInvokeAttributes.ThrowOnUnmappableCharEnabled, PInvokeAttributes.ThrowOnUnmappableCharDisabled))
            | Math.Max(arguments.Number(nameof(DllImportAttribute.CharSet)) - (int)CharSet.None, 0) * CharSetStep
            | Math.Max(arguments.Number(nameof(DllImportAttribute.CallingConvention)), (int)CallingConvention.Winapi) * ConventionStep;
        string entryPoint = arguments.Text(nameof(DllImportAttribute.EntryPoint)) ?? Tables.String(module._module, method, "name"u8);
        TypeBuilders.SetPInvokeData(module, arguments.Text() ?? "", entryPoint, method, flags);
        if (!arguments.Has(nameof(DllImportAttribute.PreserveSig)) || arguments.Number(nameof(DllImportAttribute.PreserveSig)) != 0)
        {
            AddImplementation(module, method, (int)MethodImplAttributes.PreserveSig);
        }
    }

    /// <summary>ECMA-335 II.23.4, as CoreCLR extends it.</summary>
    private static void SetMarshalling(QCallModule module, int parent, Arguments arguments)
    {
        const int NoElementType = 0x50;
        var blob = SignatureHelper.GetFieldSigHelper(null);
        void Add(string name) => blob.AddData(arguments.Number(name));
        void AddText(string? text)
        {
            byte[] bytes = Encoding.UTF8.GetBytes(text ?? "");
            blob.AddData(bytes.Length);
            Array.ForEach(bytes, unit => blob.AddElementType((CorElementType)unit));
        }
        bool hasElement = arguments.Has(nameof(MarshalAsAttribute.ArraySubType));
        bool hasCounter = arguments.Has(nameof(MarshalAsAttribute.SizeParamIndex)), hasSize = arguments.Has(nameof(MarshalAsAttribute.SizeConst));
        blob.AddData(arguments.Number());
        switch ((UnmanagedType)arguments.Number())
        {
            case UnmanagedType.ByValTStr or UnmanagedType.ByValArray:
                Add(nameof(MarshalAsAttribute.SizeConst));
                if (hasElement)
                {
                    Add(nameof(MarshalAsAttribute.ArraySubType));
                }
                break;
            case UnmanagedType.LPArray:
                blob.AddData(hasElement ? arguments.Number(nameof(MarshalAsAttribute.ArraySubType)) : NoElementType);
                if (hasCounter || hasSize)
                {
                    Add(nameof(MarshalAsAttribute.SizeParamIndex));
                }
                if (hasSize)
                {
                    Add(nameof(MarshalAsAttribute.SizeConst));
                    blob.AddData(hasCounter ? 1 : 0);
                }
                break;
            case UnmanagedType.CustomMarshaler:
                string? marshaler = arguments.Text(nameof(MarshalAsAttribute.MarshalType)) ?? arguments.Text(nameof(MarshalAsAttribute.MarshalTypeRef));
                Array.ForEach([null, null, marshaler, arguments.Text(nameof(MarshalAsAttribute.MarshalCookie))], AddText);
                break;
        }
        var tables = Of(module);
        // The helper starts with the byte that marks a field's signature.
        tables.Add(TableId.FieldMarshal, parent, tables.Blob(blob.GetSignature().AsSpan(1)));
        ChangeFlags(module, parent, Tables.TableOf(parent) == FieldDef ? (int)FieldAttributes.HasFieldMarshal : (int)ParameterAttributes.HasFieldMarshal);
    }

    /// <summary>By name. The constructor's one argument has the empty name, and an absent number is 0.</summary>
    private readonly struct Arguments
    {
        private readonly Dictionary<string, object?> _values = [];

        internal Arguments(QCallModule module, int constructor, ReadOnlySpan<byte> blob)
        {
            RuntimeModule scope = Modules.ModuleOf(module._module);
            fixed (byte* start = blob)
            {
                var reader = new AttributeReader(scope, (nint)start, (nint)start + blob.Length);
                _values[""] = reader.Arguments(((RuntimeConstructorInfo)scope.ResolveMethod(constructor)!).ArgumentTypes, out int named) is [var only] ? only : null;
                for (int i = 0; i < named; i++)
                {
                    object? value = reader.NamedArgument(out string name, out _, out _);
                    _values[name] = value;
                }
            }
        }

        internal bool Has(string name) => _values.ContainsKey(name);

        internal int Number(string name = "") => Convert.ToInt32(_values.GetValueOrDefault(name), provider: null);

        internal string? Text(string name = "") => _values.GetValueOrDefault(name) is var value && value is Type type ? type.AssemblyQualifiedName : value as string;
    }
}
