using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>A type without a <see cref="GuidAttribute"/> gets the name-based GUID (RFC 9562, version 3) that COM would see.</summary>
[WhenOpen, Replaces(typeof(RuntimeType))]
public static unsafe class TypeGuids
{
    /// <summary>The namespace of all such names.</summary>
    private static ReadOnlySpan<byte> Runtime => [0x69, 0xF9, 0xCB, 0xC9, 0xDA, 0x05, 0x11, 0xD1, 0x94, 0x08, 0x00, 0x00, 0xF8, 0x08, 0x34, 0x60];

    public static void GetGuid(MethodTable* table, Guid* result)
    {
        RuntimeType type = Descriptor.AsType(((Descriptor*)table)->Definition->Descriptor);
        *result = type.GetCustomAttribute<GuidAttribute>(inherit: false) is { } declared ? new Guid(declared.Value) : FromName(type);
    }

    private static Guid FromName(RuntimeType type)
    {
        List<byte> name = [.. Runtime, .. MemoryMarshal.AsBytes<char>(type.FullName)];
        if (!type.IsInterface)
        {
            AddLibrary(name, type.Assembly.GetName());
        }
        else if (type.GetMembers().Length != 0)
        {
            Helpers.Refuse("the GUID of the interface " + type + ", which has members but no [Guid]");
        }
        if (name.Count % sizeof(char) != 0)
        {
            name.Add(0);
        }

        Span<byte> hash = stackalloc byte[sizeof(Guid)];
        Md5(ref CollectionsMarshal.AsSpan(name)[0], name.Count, ref hash[0]);
        hash[6] = (byte)(hash[6] & 0x0F | 0x30);
        hash[8] = (byte)(hash[8] & 0x3F | 0x80);
        return new Guid(hash, bigEndian: true);
    }

    private static void AddLibrary(List<byte> name, AssemblyName assembly)
    {
        Version version = assembly.Version!;
        ReadOnlySpan<ushort> numbers = [(ushort)version.Major, (ushort)version.Major, (ushort)version.Build, (ushort)version.Revision, (ushort)version.Minor];
        name.AddRange(MemoryMarshal.AsBytes<char>(assembly.Name!.ToLowerInvariant().Replace('.', '_').Replace(' ', '_')));
        name.AddRange("TypeLib"u8);
        name.AddRange(MemoryMarshal.AsBytes(version.Minor == 0 ? numbers[..^1] : numbers));
        name.AddRange(assembly.GetPublicKey().AsSpan());
    }

    [RuntimeImport("kiln_vm_md5", Leaf = true)]
    private static extern void Md5(ref byte start, nint length, ref byte hash);
}
