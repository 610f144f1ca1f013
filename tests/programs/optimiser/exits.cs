// The short ways out of a method that is too large to inline are made without a call, and nothing happens twice.
using System.Runtime.CompilerServices;

sealed class Journal
{
    public List<string>? Lines;
    public int[] Marks = new int[2];
    public int Used, Spills;

    public void Note(int number)
    {
        if (Lines is null) return;
        for (int i = 0; i < number; i++) Lines.Add($"{i} of {number}");
    }

    public void Mark(int mark)
    {
        int used = Used;
        if ((uint)used < (uint)Marks.Length)
        {
            Marks[used] = mark;
            Used = used + 1;
            return;
        }
        for (Spills++; Used > 0; Used--) Lines?.Add($"spilled {Marks[Used - 1]}");
    }

    // Its store comes before its test, so the whole method must be called.
    public void Count(int limit)
    {
        if (++Used < limit) return;
        for (; Used > 0; Used--) Lines?.Add($"counted {Used}");
    }

    public static string FirstWord(string[] words)
    {
        for (int i = 0; i < words.Length; i++)
        {
            if (words[i].Trim() is { Length: > 0 } word) return word.ToUpperInvariant();
        }
        return "none";
    }
}

static class Program
{
    const MethodImplOptions Own = MethodImplOptions.NoInlining;

    // ir-has: Journal.Lines
    [MethodImpl(Own)] static void Guarded(Journal journal) => journal.Note(2);

    // ir-has: store
    [MethodImpl(Own)] static void Stores(Journal journal, int mark) => journal.Mark(mark);

    // ir-lacks: Journal.Used
    [MethodImpl(Own)] static void StoresFirst(Journal journal) => journal.Count(3);

    // ir-has: "none"
    [MethodImpl(Own)]
    static string SkipsLoop(string[] words)
    {
        try { return Journal.FirstWord(words); }
        catch (NullReferenceException failure) { return $"thrown by FirstWord: {failure.StackTrace!.Contains("FirstWord")}"; }
    }

    static void Main()
    {
        foreach (Journal journal in new Journal[] { new(), new() { Lines = [] } })
        {
            Guarded(journal);
            for (int mark = 0; mark < 7; mark++) Stores(journal, mark);
            for (int turn = 0; turn < 4; turn++) StoresFirst(journal);
            Console.WriteLine($"{journal.Used} {journal.Spills} {string.Join(", ", journal.Lines ?? [])}");
        }
        foreach (string[]? words in new string[]?[] { [], [" ", " b "], [null!], null }) Console.WriteLine(SkipsLoop(words!));
    }
}
