using System.Collections.Immutable;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;

namespace Kiln.Weaver;

/// <summary>Roslyn's portable PDB, made to describe the woven code and the files as the user wrote them.</summary>
internal sealed class PdbCopy
{
    private static readonly Guid AsyncSteps =
        new("54FD2AC5-E925-401A-9C2A-F94F171072F8"), HoistedScopes = new("6DA9A61E-F8C7-4874-BE62-68BC5630DF71");

    private readonly MetadataReader from;
    private readonly MetadataBuilder to = new();
    private readonly Dictionary<DocumentHandle, EditedFile> edited = [];

    internal PdbCopy(MetadataReader from, Dictionary<SyntaxTree, EditedFile> files)
    {
        this.from = from;
        foreach (EditedFile file in files.Values)
        {
            // An embedded file has the checksum of the written text.
            ImmutableArray<byte>[] checksums = [file.Tree.GetText().GetChecksum(), file.Written.GetText().GetChecksum()];
            foreach (DocumentHandle document in from.Documents.Where(
                handle => checksums.Any(sum => sum.SequenceEqual(from.GetBlobContent(from.GetDocument(handle).Hash)))))
            {
                edited[document] = file;
            }
        }
    }

    /// <summary>The statement that Roslyn's code at this offset belongs to.</summary>
    internal Location StatementAt(MethodDefinitionHandle method, int offset)
    {
        List<SequencePoint> points =
            [.. from.GetMethodDebugInformation(method).GetSequencePoints().Where(point => !point.IsHidden)];
        return points.Count == 0
            ? Location.None
            : Written(points[Math.Max(0, points.FindLastIndex(point => point.Offset <= offset))]) ?? Location.None;
    }

    internal MetadataBuilder Rewrite(Dictionary<MethodDefinitionHandle, WovenBody> woven)
    {
        // Some blobs hold the offsets of others. Added in their order, they keep them, and so their handles.
        for (BlobHandle blob = from.GetNextHandle(default(BlobHandle)); !blob.IsNil; blob = from.GetNextHandle(blob))
        {
            to.GetOrAddBlob(from.GetBlobBytes(blob));
        }
        var heaps = new MetadataCopy(from, to);
        foreach (DocumentHandle handle in from.Documents)
        {
            Document row = from.GetDocument(handle);
            BlobHandle hash = edited.TryGetValue(handle, out EditedFile? file)
                ? to.GetOrAddBlob(file.Written.GetText().GetChecksum())
                : row.Hash;
            to.AddDocument(row.Name, heaps.Copy(row.HashAlgorithm), hash, heaps.Copy(row.Language));
        }
        foreach (MethodDebugInformationHandle handle in from.MethodDebugInformation)
        {
            CopyMethod(handle.ToDefinitionHandle(), woven.GetValueOrDefault(handle.ToDefinitionHandle()));
        }
        CopyScopes(heaps, woven);
        foreach (ImportScope row in from.ImportScopes.Select(from.GetImportScope))
        {
            to.AddImportScope(row.Parent, row.ImportsBlob);
        }
        foreach (CustomDebugInformation row in from.CustomDebugInformation.Select(from.GetCustomDebugInformation))
        {
            WovenBody? body = row.Parent.Kind == HandleKind.MethodDefinition
                ? woven.GetValueOrDefault((MethodDefinitionHandle)row.Parent)
                : null;
            to.AddCustomDebugInformation(row.Parent, heaps.Copy(row.Kind), body is null ? row.Value : MoveOffsets(row, body.Moved));
        }
        return to;
    }

    /// <summary>Null in a file without inline IL, and in one whose <c>#line</c> directives give it other lines.</summary>
    private Location? Written(SequencePoint point)
    {
        if (point.IsHidden || !edited.TryGetValue(point.Document, out EditedFile? file) || file.Tree.GetLineMappings().Any())
        {
            return null;
        }
        var span =
            new LinePositionSpan(new(point.StartLine - 1, point.StartColumn - 1), new(point.EndLine - 1, point.EndColumn - 1));
        return file.Original(file.Tree.GetText().Lines.GetTextSpan(span));
    }

    private void CopyMethod(MethodDefinitionHandle method, WovenBody? woven)
    {
        MethodDebugInformation row = from.GetMethodDebugInformation(method);
        if (row.GetStateMachineKickoffMethod() is { IsNil: false } kickoff)
        {
            to.AddStateMachineMethod(method, kickoff);
        }
        // Of the statements that share an offset, only the last has any code left.
        List<(int Offset, SequencePoint Point)> points =
        [
            .. row.GetSequencePoints().GroupBy(point => woven?.Moved(point.Offset) ?? point.Offset)
                .Where(group => woven is null || group.Key < woven.Code.Count).Select(group => (group.Key, group.Last())),
        ];
        to.AddMethodDebugInformation(
            row.Document, points.Count == 0 ? default : Encode(points, woven?.Locals ?? row.LocalSignature, row.Document));
    }

