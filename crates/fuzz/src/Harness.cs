// What every generated program shares. Each case prints a line with one hash of all that it observed for each input.
#nullable disable
using System.Numerics;
using System.Runtime.CompilerServices;

sealed class Fault(int code) : Exception
{
    public readonly int Code = code;
}

readonly struct Scope(int mark) : IDisposable
{
    public void Dispose() => Harness.Mix(mark);
}

/// <summary>Suspends until <see cref="Harness.Finish"/> resumes it, so that no other thread takes part.</summary>
readonly struct Pause : INotifyCompletion
{
    public bool IsCompleted => false;
    public Pause GetAwaiter() => this;
    public void GetResult() { }
    public void OnCompleted(Action continuation) => Harness.Waiting.Enqueue(continuation);
}

static class Checked
{
    public static T Add<T>(T x, T y) where T : INumber<T> => checked(x + y);
    public static T Subtract<T>(T x, T y) where T : INumber<T> => checked(x - y);
    public static T Multiply<T>(T x, T y) where T : INumber<T> => checked(x * y);
}

static class Harness
{
    public static readonly object Gate = new();
    public static readonly Queue<Action> Waiting = new();
    public static readonly int[] Edges =
        [int.MinValue, int.MinValue + 1, -129, -2, -1, 0, 1, 2, 3, 4, 5, 7, 8, 9, 11, 12, 15, 16, 17, 256, 1 << 30, int.MaxValue - 1, int.MaxValue];

    // Two numbers and the lengths of two arrays. With no second length, both are the same array.
    static readonly (int X, int Y, int First, int? Second)[] Inputs =
    [
        (0, 0, 8, 8), (1, 2, 12, null), (5, 3, 16, 9), (-1, 7, 9, 17), (14, -6, 17, null), (3, 1, 4, 0),
        (int.MaxValue, 13, 12, 12), (1000003, int.MinValue, 8, 16),
    ];

    static long hash;
    static object kept;

    /// <summary>A constant to kiln, but not to the C# compiler.</summary>
    public static T Id<T>(T value) => value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static T Opaque<T>(T value) => value;

    public static void Mix(long value) => hash = (hash ^ (hash >>> 29) ^ value) * 0x100000001B3 + 1;

    public static void Mix(bool value) => Mix(value ? 1 : 0);

    // The sign and payload of a NaN are not defined.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Mix(double value) => Mix(double.IsNaN(value) ? 1 : BitConverter.DoubleToInt64Bits(value));

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Mix(string text)
    {
        foreach (char letter in text)
        {
            Mix(letter);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Mix(int[] numbers)
    {
        foreach (int number in numbers ?? [])
        {
            Mix(number);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Mix(Exception error)
    {
        Mix(error.GetType().Name);
        Mix(error is Fault fault ? fault.Code : 0);
    }

    public static int Note(int value)
    {
        Mix(value);
        return value;
    }

    public static void Check(int value)
    {
        if ((value & 3) == 3)
        {
            throw new Fault(value);
        }
    }

    public static string Cut(string text) => text.Length > 12 ? text[^12..] : text;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int[] Numbers(int length)
    {
        int[] numbers = new int[length];
        for (int i = 0; i < length; i++)
        {
            numbers[i] = (i * 7 % 11) - 2;
        }
        return numbers;
    }

    public static void Keep(object value) => kept = value;

    /// <summary>Under stress, this collects.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Churn() => kept = new object[] { kept is null };

    public static Task<int> Later(int value)
    {
        var source = new TaskCompletionSource<int>();
        Waiting.Enqueue(() => source.SetResult(value));
        return source.Task;
    }

    public static int Finish(Task<int> task)
    {
        while (!task.IsCompleted)
        {
            Waiting.Dequeue()();
        }
        return task.GetAwaiter().GetResult();
    }

    /// <summary>The program's argument is the number of the case to start from.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static unsafe void Test(string[] arguments, int number, delegate*<int, int, int[], int[], int> run)
    {
        if (arguments is [var start] && number < int.Parse(start))
        {
            return;
        }
        string line = "";
        foreach (var (x, y, firstLength, secondLength) in Inputs)
        {
            int[] first = Numbers(firstLength), second = secondLength is int length ? Numbers(length) : first;
            hash = 0;
            try
            {
                Mix(run(x, y, first, second));
            }
            catch (Exception error)
            {
                Mix(error);
                line += error.GetType().Name + ":";
            }
            while (Waiting.TryDequeue(out Action resume))
            {
                resume();
            }
            Mix(first);
            Mix(second);
            line += (uint)(hash ^ (hash >> 32)) + " ";
        }
        Console.WriteLine(line);
    }
}
