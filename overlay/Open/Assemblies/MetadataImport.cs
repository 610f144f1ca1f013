using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>The scope of an import is its assembly's handle.</summary>
[WhenOpen, Replaces(typeof(MetadataImport))]
public static unsafe class MetadataImportOverlay
{
    public static nint GetMetadataImport(RuntimeModule module) => module.m_pData;

    public static bool IsValidToken(nint scope, int token) => Tables.Has(scope, token);

    public static void Enum(in MetadataImport self, MetadataTokenType table, int parent, out MetadataEnumResult result)
    {
        nint scope = self.m_metadataImport2;
        result = default;
        if (table == MetadataTokenType.MethodDef && Tables.TableOf(parent) != MetadataTokenType.TypeDef)
        {
            result._largeResult = Accessors(scope, parent);
        }
        else
        {
            Span<int> few = MemoryMarshal.CreateSpan(ref result._smallResult.e, sizeof(MetadataEnumResult.SmallIntArray) / sizeof(int));
            result._length = Tables.Children(scope, table, parent, few);
            if (result._length <= few.Length)
            {
                return;
            }
            result._largeResult = Tables.Children(scope, table, parent);
        }
        result._length = result._largeResult.Length;
    }

    public static int GetParentToken(in MetadataImport self, int token) => Tables.Parent(self.m_metadataImport2, token);

    public static MdUtf8String GetName(in MetadataImport self, int token) => new(Tables.Text(self.m_metadataImport2, token, "name"u8));

    public static MdUtf8String GetNamespace(in MetadataImport self, int token) =>
        new(Tables.Text(self.m_metadataImport2, token, "namespace"u8));

    public static void GetScopeProps(in MetadataImport self, out Guid version) => version = VersionId(self.m_metadataImport2);

    public static void GetEventProps(in MetadataImport self, int token, out void* name, out EventAttributes flags)
    {
        name = Tables.Text(self.m_metadataImport2, token, "name"u8);
        flags = (EventAttributes)Flags(self, token);
    }

    public static void GetPropertyProps(
        in MetadataImport self, int token, out void* name, out PropertyAttributes flags, out ConstArray signature)
    {
        name = Tables.Text(self.m_metadataImport2, token, "name"u8);
        flags = (PropertyAttributes)Flags(self, token);
        signature = GetSignatureFromToken(self, token);
    }

    public static void GetFieldDefProps(in MetadataImport self, int token, out FieldAttributes flags) =>
        flags = (FieldAttributes)Flags(self, token);

    public static void GetParamDefProps(in MetadataImport self, int token, out int sequence, out ParameterAttributes flags)
    {
        sequence = Tables.Number(self.m_metadataImport2, token, "sequence"u8);
        flags = (ParameterAttributes)Flags(self, token);
    }

    public static void GetGenericParamProps(in MetadataImport self, int token, out GenericParameterAttributes flags) =>
        flags = (GenericParameterAttributes)Flags(self, token);

    public static void GetCustomAttributeProps(in MetadataImport self, int token, out int constructor, out ConstArray arguments)
    {
        constructor = Tables.Number(self.m_metadataImport2, token, "constructor"u8);
        arguments = Blob(self, token, "value"u8);
    }

    public static ConstArray GetSignatureFromToken(in MetadataImport self, int token) => Blob(self, token, "signature"u8);

    public static ConstArray GetSigOfMethodDef(in MetadataImport self, int token) => GetSignatureFromToken(self, token);

    public static ConstArray GetSigOfFieldDef(in MetadataImport self, int token) => GetSignatureFromToken(self, token);

    public static ConstArray GetMemberRefProps(in MetadataImport self, int token) => GetSignatureFromToken(self, token);

    public static ConstArray GetFieldMarshal(in MetadataImport self, int token) =>
        Tables.Child(self.m_metadataImport2, Tables.FieldMarshal, token) is not 0 and int row ? Blob(self, row, "native_type"u8) : default;

    public static string? GetUserString(in MetadataImport self, int token)
    {
        int size;
        char* text = Tables.UserString(self.m_metadataImport2, token, &size);
        return text != null ? new string(text, 0, size / sizeof(char)) : throw new BadImageFormatException();
    }

    public static string? GetDefaultValue(in MetadataImport self, int token, out long value, out int length, out CorElementType kind)
    {
        nint scope = self.m_metadataImport2;
        (value, length, kind) = (0, 0, CorElementType.ELEMENT_TYPE_VOID);
        if (Tables.Child(scope, Tables.Constant, token) is not (not 0 and int row))
        {
            return null;
        }
        ReadOnlySpan<byte> bytes = Tables.Blob(scope, row, "value"u8);
        kind = (CorElementType)Tables.Number(scope, row, "element_type"u8);
        if (kind == CorElementType.ELEMENT_TYPE_STRING)
        {
            length = bytes.Length / sizeof(char);
            return new string(MemoryMarshal.Cast<byte, char>(bytes));
        }
        length = bytes.Length;
        return bytes.TryCopyTo(MemoryMarshal.AsBytes(new Span<long>(ref value))) ? null : throw new BadImageFormatException();
    }

