using System;
using System.Globalization;
using System.Reflection;
using Kiln;

// A program carries the names of its types and enums, and nothing about members, attributes or IL. These are the ways in
// to the rest. Members such as `Name` on the objects that they would return stay callable, since none can exist.

[assembly: Refuses("System.Type", "reflection",
    "FindInterfaces", "FindMembers", "GetConstructor", "GetConstructors", "GetDefaultMembers", "GetEvent", "GetEvents",
    "GetField", "GetFields", "GetFunctionPointerCallingConventions", "GetFunctionPointerParameterTypes",
    "GetFunctionPointerReturnType", "GetGenericParameterConstraints", "GetInterface", "GetInterfaceMap", "GetInterfaces",
    "GetMember", "GetMembers", "GetMemberWithSameMetadataDefinitionAs", "GetMethod", "GetMethods", "GetNestedType",
    "GetNestedTypes", "GetProperties", "GetProperty", "InvokeMember", "MakeByRefType", "MakeGenericType", "MakePointerType",
    "get_DefaultBinder", "get_GenericParameterAttributes", "get_GUID", "get_Module", "get_StructLayoutAttribute",
    "get_TypeInitializer")]
[assembly: Refuses("System.Reflection.TypeInfo", "reflection",
    "GetDeclaredEvent", "GetDeclaredField", "GetDeclaredMethod", "GetDeclaredMethods", "GetDeclaredNestedType",
    "GetDeclaredProperty", "get_DeclaredConstructors", "get_DeclaredEvents", "get_DeclaredFields", "get_DeclaredMembers",
    "get_DeclaredMethods", "get_DeclaredNestedTypes", "get_DeclaredProperties", "get_ImplementedInterfaces")]
[assembly: Refuses("System.Reflection.MemberInfo", "reflection",
    "GetCustomAttributes", "GetCustomAttributesData", "IsDefined", "get_CustomAttributes", "get_MetadataToken", "get_Module")]
[assembly: Refuses("System.Reflection.MethodBase", "reflection", "GetCurrentMethod", "GetMethodFromHandle")]
[assembly: Refuses("System.Reflection.FieldInfo", "reflection", "GetFieldFromHandle")]
[assembly: Refuses("System.Reflection.RuntimeReflectionExtensions", "reflection")]
[assembly: Refuses("System.Reflection.CustomAttributeExtensions", "reflection")]
[assembly: Refuses("System.Reflection.CustomAttributeData", "reflection", "GetCustomAttributes")]
[assembly: Refuses("System.Attribute", "reflection", "GetCustomAttribute", "GetCustomAttributes", "IsDefined")]
[assembly: Refuses("System.Delegate", "reflection", "CreateDelegate", "DynamicInvoke", "get_Method")]
[assembly: Refuses("System.Exception", "reflection", "get_TargetSite")]
[assembly: Refuses("System.Diagnostics.StackFrame", "reflection", "GetMethod")]
[assembly: Refuses("System.Diagnostics.DiagnosticMethodInfo", "reflection", "Create")]
[assembly: Refuses("System.RuntimeTypeHandle", "reflection", "GetModuleHandle")]
[assembly: Refuses("System.Runtime.CompilerServices.RuntimeHelpers", "reflection",
    "GetUninitializedObject", "PrepareMethod", "RunModuleConstructor")]
[assembly: Refuses("System.Reflection.Assembly", "reflection",
    "CreateInstance", "GetCallingAssembly", "GetCustomAttributes", "GetCustomAttributesData", "GetExportedTypes",
    "GetFile", "GetFiles", "GetForwardedTypes", "GetLoadedModules", "GetModule", "GetModules",
    "GetReferencedAssemblies", "GetType", "GetTypes", "IsDefined", "get_CodeBase", "get_CustomAttributes",
    "get_DefinedTypes", "get_EntryPoint", "get_ExportedTypes", "get_ImageRuntimeVersion", "get_ManifestModule", "get_Modules")]

[assembly: Refuses("System.Reflection.Assembly", "resources",
    "GetManifestResourceInfo", "GetManifestResourceNames", "GetManifestResourceStream", "GetSatelliteAssembly")]
[assembly: Refuses("System.Resources.ResourceManager", "resources", "GetObject", "GetResourceSet", "GetStream", "GetString")]

[assembly: Refuses("System.Reflection.Assembly", "loading assemblies",
    "Load", "LoadFile", "LoadFrom", "LoadModule", "LoadWithPartialName", "UnsafeLoadFrom")]
[assembly: Refuses("System.Runtime.Loader.AssemblyLoadContext", "loading assemblies",
    "GetLoadContext", "LoadFromAssemblyName", "LoadFromAssemblyPath", "LoadFromNativeImagePath", "LoadFromStream", "get_Assemblies")]
[assembly: Refuses("System.AppDomain", "loading assemblies",
    "CreateInstance", "CreateInstanceAndUnwrap", "CreateInstanceFrom", "CreateInstanceFromAndUnwrap", "ExecuteAssembly",
    "ExecuteAssemblyByName", "GetAssemblies", "Load")]
[assembly: Refuses("System.Activator", "loading assemblies", "CreateInstanceFrom")]

[assembly: Refuses("System.Reflection.Emit.AssemblyBuilder", "making code at run time", "DefineDynamicAssembly")]
[assembly: Refuses("System.Reflection.Emit.DynamicMethod", "making code at run time", ".ctor")]

// It would hear nothing, since every event source is off.
[assembly: Refuses("System.Diagnostics.Tracing.EventListener", "event tracing", ".ctor")]

namespace Kiln;

// These share their names with methods that do work.

[Replaces(typeof(Type))]
public static class TypeLookupRefusals
{
    [Refused("reflection")]
    public static extern Type? GetType(string name);

    [Refused("reflection")]
    public static extern Type? GetType(string name, bool throwOnError);

    [Refused("reflection")]
    public static extern Type? GetType(string name, bool throwOnError, bool ignoreCase);

    [Refused("reflection")]
    public static extern Type? GetType(string name, Func<AssemblyName, Assembly?>? assemblies, Func<Assembly?, string, bool, Type?>? types);

    [Refused("reflection")]
    public static extern Type? GetType(
        string name, Func<AssemblyName, Assembly?>? assemblies, Func<Assembly?, string, bool, Type?>? types, bool throwOnError);

    [Refused("reflection")]
    public static extern Type? GetType(
        string name, Func<AssemblyName, Assembly?>? assemblies, Func<Assembly?, string, bool, Type?>? types, bool throwOnError, bool ignoreCase);
}

[Replaces(typeof(Activator))]
public static class ActivatorRefusals
{
    [Refused("reflection")]
    public static extern object? CreateInstance(Type type);

    [Refused("reflection")]
    public static extern object? CreateInstance(Type type, bool nonPublic);

    [Refused("reflection")]
    public static extern object? CreateInstance(Type type, object?[]? arguments);

    [Refused("reflection")]
    public static extern object? CreateInstance(Type type, BindingFlags flags, Binder? binder, object?[]? arguments, CultureInfo? culture);

    [Refused("reflection")]
    public static extern object? CreateInstance(
        Type type, BindingFlags flags, Binder? binder, object?[]? arguments, CultureInfo? culture, object?[]? activationAttributes);

    [Refused("loading assemblies")]
    public static extern System.Runtime.Remoting.ObjectHandle? CreateInstance(string assemblyName, string typeName);
}
