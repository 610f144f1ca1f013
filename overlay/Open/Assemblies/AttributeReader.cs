using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>Makes objects of a custom attribute's arguments (ECMA-335 II.23.3). Names of types are those of <paramref name="module"/>.</summary>
internal unsafe struct AttributeReader(RuntimeModule module, nint start, nint end)
{
    private const ushort Prolog = 1;
    private const int NullArray = -1;

    private BlobReader _blob = new((byte*)start, (byte*)end);

    internal readonly nint Next => (nint)_blob.Next;

    internal object?[] Arguments(RuntimeType[] parameters, out int namedCount)
    {
        if (_blob.Read<ushort>() != Prolog)
        {
            throw new CustomAttributeFormatException();
        }
        var arguments = new object?[parameters.Length];
        for (int i = 0; i < arguments.Length; i++)
        {
            arguments[i] = Value(parameters[i]);
        }
        namedCount = _blob.Remaining == 0 ? 0 : _blob.Read<ushort>();
        return arguments;
    }

    internal object? NamedArgument(out string name, out bool isProperty, out RuntimeType type)
    {
        isProperty = (CustomAttributeEncoding)_blob.Read<byte>() switch
        {
            CustomAttributeEncoding.Property => true,
            CustomAttributeEncoding.Field => false,
            _ => throw new CustomAttributeFormatException(),
        };
        type = TaggedType(allowsArray: true);
        name = _blob.Text() ?? throw new CustomAttributeFormatException();
        return Value(type);
    }

    private RuntimeType TaggedType(bool allowsArray) => (RuntimeType)((CustomAttributeEncoding)_blob.Read<byte>() switch
    {
        CustomAttributeEncoding.Boolean => typeof(bool),
        CustomAttributeEncoding.Char => typeof(char),
        CustomAttributeEncoding.SByte => typeof(sbyte),
        CustomAttributeEncoding.Byte => typeof(byte),
        CustomAttributeEncoding.Int16 => typeof(short),
        CustomAttributeEncoding.UInt16 => typeof(ushort),
        CustomAttributeEncoding.Int32 => typeof(int),
        CustomAttributeEncoding.UInt32 => typeof(uint),
        CustomAttributeEncoding.Int64 => typeof(long),
        CustomAttributeEncoding.UInt64 => typeof(ulong),
        CustomAttributeEncoding.Float => typeof(float),
        CustomAttributeEncoding.Double => typeof(double),
        CustomAttributeEncoding.String => typeof(string),
        CustomAttributeEncoding.Type => typeof(Type),
        CustomAttributeEncoding.Object => typeof(object),
        CustomAttributeEncoding.Enum when NamedType() is { IsEnum: true } named => named,
        CustomAttributeEncoding.Array when allowsArray => TaggedType(allowsArray: false).MakeArrayType(),
        _ => throw new CustomAttributeFormatException(),
    });

    private RuntimeType? NamedType() => _blob.Text() is { } name ? TypeNameResolver.GetTypeReferencedByCustomAttribute(name, module) : null;

    private object? Value(RuntimeType type)
    {
        // Arrays of objects may hold each other to any depth.
        RuntimeHelpers.EnsureSufficientExecutionStack();
        Descriptor* descriptor = Descriptor.Of(type);
        return descriptor->IsPrimitiveOrEnum ? Boxes.Box(descriptor, ref *_blob.Take((int)descriptor->ValueSize))
            : descriptor->IsVector ? Elements(type)
            : type == typeof(string) ? _blob.Text()
            : type == typeof(Type) ? NamedType()
            : type == typeof(object) ? Value(TaggedType(allowsArray: true))
            : throw new CustomAttributeFormatException();
    }

    private Array? Elements(RuntimeType type)
    {
        int length = _blob.Read<int>();
        if (length == NullArray)
        {
            return null;
        }
        Descriptor* element = Descriptor.Of(type)->Element;
        long leastSize = (long)(uint)length * (element->IsPrimitiveOrEnum ? element->ValueSize : 1);
        if (leastSize > _blob.Remaining || !(element->IsPrimitiveOrEnum || element->IsReference))
        {
            throw new CustomAttributeFormatException();
        }
        var array = Array.CreateInstanceFromArrayType(type, length);
        if (element->IsPrimitiveOrEnum)
        {
            SpanHelpers.Memmove(ref MemoryMarshal.GetArrayDataReference(array), ref *_blob.Take((int)leastSize), (nuint)leastSize);
            return array;
        }
        for (int i = 0; i < length; i++)
        {
            ((object?[])array)[i] = Value(Descriptor.AsType(element));
        }
        return array;
    }
}
