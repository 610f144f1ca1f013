using System;
using System.Globalization;
using System.Reflection;
using Kiln;

// A closed program carries the names of its types and enums, and nothing about members, attributes or IL. These are the
// ways in to the rest. Members such as `Name` on the objects that they return are not listed, since none can exist before.

[assembly: Opens("System.Type", "reflection",
    "FindInterfaces", "FindMembers", "GetConstructor", "GetConstructors", "GetDefaultMembers", "GetEvent", "GetEvents",
    "GetField", "GetFields", "GetFunctionPointerCallingConventions", "GetFunctionPointerParameterTypes",
    "GetFunctionPointerReturnType", "GetGenericParameterConstraints", "GetInterface", "GetInterfaceMap", "GetInterfaces",
    "GetMember", "GetMembers", "GetMemberWithSameMetadataDefinitionAs", "GetMethod", "GetMethods", "GetNestedType",
    "GetNestedTypes", "GetProperties", "GetProperty", "InvokeMember", "MakeByRefType", "MakeGenericType", "MakePointerType",
    "get_DefaultBinder", "get_GenericParameterAttributes", "get_GUID", "get_Module", "get_StructLayoutAttribute",
    "get_TypeInitializer")]
[assembly: Opens("System.Reflection.TypeInfo", "reflection",
    "GetDeclaredEvent", "GetDeclaredField", "GetDeclaredMethod", "GetDeclaredMethods", "GetDeclaredNestedType",
    "GetDeclaredProperty", "get_DeclaredConstructors", "get_DeclaredEvents", "get_DeclaredFields", "get_DeclaredMembers",
    "get_DeclaredMethods", "get_DeclaredNestedTypes", "get_DeclaredProperties", "get_ImplementedInterfaces")]
[assembly: Opens("System.Reflection.MemberInfo", "reflection",
    "GetCustomAttributes", "GetCustomAttributesData", "IsDefined", "get_CustomAttributes", "get_MetadataToken", "get_Module")]
[assembly: Opens("System.Reflection.MethodBase", "reflection", "GetCurrentMethod", "GetMethodFromHandle")]
[assembly: Opens("System.Reflection.FieldInfo", "reflection", "GetFieldFromHandle")]
[assembly: Opens("System.Reflection.RuntimeReflectionExtensions", "reflection")]
[assembly: Opens("System.Reflection.CustomAttributeExtensions", "reflection")]
[assembly: Opens("System.Reflection.CustomAttributeData", "reflection", "GetCustomAttributes")]
[assembly: Opens("System.Attribute", "reflection", "GetCustomAttribute", "GetCustomAttributes", "IsDefined")]
[assembly: Opens("System.Delegate", "reflection", "CreateDelegate", "DynamicInvoke", "get_Method")]
[assembly: Opens("System.Array", "reflection", "Initialize")]
[assembly: Opens("System.Exception", "reflection", "get_TargetSite")]
[assembly: Opens("System.Diagnostics.StackFrame", "reflection", "GetMethod")]
[assembly: Opens("System.Diagnostics.DiagnosticMethodInfo", "reflection", "Create")]
[assembly: Opens("System.RuntimeTypeHandle", "reflection", "GetModuleHandle")]
[assembly: Opens("System.Runtime.CompilerServices.RuntimeHelpers", "reflection",
    "GetUninitializedObject", "PrepareMethod", "RunModuleConstructor")]
[assembly: Opens("System.Reflection.Assembly", "reflection",
    "CreateInstance", "GetCallingAssembly", "GetCustomAttributes", "GetCustomAttributesData", "GetExportedTypes",
    "GetFile", "GetFiles", "GetForwardedTypes", "GetLoadedModules", "GetModule", "GetModules",
    "GetReferencedAssemblies", "GetType", "GetTypes", "IsDefined", "get_CodeBase", "get_CustomAttributes",
    "get_DefinedTypes", "get_EntryPoint", "get_ExportedTypes", "get_ImageRuntimeVersion", "get_ManifestModule", "get_Modules",
    "add_ModuleResolve", "get_GlobalAssemblyCache", "get_HostContext")]

[assembly: Opens("System.Reflection.Assembly", "resources", "GetSatelliteAssembly")]
[assembly: Opens("System.Resources.ResourceManager", "resources", "CreateFileBasedResourceManager")]
[assembly: Opens("System.AppDomain", "resources", "add_ResourceResolve")]

[assembly: Opens("System.Reflection.Assembly", "loading assemblies",
    "Load", "LoadFile", "LoadFrom", "LoadModule", "LoadWithPartialName", "UnsafeLoadFrom")]
[assembly: Opens("System.Runtime.Loader.AssemblyLoadContext", "loading assemblies",
    "GetLoadContext", "LoadFromAssemblyName", "LoadFromAssemblyPath", "LoadFromNativeImagePath", "LoadFromStream", "get_Assemblies")]
[assembly: Opens("System.AppDomain", "loading assemblies",
    "CreateInstance", "CreateInstanceAndUnwrap", "CreateInstanceFrom", "CreateInstanceFromAndUnwrap", "ExecuteAssembly",
    "ExecuteAssemblyByName", "GetAssemblies", "Load")]
[assembly: Opens("System.Activator", "loading assemblies", "CreateInstanceFrom")]

[assembly: Opens("System.Reflection.Emit.AssemblyBuilder", "making code at run time", "DefineDynamicAssembly")]
[assembly: Opens("System.Reflection.Emit.DynamicMethod", "making code at run time", ".ctor")]

namespace Kiln;

// These share their names with methods that do work.

[Replaces(typeof(Type))]
public static class TypeLookupOpenings
{
    [Opens("reflection")]
    public static extern Type? GetType(string name);

    [Opens("reflection")]
    public static extern Type? GetType(string name, bool throwOnError);

    [Opens("reflection")]
    public static extern Type? GetType(string name, bool throwOnError, bool ignoreCase);

    [Opens("reflection")]
    public static extern Type? GetType(string name, Func<AssemblyName, Assembly?>? assemblies, Func<Assembly?, string, bool, Type?>? types);

    [Opens("reflection")]
    public static extern Type? GetType(
        string name, Func<AssemblyName, Assembly?>? assemblies, Func<Assembly?, string, bool, Type?>? types, bool throwOnError);

    [Opens("reflection")]
    public static extern Type? GetType(
        string name, Func<AssemblyName, Assembly?>? assemblies, Func<Assembly?, string, bool, Type?>? types, bool throwOnError, bool ignoreCase);
}

[Replaces(typeof(Activator))]
public static class ActivatorOpenings
{
    [Opens("reflection")]
    public static extern object? CreateInstance(Type type);

    [Opens("reflection")]
    public static extern object? CreateInstance(Type type, bool nonPublic);

    [Opens("reflection")]
    public static extern object? CreateInstance(Type type, object?[]? arguments);

    [Opens("reflection")]
    public static extern object? CreateInstance(Type type, BindingFlags flags, Binder? binder, object?[]? arguments, CultureInfo? culture);

    [Opens("reflection")]
    public static extern object? CreateInstance(
        Type type, BindingFlags flags, Binder? binder, object?[]? arguments, CultureInfo? culture, object?[]? activationAttributes);

    [Opens("loading assemblies")]
    public static extern System.Runtime.Remoting.ObjectHandle? CreateInstance(string assemblyName, string typeName);
}