    private BlobHandle Encode(
        List<(int Offset, SequencePoint Point)> points, StandaloneSignatureHandle locals, DocumentHandle document)
    {
        var blob = new BlobBuilder();
        blob.WriteCompressedInteger(MetadataTokens.GetRowNumber(locals));
        if (document.IsNil)
        {
            blob.WriteCompressedInteger(MetadataTokens.GetRowNumber(document = points[0].Point.Document));
        }
        (int lastOffset, LinePosition? lastStart) = (0, null);
        foreach ((int offset, SequencePoint point) in points)
        {
            if (point.Document != document)
            {
                blob.WriteCompressedInteger(0);
                blob.WriteCompressedInteger(MetadataTokens.GetRowNumber(document = point.Document));
            }
            blob.WriteCompressedInteger(offset - lastOffset);
            lastOffset = offset;
            if (point.IsHidden)
            {
                blob.WriteInt16(0);
                continue;
            }
            static LinePosition FromOne(LinePosition position) => new(position.Line + 1, position.Character + 1);
            (LinePosition start, LinePosition end) = Written(point)?.GetLineSpan() is { } span
                && span.StartLinePosition != span.EndLinePosition
                ? (FromOne(span.StartLinePosition), FromOne(span.EndLinePosition))
                : (new LinePosition(point.StartLine, point.StartColumn), new LinePosition(point.EndLine, point.EndColumn));
            blob.WriteCompressedInteger(end.Line - start.Line);
            Action<int> writeWidth = end.Line == start.Line ? blob.WriteCompressedInteger : blob.WriteCompressedSignedInteger;
            writeWidth(end.Character - start.Character);
            Action<int> writeStart = lastStart is null ? blob.WriteCompressedInteger : blob.WriteCompressedSignedInteger;
            writeStart(start.Line - (lastStart?.Line ?? 0));
            writeStart(start.Character - (lastStart?.Character ?? 0));
            lastStart = start;
        }
        return to.GetOrAddBlob(blob);
    }

    private void CopyScopes(MetadataCopy heaps, Dictionary<MethodDefinitionHandle, WovenBody> woven)
    {
        foreach (LocalScope scope in from.LocalScopes.Select(from.GetLocalScope))
        {
            Func<int, int> moved = woven.GetValueOrDefault(scope.Method)?.Moved ?? (offset => offset);
            to.AddLocalScope(
                scope.Method, scope.ImportScope, MetadataTokens.LocalVariableHandle(to.GetRowCount(TableIndex.LocalVariable) + 1),
                MetadataTokens.LocalConstantHandle(to.GetRowCount(TableIndex.LocalConstant) + 1), moved(scope.StartOffset),
                moved(scope.EndOffset) - moved(scope.StartOffset));
            foreach (LocalVariable row in scope.GetLocalVariables().Select(from.GetLocalVariable))
            {
                to.AddLocalVariable(row.Attributes, row.Index, heaps.Copy(row.Name));
            }
            foreach (LocalConstant row in scope.GetLocalConstants().Select(from.GetLocalConstant))
            {
                to.AddLocalConstant(heaps.Copy(row.Name), row.Signature);
            }
        }
    }

    private BlobHandle MoveOffsets(CustomDebugInformation row, Func<int, int> moved)
    {
        (Guid kind, BlobReader old, BlobBuilder blob) = (from.GetGuid(row.Kind), from.GetBlobReader(row.Value), new BlobBuilder());
        if (kind == AsyncSteps)
        {
            // The catch handler's offset plus 1, or 0; then each await's yield offset, resume offset and method.
            blob.WriteInt32(old.ReadInt32() is > 0 and var handler ? moved(handler - 1) + 1 : 0);
            while (old.RemainingBytes > 0)
            {
                blob.WriteInt32(moved(old.ReadInt32()));
                blob.WriteInt32(moved(old.ReadInt32()));
                blob.WriteCompressedInteger(old.ReadCompressedInteger());
            }
        }
        while (kind == HoistedScopes && old.RemainingBytes > 0)
        {
            (int start, int length) = (old.ReadInt32(), old.ReadInt32());
            blob.WriteInt32(moved(start));
            blob.WriteInt32(moved(start + length) - moved(start));
        }
        return blob.Count == 0 ? row.Value : to.GetOrAddBlob(blob);
    }
}
