using System.Threading;

namespace Kiln;

/// <summary>
/// A short list that any thread may read or change. Every program reads some settings, and this is far less code than
/// a dictionary.
/// </summary>
internal sealed class NamedValue(string name, object? value, NamedValue? next)
{
    public readonly string Name = name;
    public readonly NamedValue? Next = next;
    public volatile object? Value = value;

    public static NamedValue? Find(NamedValue? list, string name)
    {
        while (list is not null && list.Name != name)
            list = list.Next;
        return list;
    }

    public static void Set(ref NamedValue? list, string name, object? value)
    {
        while (true)
        {
            NamedValue? first = Volatile.Read(ref list);
            if (Find(first, name) is NamedValue existing)
            {
                existing.Value = value;
                return;
            }
            if (Interlocked.CompareExchange(ref list, new NamedValue(name, value, first), first) == first)
                return;
        }
    }
}
