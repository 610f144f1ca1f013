using System.Collections.Frozen;
using System.Collections.Immutable;
using System.Numerics;

namespace Training;

static class Queries
{
    static readonly int[] Numbers = [.. Enumerable.Range(0, 2000).Select(index => index * 7919 % 1543)];
    static readonly string[] Words = [.. Numbers.Select(number => $"word{number:x}")];

    public static int Ask() => Group() + Order() + Freeze() + Multiply();

    static int Group() => Words.GroupBy(word => word.Length).Sum(group => group.Count()) + Words.Distinct().Count()
        + Words.Join(Words.Take(50), word => word, word => word, (word, _) => word).Count() + Numbers.ToLookup(number => number % 97).Count;

    static int Order()
    {
        var (counts, set, queue) = (new SortedDictionary<string, int>(StringComparer.Ordinal), new SortedSet<int>(Numbers[..100]), new PriorityQueue<int, int>());
        foreach (var (word, number) in Words.Zip(Numbers))
        {
            counts[word] = counts.GetValueOrDefault(word) + 1;
            if (!set.Add(number)) set.Remove(number);
            queue.Enqueue(number, number);
            if (number % 2 == 0) queue.Dequeue();
        }
        return counts.Values.Sum() + set.Sum() + Words.OrderBy(word => word.Length).ThenBy(word => word, StringComparer.Ordinal).ToList().Count;
    }

    static int Freeze()
    {
        var (map, list, frozen) = (ImmutableDictionary<string, int>.Empty, ImmutableList<int>.Empty, Words[..100].ToFrozenSet());
        foreach (var (word, number) in Words.Zip(Numbers).Take(500)) (map, list) = (map.SetItem(word, number), list.Add(number));
        return Words.Count(word => map.ContainsKey(word) || frozen.Contains(word)) + list.Sum();
    }

    static int Multiply()
    {
        BigInteger product = Numbers[1..200].Aggregate(BigInteger.One, (sofar, number) => sofar * (number + 1) + number);
        return (product * product / (product + 7) % BigInteger.Pow(10, 90)).ToString().Length;
    }
}
