// Describes files with .NET's own readers, in the format of listing.rs.
using System.Collections;
using System.Collections.Immutable;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Resources;

using var output = new StreamWriter(Console.OpenStandardOutput());
switch (args[0])
{
    case "opcodes": Opcodes(); break;
    case "assembly": Assembly(new PEReader(File.OpenRead(args[1]))); break;
    case "pdb": Pdb(MetadataReaderProvider.FromPortablePdbStream(File.OpenRead(args[1])).GetMetadataReader()); break;
    case "strings": Strings(); break;
}

void Line(params object[] parts) => output.WriteLine(string.Join(' ', parts));
static int Token(EntityHandle handle) => handle.IsNil ? 0 : MetadataTokens.GetToken(handle);

void Opcodes()
{
    var opcodes = typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)!);
    foreach (var opcode in opcodes.Where(op => op.OpCodeType != OpCodeType.Nternal).OrderBy(op => (ushort)op.Value))
        Line((ushort)opcode.Value, opcode.Name!, opcode.OperandType);
}

void Strings()
{
    using var stream = typeof(object).Assembly.GetManifestResourceStream("System.Private.CoreLib.Strings.resources")!;
    foreach (DictionaryEntry entry in new ResourceReader(stream))
        output.Write($"{entry.Key}={entry.Value}\0");
}

void Assembly(PEReader image)
{
    var reader = image.GetMetadataReader();
    var types = new TypeNames();
    foreach (var typeHandle in reader.TypeDefinitions)
    {
        var type = reader.GetTypeDefinition(typeHandle);
        Line("type", reader.GetString(type.Namespace), reader.GetString(type.Name), (int)type.Attributes,
            Token(type.BaseType), Token(type.GetDeclaringType()), type.GetLayout().Size,
            type.GetCustomAttributes().Count, type.GetGenericParameters().Count, type.GetProperties().Count,
            type.GetEvents().Count, type.GetInterfaceImplementations().Count, type.GetMethodImplementations().Count);
        foreach (var field in type.GetFields().Select(reader.GetFieldDefinition))
            Line("field", reader.GetString(field.Name), Token(field.GetDeclaringType()), field.DecodeSignature(types, 0),
                field.GetOffset(), field.GetRelativeVirtualAddress(), field.GetDefaultValue().IsNil ? 0 : 1);
        foreach (var method in type.GetMethods().Select(reader.GetMethodDefinition))
        {
            Line("method", reader.GetString(method.Name), Token(method.GetDeclaringType()),
                types.GetFunctionPointerType(method.DecodeSignature(types, 0)), method.GetParameters().Count,
                reader.GetString(method.GetImport().Name));
            if (method.RelativeVirtualAddress != 0)
                Body(image.GetMethodBody(method.RelativeVirtualAddress));
        }
    }
}

void Body(MethodBodyBlock body)
{
    Line("body", body.GetILReader().Length, body.MaxStack, body.LocalVariablesInitialized ? 1 : 0,
        Token(body.LocalSignature));
    foreach (var clause in body.ExceptionRegions)
    {
        string kind = clause.Kind switch
        {
            ExceptionRegionKind.Catch => $"Catch({Token(clause.CatchType)})",
            ExceptionRegionKind.Filter => $"Filter({clause.FilterOffset})",
            var other => $"{other}",
        };
        Line(kind, clause.TryOffset, clause.TryLength, clause.HandlerOffset, clause.HandlerLength);
    }
}

void Pdb(MetadataReader reader)
{
    foreach (var method in reader.MethodDebugInformation)
    {
        foreach (var point in reader.GetMethodDebugInformation(method).GetSequencePoints())
            Line("point", point.Offset, reader.GetString(reader.GetDocument(point.Document).Name),
                point.IsHidden ? "hidden" : $"{point.StartLine}:{point.StartColumn}-{point.EndLine}:{point.EndColumn}");
        foreach (var scope in reader.GetLocalScopes(method).Select(reader.GetLocalScope))
            foreach (var local in scope.GetLocalVariables().Select(reader.GetLocalVariable))
                if (local.Attributes != LocalVariableAttributes.DebuggerHidden)
                    Line("local", local.Index, reader.GetString(local.Name), scope.StartOffset, scope.EndOffset);
    }
}

class TypeNames : ISignatureTypeProvider<string, int>
{
    static string Named(EntityHandle handle, byte kind) =>
        (kind == (byte)SignatureTypeKind.ValueType ? "value" : "") + MetadataTokens.GetToken(handle);

    public string GetPrimitiveType(PrimitiveTypeCode code) => $"#{(int)code}";
    public string GetTypeFromDefinition(MetadataReader _, TypeDefinitionHandle type, byte kind) => Named(type, kind);
    public string GetTypeFromReference(MetadataReader _, TypeReferenceHandle type, byte kind) => Named(type, kind);
    public string GetTypeFromSpecification(MetadataReader _, int context, TypeSpecificationHandle type, byte kind) =>
        Named(type, kind);
    public string GetGenericInstantiation(string type, ImmutableArray<string> arguments) =>
        $"{type}<{string.Join(',', arguments)}>";
    public string GetGenericTypeParameter(int _, int index) => $"!{index}";
    public string GetGenericMethodParameter(int _, int index) => $"!!{index}";
    public string GetSZArrayType(string element) => $"{element}[]";
    public string GetArrayType(string element, ArrayShape shape) => $"{element}[{shape.Rank}]";
    public string GetPointerType(string element) => $"{element}*";
    public string GetByReferenceType(string element) => $"{element}&";
    public string GetPinnedType(string element) => $"{element}^";
    public string GetModifiedType(string modifier, string type, bool required) =>
        $"{type}{(required ? '+' : '?')}{modifier}";
    public string GetFunctionPointerType(MethodSignature<string> method) =>
        $"{(method.Header.IsInstance ? "this " : "")}{method.GenericParameterCount}" +
        $"({string.Join(',', method.ParameterTypes)}){method.ReturnType}";
}
