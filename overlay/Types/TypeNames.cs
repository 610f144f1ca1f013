using static System.Reflection.CorElementType;

namespace Kiln;

/// <summary>The ways in which CoreCLR spells a type.</summary>
internal static unsafe class TypeNames
{
    /// <summary><c>Inner[]</c></summary>
    internal static string Simple(Descriptor* type)
    {
        if (type->HasElementType)
        {
            return Simple(type->Element) + Suffix(type);
        }
        return type->Definition == null ? "" : Escaped(type->Definition->Name);
    }

    /// <summary><c>Space.Outer`1+Inner[System.Int32][]</c></summary>
    internal static string Display(Descriptor* type)
    {
        if (type->HasElementType)
        {
            return Display(type->Element) + Suffix(type);
        }
        if (type->Kind == ELEMENT_TYPE_FNPTR)
        {
            return Display(*type->Arguments) + "(" + List(type->Arguments + 1, &Display, ", ") + ")";
        }
        return type->IsGenericParameter ? Simple(type) : Path(type->Definition) + Arguments(type, &Display);
    }

    /// <summary>As <see cref="Display"/> but without enclosing types, as in the messages of failed casts.</summary>
    internal static string InMessage(Descriptor* type) =>
        type->HasElementType ? InMessage(type->Element) + Suffix(type)
        : type->Definition == null ? Display(type)
        : Unnested(type) + Arguments(type, &Display);

    /// <summary>The name and namespace as metadata has them.</summary>
    internal static string Unnested(Descriptor* type)
    {
        TypeDefinition* definition = type->Definition;
        return NamespacePrefix(definition) + Utf8Text.Decode(definition->Name);
    }

    /// <summary>With assembly-qualified arguments. Null if that would not identify the type.</summary>
    internal static string? Full(Descriptor* type)
    {
        if (type->HasElementType)
        {
            return Full(type->Element) is { } element ? element + Suffix(type) : null;
        }
        if (Descriptor.IsGenericDefinition(type))
        {
            return Path(type->Definition);
        }
        return type->Has(TypeFlags.Open) || type->Definition == null ? null : Path(type->Definition) + Arguments(type, &Bracketed);
    }

    internal static string? AssemblyQualified(Descriptor* type) => Full(type) is { } name ? name + ", " + Assembly(type) : null;

    /// <summary>A function pointer belongs to the core library.</summary>
    internal static string Assembly(Descriptor* type)
    {
        TypeDefinition* definition = Descriptor.Root(type)->Definition;
        return Utf8Text.Decode(Outermost(definition != null ? definition : Intrinsics.DescriptorOf<object>()->Definition)->AssemblyName);
    }

    internal static string? Namespace(Descriptor* type)
    {
        TypeDefinition* definition = Descriptor.Root(type)->Definition;
        byte* name = definition == null ? null : Outermost(definition)->NamespaceName;
        return name == null || *name == 0 ? null : Utf8Text.Decode(name);
    }

    /// <summary>The brackets that follow an array's element type.</summary>
    internal static string Dimensions(int rank)
    {
        string text = rank == 1 ? "[*" : "[";
        for (int i = 1; i < rank; i++)
        {
            text += ",";
        }
        return text + "]";
    }

    private static string Suffix(Descriptor* type) => type->Kind switch
    {
        ELEMENT_TYPE_PTR => "*",
        ELEMENT_TYPE_BYREF => "&",
        ELEMENT_TYPE_SZARRAY => "[]",
        _ => Dimensions(type->Rank),
    };

    private static string Bracketed(Descriptor* type) => "[" + AssemblyQualified(type) + "]";

    private static string Arguments(Descriptor* type, delegate*<Descriptor*, string> name) =>
        type->Arguments == null ? "" : "[" + List(type->Arguments, name, ",") + "]";

    private static string List(Descriptor** types, delegate*<Descriptor*, string> name, string separator)
    {
        string text = "";
        for (Descriptor** type = types; *type != null; type++)
        {
            text = text + (type == types ? "" : separator) + name(*type);
        }
        return text;
    }

    private static string Path(TypeDefinition* definition) =>
        (definition->Declaring == null ? "" : Path(definition->Declaring->Definition) + "+")
        + (*definition->NamespaceName == 0 ? "" : Escaped(definition->NamespaceName) + ".") + Escaped(definition->Name);

    private static string NamespacePrefix(TypeDefinition* definition) =>
        *definition->NamespaceName == 0 ? "" : Utf8Text.Decode(definition->NamespaceName) + ".";

    private static TypeDefinition* Outermost(TypeDefinition* definition)
    {
        while (definition->Declaring != null)
        {
            definition = definition->Declaring->Definition;
        }
        return definition;
    }

    /// <summary>The names that compilers generate can hold the punctuation of type names.</summary>
    private static string Escaped(byte* utf8)
    {
        string name = Utf8Text.Decode(utf8);
        for (int i = name.Length - 1; i >= 0; i--)
        {
            if (name[i] is ',' or '[' or ']' or '&' or '*' or '+' or '\\')
            {
                name = string.Concat(name.InternalSubString(0, i), "\\", name.InternalSubString(i, name.Length - i));
            }
        }
        return name;
    }
}
