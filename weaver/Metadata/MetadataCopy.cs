using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Kiln.Weaver;

/// <summary>Copies tables and heaps into a builder. Rows keep their numbers, so every token in the code stays valid.</summary>
internal sealed class MetadataCopy(MetadataReader from, MetadataBuilder to)
{
    internal StringHandle Copy(StringHandle text) => to.GetOrAddString(from.GetString(text));

    internal BlobHandle Copy(BlobHandle bytes) => to.GetOrAddBlob(from.GetBlobBytes(bytes));

    internal GuidHandle Copy(GuidHandle guid) => to.GetOrAddGuid(from.GetGuid(guid));

    internal IEnumerable<int> RowsOf(TableIndex table) => Enumerable.Range(1, from.GetTableRowCount(table));

    /// <summary>The tables that weaving appends to, and the strings of <c>ldstr</c>, whose offsets are tokens too.</summary>
    internal void CopyReferences()
    {
        // Zeros pad the heap, and read as entries of no size. A real string takes at least its length and a final byte.
        int heapSize = from.GetHeapSize(HeapIndex.UserString);
        for (UserStringHandle text = from.GetNextHandle(default(UserStringHandle)); !text.IsNil; text = from.GetNextHandle(text))
        {
            int end = from.GetNextHandle(text) is { IsNil: false } next ? MetadataTokens.GetHeapOffset(next) : heapSize;
            if (end - MetadataTokens.GetHeapOffset(text) > 1)
            {
                to.GetOrAddUserString(from.GetUserString(text));
            }
        }
        foreach (AssemblyReference row in from.AssemblyReferences.Select(from.GetAssemblyReference))
        {
            to.AddAssemblyReference(
                Copy(row.Name), row.Version, Copy(row.Culture), Copy(row.PublicKeyOrToken), row.Flags, Copy(row.HashValue));
        }
        foreach (TypeReference row in from.TypeReferences.Select(from.GetTypeReference))
        {
            to.AddTypeReference(row.ResolutionScope, Copy(row.Namespace), Copy(row.Name));
        }
        foreach (MemberReference row in from.MemberReferences.Select(from.GetMemberReference))
        {
            to.AddMemberReference(row.Parent, Copy(row.Name), Copy(row.Signature));
        }
        foreach (int row in RowsOf(TableIndex.TypeSpec))
        {
            to.AddTypeSpecification(Copy(from.GetTypeSpecification(MetadataTokens.TypeSpecificationHandle(row)).Signature));
        }
        foreach (MethodSpecification row in RowsOf(TableIndex.MethodSpec).Select(MetadataTokens.MethodSpecificationHandle)
            .Select(from.GetMethodSpecification))
        {
            to.AddMethodSpecification(row.Method, Copy(row.Signature));
        }
        foreach (int row in RowsOf(TableIndex.StandAloneSig))
        {
            to.AddStandaloneSignature(Copy(from.GetStandaloneSignature(MetadataTokens.StandaloneSignatureHandle(row)).Signature));
        }
    }

    /// <summary>The other tables. The functions give the new offsets of methods' bodies and of fields' data.</summary>
    internal void CopyDefinitions(GuidHandle version, Func<MethodDefinitionHandle, int> bodyOffset, Func<int, int> dataOffset)
    {
        ModuleDefinition module = from.GetModuleDefinition();
        to.AddModule(module.Generation, Copy(module.Name), version, default, default);
        CopyManifest();
        CopyTypes();
        CopyFields(dataOffset);
        CopyMethods(bodyOffset);
        CopyPropertiesAndEvents();
        CopyAnnotations();
    }

    private void CopyManifest()
    {
        if (from.IsAssembly)
        {
            AssemblyDefinition row = from.GetAssemblyDefinition();
            to.AddAssembly(Copy(row.Name), row.Version, Copy(row.Culture), Copy(row.PublicKey), row.Flags, row.HashAlgorithm);
        }
        foreach (int row in RowsOf(TableIndex.ModuleRef))
        {
            to.AddModuleReference(Copy(from.GetModuleReference(MetadataTokens.ModuleReferenceHandle(row)).Name));
        }
        foreach (AssemblyFile row in from.AssemblyFiles.Select(from.GetAssemblyFile))
        {
            to.AddAssemblyFile(Copy(row.Name), Copy(row.HashValue), row.ContainsMetadata);
        }
        foreach (ExportedType row in from.ExportedTypes.Select(from.GetExportedType))
        {
            to.AddExportedType(row.Attributes, Copy(row.Namespace), Copy(row.Name), row.Implementation, row.GetTypeDefinitionId());
        }
        foreach (ManifestResource row in from.ManifestResources.Select(from.GetManifestResource))
        {
            to.AddManifestResource(row.Attributes, Copy(row.Name), row.Implementation, (uint)row.Offset);
        }
    }

