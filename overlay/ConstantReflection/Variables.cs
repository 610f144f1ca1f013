using System;
using System.Collections.Generic;
using System.Globalization;
using System.Reflection;

#pragma warning disable CS0626 // What is extern here opens the program, in which these classes are not used.

namespace Kiln;

internal sealed unsafe class CompiledField(
    MemberIdentity identity, FieldAttributes flags, Type type, delegate*<MemberAccess, object?> getter, delegate*<MemberAccess, object?> setter)
    : FieldInfo, ICompiledMember
{
    public MemberIdentity Identity => identity;
    public override string Name => identity.Name;
    public override Type DeclaringType => identity.Declaring;
    public override Type ReflectedType => identity.Reflected;
    public override bool IsCollectible => false;
    public override FieldAttributes Attributes => flags;
    public override Type FieldType => type;

    public override object? GetValue(object? obj) => new MemberAccess(Checked(obj), null, BindingFlags.Default, null, null).Run(getter);

    public override void SetValue(object? obj, object? value, BindingFlags invokeAttr, Binder? binder, CultureInfo? culture)
    {
        if (setter == null)
        {
            throw new FieldAccessException(IsLiteral ? SR.Acc_ReadOnly : SR.Format(SR.RFLCT_CannotSetInitonlyStaticField, Name, DeclaringType));
        }
        new MemberAccess(Checked(obj), [value], invokeAttr, binder, culture).Run(setter);
    }

    public override string ToString() => $"{type.FormatTypeName()} {Name}";

    private object? Checked(object? target) =>
        IsStatic || DeclaringType.IsInstanceOfType(target) ? target
        : target is null ? throw new TargetException(SR.RFLCT_Targ_StatFldReqTarg)
        : throw new ArgumentException(SR.Format(SR.Arg_FieldDeclTarget, Name, DeclaringType, target.GetType()));

    public override extern RuntimeFieldHandle FieldHandle { get; }
    public override extern object? GetRawConstantValue();
    public override extern object? GetValueDirect(TypedReference obj);
    public override extern void SetValueDirect(TypedReference obj, object value);
    public override extern Type GetModifiedFieldType();
    public override extern Type[] GetOptionalCustomModifiers();
    public override extern Type[] GetRequiredCustomModifiers();
    public override extern object[] GetCustomAttributes(bool inherit);
    public override extern object[] GetCustomAttributes(Type attributeType, bool inherit);
    public override extern IList<CustomAttributeData> GetCustomAttributesData();
    public override extern bool IsDefined(Type attributeType, bool inherit);
    public override extern int MetadataToken { get; }
    public override extern Module Module { get; }
    public override extern bool HasSameMetadataDefinitionAs(MemberInfo other);
}

internal sealed class CompiledProperty(MemberIdentity identity, PropertyAttributes flags, Type type, MethodInfo? getter, MethodInfo? setter)
    : PropertyInfo, ICompiledMember
{
    public MemberIdentity Identity => identity;
    public override string Name => identity.Name;
    public override Type DeclaringType => identity.Declaring;
    public override Type ReflectedType => identity.Reflected;
    public override bool IsCollectible => false;
    public override PropertyAttributes Attributes => flags;
    public override Type PropertyType => type;
    public override bool CanRead => getter is not null;
    public override bool CanWrite => setter is not null;

    public override MethodInfo? GetGetMethod(bool nonPublic) => nonPublic || getter is { IsPublic: true } ? getter : null;

    public override MethodInfo? GetSetMethod(bool nonPublic) => nonPublic || setter is { IsPublic: true } ? setter : null;

    public override MethodInfo[] GetAccessors(bool nonPublic) => (GetGetMethod(nonPublic), GetSetMethod(nonPublic)) switch
    {
        ({ } first, { } second) => [first, second],
        (var first, var second) => (first ?? second) is { } only ? [only] : [],
    };

    public override ParameterInfo[] GetIndexParameters()
    {
        ParameterInfo[] own = getter?.GetParameters() ?? setter!.GetParameters()[..^1];
        return CompiledParameter.List(this, Array.ConvertAll(own, index => Helpers.NewParameter(index.Name, index.ParameterType, index.Attributes)));
    }

    public override object? GetValue(object? obj, BindingFlags invokeAttr, Binder? binder, object?[]? index, CultureInfo? culture) =>
        (getter ?? throw new ArgumentException(SR.Arg_GetMethNotFnd)).Invoke(obj, invokeAttr, binder, index, null);

    public override void SetValue(object? obj, object? value, BindingFlags invokeAttr, Binder? binder, object?[]? index, CultureInfo? culture) =>
        (setter ?? throw new ArgumentException(SR.Arg_SetMethNotFnd)).Invoke(obj, invokeAttr, binder, [.. index ?? [], value], culture);

    public override string ToString() =>
        $"{type.FormatTypeName()} {Name}" + (GetIndexParameters() is { Length: > 0 } indexes ? $" [{CompiledParameter.Format(indexes)}]" : "");

    public override extern object? GetConstantValue();
    public override extern object? GetRawConstantValue();
    public override extern Type GetModifiedPropertyType();
    public override extern Type[] GetOptionalCustomModifiers();
    public override extern Type[] GetRequiredCustomModifiers();
    public override extern object[] GetCustomAttributes(bool inherit);
    public override extern object[] GetCustomAttributes(Type attributeType, bool inherit);
    public override extern IList<CustomAttributeData> GetCustomAttributesData();
    public override extern bool IsDefined(Type attributeType, bool inherit);
    public override extern int MetadataToken { get; }
    public override extern Module Module { get; }
    public override extern bool HasSameMetadataDefinitionAs(MemberInfo other);
}
