using System;
using System.Collections.Generic;
using System.Reflection;

namespace Kiln;

/// <summary>A member that constant reflection has found in a closed program.</summary>
internal interface ICompiledMember
{
    MemberIdentity Identity { get; }
}

public sealed class MemberIdentity(Type reflected, Type declaring, int token, string name, AttributeSource attributes)
{
    private static readonly Dictionary<MemberIdentity, MemberInfo> Known = [];

    internal readonly Type Reflected = reflected;
    internal readonly Type Declaring = declaring;
    internal readonly int Token = token;
    internal readonly string Name = name;
    internal readonly AttributeSource Attributes = attributes;

    public override bool Equals(object? obj) =>
        obj is MemberIdentity other && other.Token == Token && (object)other.Reflected == Reflected && (object)other.Declaring == Declaring;

    public override int GetHashCode() => Token ^ Reflected.GetHashCode();

    /// <summary>As on CoreCLR, a member has one object for each type that it was found through.</summary>
    internal T Intern<T>(T member) where T : MemberInfo
    {
        lock (Known)
        {
            return Known.TryAdd(this, member) ? member : (T)Known[this];
        }
    }
}

public static unsafe partial class Helpers
{
    public static MemberIdentity NewIdentity(Type reflected, Type declaring, int token, string name, AttributeSource attributes) =>
        new(reflected, declaring, token, name, attributes);

    public static ParameterInfo NewParameter(string? name, Type type, ParameterAttributes flags) => new CompiledParameter(name, type, flags);

    public static MethodInfo NewMethod(
        MemberIdentity identity, MethodAttributes flags, ParameterInfo[] parameters, delegate*<MemberAccess, object?> code, Type result) =>
        identity.Intern(new CompiledMethod(identity, flags, parameters, code, result));

    public static ConstructorInfo NewConstructor(
        MemberIdentity identity, MethodAttributes flags, ParameterInfo[] parameters, delegate*<MemberAccess, object?> code) =>
        identity.Intern(new CompiledConstructor(identity, flags, parameters, code));

    public static FieldInfo NewField(
        MemberIdentity identity, FieldAttributes flags, Type type, delegate*<MemberAccess, object?> getter, delegate*<MemberAccess, object?> setter) =>
        identity.Intern(new CompiledField(identity, flags, type, getter, setter));

    public static PropertyInfo NewProperty(MemberIdentity identity, PropertyAttributes flags, Type type, MethodInfo? getter, MethodInfo? setter) =>
        identity.Intern(new CompiledProperty(identity, flags, type, getter, setter));

    /// <summary>No two of the members share a name.</summary>
    public static T? MemberNamed<T>(T[] members, string name) where T : MemberInfo
    {
        ArgumentNullException.ThrowIfNull(name);
        foreach (T member in members)
        {
            if (member.Name == name)
            {
                return member;
            }
        }
        return null;
    }
}