    private void CopyTypes()
    {
        int fields = 1, methods = 1;
        foreach (TypeDefinitionHandle handle in from.TypeDefinitions)
        {
            TypeDefinition type = from.GetTypeDefinition(handle);
            to.AddTypeDefinition(
                type.Attributes, Copy(type.Namespace), Copy(type.Name), type.BaseType, MetadataTokens.FieldDefinitionHandle(fields),
                MetadataTokens.MethodDefinitionHandle(methods));
            (fields, methods) = (fields + type.GetFields().Count, methods + type.GetMethods().Count);
            if (type.IsNested)
            {
                to.AddNestedType(handle, type.GetDeclaringType());
            }
            if (type.GetLayout() is { IsDefault: false } layout)
            {
                to.AddTypeLayout(handle, (ushort)layout.PackingSize, (uint)layout.Size);
            }
            foreach (InterfaceImplementationHandle implemented in type.GetInterfaceImplementations())
            {
                to.AddInterfaceImplementation(handle, from.GetInterfaceImplementation(implemented).Interface);
            }
            foreach (MethodImplementation row in type.GetMethodImplementations().Select(from.GetMethodImplementation))
            {
                to.AddMethodImplementation(handle, row.MethodBody, row.MethodDeclaration);
            }
        }
    }

    private void CopyFields(Func<int, int> dataOffset)
    {
        foreach (FieldDefinitionHandle handle in from.FieldDefinitions)
        {
            FieldDefinition field = from.GetFieldDefinition(handle);
            to.AddFieldDefinition(field.Attributes, Copy(field.Name), Copy(field.Signature));
            CopyMarshalling(handle, field.GetMarshallingDescriptor());
            if (field.GetOffset() is >= 0 and var offset)
            {
                to.AddFieldLayout(handle, offset);
            }
            if (field.GetRelativeVirtualAddress() is not 0 and var address)
            {
                to.AddFieldRelativeVirtualAddress(handle, dataOffset(address));
            }
        }
    }

    private void CopyMethods(Func<MethodDefinitionHandle, int> bodyOffset)
    {
        foreach (MethodDefinitionHandle handle in from.MethodDefinitions)
        {
            MethodDefinition method = from.GetMethodDefinition(handle);
            ParameterHandle parameters = MetadataTokens.ParameterHandle(to.GetRowCount(TableIndex.Param) + 1);
            to.AddMethodDefinition(
                method.Attributes, method.ImplAttributes, Copy(method.Name), Copy(method.Signature), bodyOffset(handle),
                parameters);
            foreach (Parameter row in method.GetParameters().Select(from.GetParameter))
            {
                CopyMarshalling(
                    to.AddParameter(row.Attributes, Copy(row.Name), row.SequenceNumber), row.GetMarshallingDescriptor());
            }
            if (method.GetImport() is { Module.IsNil: false } import)
            {
                to.AddMethodImport(handle, import.Attributes, Copy(import.Name), import.Module);
            }
        }
    }

    private void CopyMarshalling(EntityHandle owner, BlobHandle descriptor)
    {
        if (!descriptor.IsNil)
        {
            to.AddMarshallingDescriptor(owner, Copy(descriptor));
        }
    }

    private void CopyPropertiesAndEvents()
    {
        void CopyAccessors(EntityHandle owner, params (MethodSemanticsAttributes Role, MethodDefinitionHandle Method)[] accessors)
        {
            foreach (var (role, method) in accessors.Where(accessor => !accessor.Method.IsNil))
            {
                to.AddMethodSemantics(owner, role, method);
            }
        }
        foreach (TypeDefinitionHandle type in from.GetTypesWithProperties())
        {
            to.AddPropertyMap(type, from.GetTypeDefinition(type).GetProperties().First());
        }
        foreach (TypeDefinitionHandle type in from.GetTypesWithEvents())
        {
            to.AddEventMap(type, from.GetTypeDefinition(type).GetEvents().First());
        }
        foreach (PropertyDefinition row in from.PropertyDefinitions.Select(from.GetPropertyDefinition))
        {
            PropertyAccessors methods = row.GetAccessors();
            CopyAccessors(
                to.AddProperty(row.Attributes, Copy(row.Name), Copy(row.Signature)),
                (MethodSemanticsAttributes.Getter, methods.Getter), (MethodSemanticsAttributes.Setter, methods.Setter));
        }
        foreach (EventDefinition row in from.EventDefinitions.Select(from.GetEventDefinition))
        {
            EventAccessors methods = row.GetAccessors();
            CopyAccessors(
                to.AddEvent(row.Attributes, Copy(row.Name), row.Type), (MethodSemanticsAttributes.Adder, methods.Adder),
                (MethodSemanticsAttributes.Remover, methods.Remover));
        }
    }

    private void CopyAnnotations()
    {
        foreach (Constant row in RowsOf(TableIndex.Constant).Select(MetadataTokens.ConstantHandle).Select(from.GetConstant))
        {
            to.AddConstant(row.Parent, from.GetBlobReader(row.Value).ReadConstant(row.TypeCode));
        }
        foreach (CustomAttribute row in from.CustomAttributes.Select(from.GetCustomAttribute))
        {
            to.AddCustomAttribute(row.Parent, row.Constructor, Copy(row.Value));
        }
        foreach (DeclarativeSecurityAttribute row in from.DeclarativeSecurityAttributes.Select(
            from.GetDeclarativeSecurityAttribute))
        {
            to.AddDeclarativeSecurityAttribute(row.Parent, row.Action, Copy(row.PermissionSet));
        }
        foreach (GenericParameter row in RowsOf(TableIndex.GenericParam).Select(MetadataTokens.GenericParameterHandle)
            .Select(from.GetGenericParameter))
        {
            GenericParameterHandle parameter = to.AddGenericParameter(row.Parent, row.Attributes, Copy(row.Name), row.Index);
            foreach (GenericParameterConstraintHandle constraint in row.GetConstraints())
            {
                to.AddGenericParameterConstraint(parameter, from.GetGenericParameterConstraint(constraint).Type);
            }
        }
    }
}
