using System;
using System.Reflection;

namespace Kiln;

/// <summary>Since the method is generic and virtual, only the classes of attribute that a program asks for are compiled.</summary>
public abstract class AttributeSource
{
    public abstract A[] Create<A>(int token);
}

public sealed class AttributeSource<TOwner> : AttributeSource
{
    public override A[] Create<A>(int token) => Intrinsics.CreateAttributes<TOwner, A>(token);
}

/// <summary>The originals look the fields up.</summary>
[WhenClosed, Replaces(typeof(Attribute))]
public static class AttributeEquality
{
    public static bool Equals(Attribute self, object? other)
    {
        if (other?.GetType() != self.GetType())
        {
            return false;
        }
        object?[] ours = Intrinsics.FieldValues(self), theirs = Intrinsics.FieldValues((Attribute)other);
        for (int i = 0; i < ours.Length; i++)
        {
            if (!Attribute.AreFieldValuesEqual(ours[i]!, theirs[i]!))
            {
                return false;
            }
        }
        return true;
    }

    public static int GetHashCode(Attribute self) =>
        (Array.Find(Intrinsics.FieldValues(self), value => value is not (null or Array)) ?? self.GetType()).GetHashCode();
}

public static partial class Helpers
{
    public static A[] AttributesIn<A>(AttributeSource source, int token) => source.Create<A>(token);

    public static A[] AttributesOfMember<A>(MemberInfo element)
    {
        ArgumentNullException.ThrowIfNull(element);
        if (element is not ICompiledMember member)
        {
            Refuse("reflection: the attributes of a " + element.GetType() + " in a closed program; build it with --open");
            return [];
        }
        return member.Identity.Attributes.Create<A>(member.Identity.Token);
    }

    public static bool HasAttribute<A>(A[] found) => found.Length > 0;

    public static A? OnlyAttribute<A>(A[] found) where A : Attribute =>
        found.Length <= 1 ? found.Length == 0 ? null : found[0] : throw ThrowHelper.GetAmbiguousMatchException(found[0]);
}