    public static void GetClassLayout(in MetadataImport self, int type, out int packing, out int size)
    {
        nint scope = self.m_metadataImport2;
        int row = Tables.Child(scope, Tables.ClassLayout, type);
        (packing, size) = row == 0 ? (0, 0) : (Tables.Number(scope, row, "packing_size"u8), Tables.Number(scope, row, "class_size"u8));
    }

    public static bool GetFieldOffset(in MetadataImport self, int type, int field, out int offset)
    {
        int row = Tables.Child(self.m_metadataImport2, Tables.FieldLayout, field);
        offset = row == 0 ? 0 : Tables.Number(self.m_metadataImport2, row, "offset"u8);
        return row != 0;
    }

    public static void GetPInvokeMap(in MetadataImport self, int token, out PInvokeAttributes flags, out string name, out string library)
    {
        nint scope = self.m_metadataImport2;
        (flags, name, library) = Tables.Child(scope, Tables.ImplMap, token) is not 0 and int row
            ? ((PInvokeAttributes)Flags(self, row), Tables.String(scope, row, "import_name"u8),
                Tables.String(scope, Tables.Number(scope, row, "import_scope"u8), "name"u8))
            : (0, "", "");
    }

    /// <summary>Reads a marshalling descriptor (ECMA-335 II.23.4). As on CoreCLR for Linux, the parts for COM stay empty.</summary>
    public static bool GetMarshalAs(
        nint descriptor, int size, out int nativeType, out int safeArrayElement, out byte* safeArrayType, out int safeArrayTypeLength,
        out int element, out int countParameter, out int count, out byte* marshaller, out int marshallerLength, out byte* cookie,
        out int cookieLength, out int interfaceParameter)
    {
        nativeType = safeArrayElement = safeArrayTypeLength = element = countParameter = count = 0;
        marshallerLength = cookieLength = interfaceParameter = 0;
        safeArrayType = marshaller = cookie = null;
        var reader = new BlobReader((byte*)descriptor, (byte*)descriptor + size);
        try
        {
            nativeType = reader.Read<byte>();
            switch ((UnmanagedType)nativeType)
            {
                case UnmanagedType.ByValArray or UnmanagedType.ByValTStr:
                    (count, element) = (reader.OptionalCompressed(), reader.OptionalCompressed());
                    break;
                case UnmanagedType.LPArray:
                    (element, countParameter, count) = (reader.OptionalCompressed(), reader.OptionalCompressed(), reader.OptionalCompressed());
                    break;
                case UnmanagedType.CustomMarshaler:
                    // A GUID and a native type's name come first, and nothing uses them.
                    reader.Take(reader.Compressed());
                    reader.Take(reader.Compressed());
                    marshaller = reader.Take(marshallerLength = reader.Compressed());
                    cookie = reader.Take(cookieLength = reader.Compressed());
                    break;
            }
            return true;
        }
        catch (CustomAttributeFormatException)
        {
            return false;
        }
    }

    /// <summary>What tells one build of a module from another.</summary>
    internal static Guid VersionId(nint assembly) => new(Tables.Blob(assembly, Tables.ModuleRow, "version_id"u8));

    /// <summary>Each accessor's token, followed by its role.</summary>
    private static int[] Accessors(nint scope, int member)
    {
        int[] rows = Tables.Children(scope, Tables.MethodSemantics, member), pairs = new int[rows.Length * 2];
        for (int i = 0; i < rows.Length; i++)
        {
            (pairs[2 * i], pairs[2 * i + 1]) = (Tables.Number(scope, rows[i], "method"u8), Tables.Number(scope, rows[i], "semantics"u8));
        }
        return pairs;
    }

    private static int Flags(MetadataImport import, int token) => Tables.Number(import.m_metadataImport2, token, "flags"u8);

    private static ConstArray Blob(MetadataImport import, int token, ReadOnlySpan<byte> column)
    {
        ReadOnlySpan<byte> bytes = Tables.Blob(import.m_metadataImport2, token, column);
        ConstArray array = default;
        Unsafe.AsRef(in array.m_length) = bytes.Length;
        Unsafe.AsRef(in array.m_constArray) = (nint)Unsafe.AsPointer(ref MemoryMarshal.GetReference(bytes));
        return array;
    }
}
