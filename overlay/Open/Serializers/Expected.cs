extern alias System_Linq_Expressions;
extern alias System_Text_Json;

using System;
using System.Collections.Generic;
using System_Linq_Expressions::System.Linq.Expressions;
using System_Text_Json::System.Text.Json.Serialization.Converters;
using System_Text_Json::System.Text.Json.Serialization.Metadata;

#pragma warning disable CS0626 // Only the signatures matter.

namespace Kiln;

/// <summary>What any serializer makes for a member whose type is an interface.</summary>
[Expects]
internal static class ExpectedCollections
{
    internal static extern List<T> For<T>(IEnumerable<T> data);
    internal static extern List<T> For<T>(ICollection<T> data);
    internal static extern List<T> For<T>(IList<T> data);
    internal static extern List<T> For<T>(IReadOnlyCollection<T> data);
    internal static extern List<T> For<T>(IReadOnlyList<T> data);
    internal static extern HashSet<T> For<T>(ISet<T> data);
    internal static extern Dictionary<K, V> For<K, V>(IDictionary<K, V> data) where K : notnull;
    internal static extern Dictionary<K, V> For<K, V>(IReadOnlyDictionary<K, V> data) where K : notnull;
}

/// <summary>A lambda whose delegate type is an argument is made through reflection.</summary>
[Expects("System.Linq.Expressions.ParameterExpression", "System.Linq.Expressions")]
internal static class ExpectedLambdas
{
    internal static Func<Expression, string, bool, IReadOnlyList<ParameterExpression>, Expression<T>> For<T>(T data) where T : Delegate =>
        Expression<T>.Create;
}

[Expects(ExpectedJsonConverters.Resolver, "System.Text.Json")]
internal static class ExpectedJsonContracts
{
    internal static extern JsonTypeInfo<T> For<T>(T data);
}

[Expects(ExpectedJsonConverters.Resolver, "System.Text.Json")]
internal static class ExpectedJsonProperties
{
    internal static extern JsonPropertyInfo<T> For<T>(T data);
}

[Expects(Resolver, "System.Text.Json")]
internal static class ExpectedJsonConverters
{
    internal const string Resolver = "System.Text.Json.Serialization.Metadata.DefaultJsonTypeInfoResolver";

    internal static extern EnumConverter<T> ForEnum<T>(T data) where T : struct, Enum;
    internal static extern NullableConverter<T> For<T>(T? data) where T : struct;
    internal static extern ArrayConverter<T[], T> For<T>(T[] data);
    internal static extern ListOfTConverter<List<T>, T> For<T>(List<T> data);
    internal static extern IListOfTConverter<IList<T>, T> For<T>(IList<T> data);
    internal static extern ISetOfTConverter<ISet<T>, T> For<T>(ISet<T> data);
    internal static extern ISetOfTConverter<HashSet<T>, T> For<T>(HashSet<T> data);
    internal static extern ICollectionOfTConverter<ICollection<T>, T> For<T>(ICollection<T> data);
    internal static extern QueueOfTConverter<Queue<T>, T> For<T>(Queue<T> data);
    internal static extern IEnumerableOfTConverter<IEnumerable<T>, T> For<T>(IEnumerable<T> data);
    internal static extern IEnumerableOfTConverter<IReadOnlyList<T>, T> For<T>(IReadOnlyList<T> data);
    internal static extern IEnumerableOfTConverter<IReadOnlyCollection<T>, T> For<T>(IReadOnlyCollection<T> data);
    internal static extern DictionaryOfTKeyTValueConverter<Dictionary<K, V>, K, V> For<K, V>(Dictionary<K, V> data) where K : notnull;
    internal static extern IDictionaryOfTKeyTValueConverter<IDictionary<K, V>, K, V> For<K, V>(IDictionary<K, V> data) where K : notnull;

    internal static extern IReadOnlyDictionaryOfTKeyTValueConverter<IReadOnlyDictionary<K, V>, K, V> For<K, V>(IReadOnlyDictionary<K, V> data)
        where K : notnull;

    [ByConstructor]
    internal static extern ObjectDefaultConverter<T> Made<T>(T data) where T : notnull;

    [ByConstructor]
    internal static extern SmallObjectWithParameterizedConstructorConverter<T, A, object, object, object> Made<T, A>(T data, A a) where T : notnull;

    [ByConstructor]
    internal static extern SmallObjectWithParameterizedConstructorConverter<T, A, B, object, object> Made<T, A, B>(T data, A a, B b) where T : notnull;

    [ByConstructor]
    internal static extern SmallObjectWithParameterizedConstructorConverter<T, A, B, C, object> Made<T, A, B, C>(T data, A a, B b, C c) where T : notnull;

    [ByConstructor]
    internal static extern SmallObjectWithParameterizedConstructorConverter<T, A, B, C, D> Made<T, A, B, C, D>(T data, A a, B b, C c, D d)
        where T : notnull;

    [ByConstructor]
    internal static extern LargeObjectWithParameterizedConstructorConverterWithReflection<T> Made<T, A, B, C, D, E>(T data, A a, B b, C c, D d, E e)
        where T : notnull;
}
