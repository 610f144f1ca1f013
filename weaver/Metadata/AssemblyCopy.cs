using System.Collections.Immutable;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Security.Cryptography;

namespace Kiln.Weaver;

/// <summary>Roslyn's assembly written again, with some bodies replaced.</summary>
internal sealed class AssemblyCopy
{
    private readonly PEReader image;
    private readonly MetadataReader original;
    private readonly MetadataCopy tables;

    internal AssemblyCopy(PEReader image)
    {
        (this.image, original) = (image, image.GetMetadataReader());
        tables = new MetadataCopy(original, Metadata);
        tables.CopyReferences();
    }

    /// <summary>Holds the references from the start, so that more can be added.</summary>
    internal MetadataBuilder Metadata { get; } = new();

    internal WovenAssembly Write(Dictionary<MethodDefinitionHandle, WovenBody> woven, PdbCopy pdb, SymbolFormat format)
    {
        CorHeader header = image.PEHeaders.CorHeader!;
        BlobBuilder code = new(), data = new(), resources = new(), symbols = new(), output = new();

        // Fields' data ends its section.
        int dataStart = original.FieldDefinitions.Select(field => original.GetFieldDefinition(field).GetRelativeVirtualAddress())
            .Where(address => address != 0).DefaultIfEmpty().Min();
        data.WriteBytes(dataStart == 0 ? [] : image.GetSectionData(dataStart).GetContent());
        resources.WriteBytes(
            image.GetSectionData(header.ResourcesDirectory.RelativeVirtualAddress).GetContent(0, header.ResourcesDirectory.Size));

        ReservedBlob<GuidHandle> version = Metadata.ReserveGuid();
        tables.CopyDefinitions(
            version.Handle, method => WriteBody(code, method, woven.GetValueOrDefault(method)), address => address - dataStart);

        MethodDefinitionHandle entryPoint =
            MetadataTokens.MethodDefinitionHandle(header.EntryPointTokenOrRelativeVirtualAddress & 0xFFFFFF);
        DebugDirectoryBuilder directory = WriteSymbols(pdb.Rewrite(woven), entryPoint, format, symbols);
        var builder = new ManagedPEBuilder(
            CopyHeader(), new MetadataRootBuilder(Metadata, original.MetadataVersion), code, data, resources, nativeResources: null,
            directory,
            header.StrongNameSignatureDirectory.Size, entryPoint, header.Flags, content => BlobContentId.FromHash(Hash(content)));
        BlobContentId id = builder.Serialize(output);
        version.CreateWriter().WriteGuid(id.Guid);
        return new WovenAssembly(output, symbols);
    }

    private static ImmutableArray<byte> Hash(IEnumerable<Blob> content)
    {
        using var hash = IncrementalHash.CreateHash(HashAlgorithmName.SHA256);
        foreach (Blob part in content)
        {
            hash.AppendData(part.GetBytes());
        }
        return [.. hash.GetHashAndReset()];
    }

    private int WriteBody(BlobBuilder code, MethodDefinitionHandle method, WovenBody? woven)
    {
        int address = original.GetMethodDefinition(method).RelativeVirtualAddress;
        if (address == 0)
        {
            return -1;
        }
        MethodBodyBlock block = image.GetMethodBody(address);
        code.Align(4);
        int offset = code.Count;
        if (woven is null)
        {
            code.WriteBytes(image.GetSectionData(address).GetContent(0, block.Size));
            return offset;
        }
        // A body without locals keeps its long header this way, and with it the zeroing of what localloc gives.
        var attributes = block.LocalVariablesInitialized ? MethodBodyAttributes.InitLocals : MethodBodyAttributes.None;
        var body = new MethodBodyStreamEncoder(code).AddMethodBody(
            woven.Code.Count, woven.MaxStack, woven.Regions.Count, hasSmallExceptionRegions: false, woven.Locals, attributes,
            hasDynamicStackAllocation: true);
        new BlobWriter(body.Instructions).WriteBytes(woven.Code.ToArray());
        foreach (ExceptionRegion region in woven.Regions)
        {
            int start = woven.Moved(region.TryOffset), handler = woven.Moved(region.HandlerOffset);
            body.ExceptionRegions.Add(
                region.Kind, start, woven.Moved(region.TryOffset + region.TryLength) - start, handler,
                woven.Moved(region.HandlerOffset + region.HandlerLength) - handler,
                region.CatchType, region.Kind == ExceptionRegionKind.Filter ? woven.Moved(region.FilterOffset) : 0);
        }
        return body.Offset;
    }

    private DebugDirectoryBuilder WriteSymbols(
        MetadataBuilder pdb, MethodDefinitionHandle entryPoint, SymbolFormat format, BlobBuilder output)
    {
        ImmutableArray<byte> checksum = [];
        var builder = new PortablePdbBuilder(
            pdb, Metadata.GetRowCounts(), entryPoint, content => BlobContentId.FromHash(checksum = Hash(content)));
        BlobContentId id = builder.Serialize(output);

        var directory = new DebugDirectoryBuilder();
        if (format != SymbolFormat.None)
        {
            string path = image.ReadCodeViewDebugDirectoryData(
                image.ReadDebugDirectory().First(entry => entry.Type == DebugDirectoryEntryType.CodeView)).Path;
            directory.AddCodeViewEntry(format == SymbolFormat.Embedded ? Path.GetFileName(path) : path, id, builder.FormatVersion);
            directory.AddPdbChecksumEntry(HashAlgorithmName.SHA256.Name!, checksum);
        }
        directory.AddReproducibleEntry();
        if (format == SymbolFormat.Embedded)
        {
            directory.AddEmbeddedPortablePdbEntry(output, builder.FormatVersion);
        }
        return directory;
    }

    private PEHeaderBuilder CopyHeader()
    {
        (CoffHeader file, PEHeader pe) = (image.PEHeaders.CoffHeader, image.PEHeaders.PEHeader!);
        return new PEHeaderBuilder(
            file.Machine, pe.SectionAlignment, pe.FileAlignment, pe.ImageBase, pe.MajorLinkerVersion, pe.MinorLinkerVersion,
            pe.MajorOperatingSystemVersion, pe.MinorOperatingSystemVersion, pe.MajorImageVersion, pe.MinorImageVersion,
            pe.MajorSubsystemVersion, pe.MinorSubsystemVersion, pe.Subsystem, pe.DllCharacteristics, file.Characteristics,
            pe.SizeOfStackReserve, pe.SizeOfStackCommit, pe.SizeOfHeapReserve, pe.SizeOfHeapCommit);
    }
}
