using System.Reflection;
using System.Text;

#pragma warning disable CS0649 // The type loader fills it in.

namespace Kiln;

/// <summary>What an assembly's file says outside its tables.</summary>
internal readonly unsafe struct ImageFacts
{
    // The flags of the CLI header (ECMA-335 II.25.3.3.1).
    private const uint ILOnly = 1, Required32Bit = 2, Preferred32Bit = 0x2_0000;

    internal readonly byte* Metadata;
    private readonly byte* _runtimeVersion;
    internal readonly int MetadataLength;
    private readonly int _runtimeVersionLength;
    internal readonly int EntryPoint;
    private readonly uint _flags;
    private readonly ushort _machine;
    private readonly bool _is64Bit;

    internal string RuntimeVersion => Encoding.UTF8.GetString(_runtimeVersion, _runtimeVersionLength).TrimEnd('\0');

    internal (PortableExecutableKinds, ImageFileMachine) Platform
    {
        get
        {
            PortableExecutableKinds kinds = ((_flags & ILOnly) != 0 ? PortableExecutableKinds.ILOnly : 0)
                | (_is64Bit ? PortableExecutableKinds.PE32Plus : 0)
                | ((_flags & Required32Bit) == 0 ? 0
                    : (_flags & Preferred32Bit) != 0 ? PortableExecutableKinds.Preferred32Bit : PortableExecutableKinds.Required32Bit);
            return (kinds == 0 ? PortableExecutableKinds.Required32Bit : kinds, (ImageFileMachine)_machine);
        }
    }

    internal static ImageFacts Of(nint assembly)
    {
        ImageFacts facts;
        Read(assembly, &facts);
        return facts;
    }

    [RuntimeImport("kiln_vm_image_facts", Leaf = true)]
    private static extern void Read(nint assembly, ImageFacts* facts);
}
