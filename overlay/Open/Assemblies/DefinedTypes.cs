using System;
using System.Collections.Generic;
using System.Reflection;

namespace Kiln;

/// <summary>The types of one assembly, by row and by name.</summary>
internal static unsafe class DefinedTypes
{
    /// <summary>All but the type that holds the module's global members.</summary>
    internal static ReadOnlySpan<int> Tokens(nint assembly)
    {
        int[] tokens = new int[Math.Max(TypeCount(assembly) - 1, 0)];
        for (int i = 0; i < tokens.Length; i++)
        {
            tokens[i] = LoadedAssembly.GlobalType + 1 + i;
        }
        return tokens;
    }

    internal static RuntimeType Load(nint assembly, int token) => ModuleHandleOverlay.ResolveType(assembly, token, default);

    /// <summary>Those that cannot be loaded are nulls at the end of the exception's list.</summary>
    internal static RuntimeType[] All(nint assembly)
    {
        ReadOnlySpan<int> tokens = Tokens(assembly);
        var types = new RuntimeType[tokens.Length];
        List<Exception> failures = [];
        for (int i = 0; i < tokens.Length; i++)
        {
            try
            {
                types[i - failures.Count] = Load(assembly, tokens[i]);
            }
            catch (Exception failure)
            {
                failures.Add(failure);
            }
        }
        return failures.Count == 0 ? types : throw new ReflectionTypeLoadException(types, [.. failures], "Unable to load one or more of the requested types.");
    }

    /// <summary>As <see cref="Find"/>, for the program, which cannot name the type of the global members.</summary>
    internal static RuntimeType? FindVisible(nint assembly, string name, ReadOnlySpan<string> nested, bool ignoresCase) =>
        name.Equals("<Module>", StringComparison.OrdinalIgnoreCase) ? null : Find(assembly, name, nested, ignoresCase);

    /// <summary>Follows forwarders. Null if there is no such type, which <see cref="Vm.Failure"/> then describes.</summary>
    internal static RuntimeType? Find(nint assembly, string name, ReadOnlySpan<string> nested, bool ignoresCase)
    {
        string path = nested.IsEmpty ? name : name + "\0" + string.Join('\0', nested);
        Descriptor* type;
        fixed (char* text = path)
        {
            return FindType(assembly, text, path.Length, ignoresCase, &type) ? Descriptor.AsType(type) : throw Vm.Failure();
        }
    }

    [RuntimeImport("kiln_vm_type_count", Leaf = true)]
    private static extern int TypeCount(nint assembly);

    [RuntimeImport("kiln_vm_find_type", Leaf = true)]
    private static extern bool FindType(nint assembly, char* path, int length, bool ignoresCase, Descriptor** type);
}
