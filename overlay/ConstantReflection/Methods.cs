using System;
using System.Collections.Generic;
using System.Globalization;
using System.Reflection;

#pragma warning disable CS0626 // What is extern here opens the program, in which these classes are not used.

namespace Kiln;

internal sealed unsafe class CompiledMethod(
    MemberIdentity identity, MethodAttributes flags, ParameterInfo[] parameters, delegate*<MemberAccess, object?> code, Type result)
    : MethodInfo, ICompiledMember
{
    public MemberIdentity Identity => identity;
    public override string Name => identity.Name;
    public override Type DeclaringType => identity.Declaring;
    public override Type ReflectedType => identity.Reflected;
    public override bool IsCollectible => false;
    public override MethodAttributes Attributes => flags;
    public override CallingConventions CallingConvention => CallingConventions.Standard | (IsStatic ? 0 : CallingConventions.HasThis);
    public override bool IsSecurityCritical => true;
    public override bool IsSecuritySafeCritical => false;
    public override bool IsSecurityTransparent => false;
    public override Type ReturnType => result;

    public override ParameterInfo[] GetParameters() => CompiledParameter.List(this, parameters);

    public override Type[] GetGenericArguments() => [];

    public override object? Invoke(object? obj, BindingFlags invokeAttr, Binder? binder, object?[]? arguments, CultureInfo? culture)
    {
        if (!IsStatic)
        {
            MethodInvokerCommon.ValidateInvokeTarget(obj, this);
        }
        return CompiledParameter.Pass(parameters, new(obj, arguments, invokeAttr, binder, culture), code);
    }

    public override string ToString() => $"{result.FormatTypeName()} {Name}({CompiledParameter.Format(parameters)})";

    public override extern ParameterInfo ReturnParameter { get; }
    public override extern ICustomAttributeProvider ReturnTypeCustomAttributes { get; }
    public override extern MethodInfo GetBaseDefinition();
    public override extern MethodInfo GetGenericMethodDefinition();
    public override extern MethodInfo MakeGenericMethod(params Type[] typeArguments);
    public override extern Delegate CreateDelegate(Type delegateType);
    public override extern Delegate CreateDelegate(Type delegateType, object? target);
    public override extern RuntimeMethodHandle MethodHandle { get; }
    public override extern MethodImplAttributes GetMethodImplementationFlags();
    public override extern MethodBody? GetMethodBody();
    public override extern object[] GetCustomAttributes(bool inherit);
    public override extern object[] GetCustomAttributes(Type attributeType, bool inherit);
    public override extern IList<CustomAttributeData> GetCustomAttributesData();
    public override extern bool IsDefined(Type attributeType, bool inherit);
    public override extern int MetadataToken { get; }
    public override extern Module Module { get; }
    public override extern bool HasSameMetadataDefinitionAs(MemberInfo other);
}

internal sealed unsafe class CompiledConstructor(
    MemberIdentity identity, MethodAttributes flags, ParameterInfo[] parameters, delegate*<MemberAccess, object?> code)
    : ConstructorInfo, ICompiledMember
{
    public MemberIdentity Identity => identity;
    public override string Name => identity.Name;
    public override Type DeclaringType => identity.Declaring;
    public override Type ReflectedType => identity.Reflected;
    public override bool IsCollectible => false;
    public override MethodAttributes Attributes => flags;
    public override CallingConventions CallingConvention => CallingConventions.Standard | (IsStatic ? 0 : CallingConventions.HasThis);
    public override bool IsSecurityCritical => true;
    public override bool IsSecuritySafeCritical => false;
    public override bool IsSecurityTransparent => false;

    public override ParameterInfo[] GetParameters() => CompiledParameter.List(this, parameters);

    public override object Invoke(BindingFlags invokeAttr, Binder? binder, object?[]? arguments, CultureInfo? culture) =>
        CompiledParameter.Pass(parameters, new(null, arguments, invokeAttr, binder, culture), code)!;

    public override object? Invoke(object? obj, BindingFlags invokeAttr, Binder? binder, object?[]? arguments, CultureInfo? culture)
    {
        MethodInvokerCommon.ValidateInvokeTarget(obj, this);
        return CompiledParameter.Pass(parameters, new(obj, arguments, invokeAttr, binder, culture), code);
    }

    public override string ToString() => $"Void {Name}({CompiledParameter.Format(parameters)})";

    public override extern RuntimeMethodHandle MethodHandle { get; }
    public override extern MethodImplAttributes GetMethodImplementationFlags();
    public override extern MethodBody? GetMethodBody();
    public override extern object[] GetCustomAttributes(bool inherit);
    public override extern object[] GetCustomAttributes(Type attributeType, bool inherit);
    public override extern IList<CustomAttributeData> GetCustomAttributesData();
    public override extern bool IsDefined(Type attributeType, bool inherit);
    public override extern int MetadataToken { get; }
    public override extern Module Module { get; }
    public override extern bool HasSameMetadataDefinitionAs(MemberInfo other);
}

internal sealed unsafe class CompiledParameter : ParameterInfo
{
    internal CompiledParameter(string? name, Type type, ParameterAttributes flags) => (NameImpl, ClassImpl, AttrsImpl) = (name, type, flags);

    // No method with an optional parameter is found in a closed program.
    public override bool HasDefaultValue => false;
    public override object DefaultValue => DBNull.Value;
    public override object RawDefaultValue => DBNull.Value;

    internal static ParameterInfo[] List(MemberInfo member, ParameterInfo[] parameters)
    {
        var list = new ParameterInfo[parameters.Length];
        for (int i = 0; i < list.Length; i++)
        {
            (parameters[i].MemberImpl, parameters[i].PositionImpl, list[i]) = (member, i, parameters[i]);
        }
        return list;
    }

    internal static object? Pass(ParameterInfo[] parameters, MemberAccess access, delegate*<MemberAccess, object?> code)
    {
        access.IsCall = true;
        return access.Arguments.Length == parameters.Length ? access.Run(code) : throw new TargetParameterCountException(SR.Arg_ParmCnt);
    }

    internal static string Format(ParameterInfo[] parameters)
    {
        string text = "";
        foreach (ParameterInfo parameter in parameters)
        {
            string name = parameter.ParameterType.FormatTypeName();
            text += (text == "" ? "" : ", ") + (parameter.ParameterType.IsByRef ? name[..^1] + " ByRef" : name);
        }
        return text;
    }

    public override extern IEnumerable<CustomAttributeData> CustomAttributes { get; }
    public override extern Type GetModifiedParameterType();
    public override extern Type[] GetOptionalCustomModifiers();
    public override extern Type[] GetRequiredCustomModifiers();
    public override extern object[] GetCustomAttributes(bool inherit);
    public override extern object[] GetCustomAttributes(Type attributeType, bool inherit);
    public override extern IList<CustomAttributeData> GetCustomAttributesData();
    public override extern bool IsDefined(Type attributeType, bool inherit);
    public override extern int MetadataToken { get; }
}
