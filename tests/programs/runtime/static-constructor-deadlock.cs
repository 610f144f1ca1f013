// Two threads whose static constructors need each other: one of them goes on and sees an unset field.
static class Meeting { public static readonly Barrier Both = new(2); static Meeting() { } }

class Left
{
    public static readonly int Value;
    static Left() { Meeting.Both.SignalAndWait(); Value = Right.Value + 1; }
}

class Right
{
    public static readonly int Value;
    static Right() { Meeting.Both.SignalAndWait(); Value = Left.Value + 1; }
}

static class Program
{
    static void Main()
    {
        int right = 0;
        var thread = new Thread(() => right = Right.Value);
        thread.Start();
        int left = Left.Value;
        thread.Join();
        Console.WriteLine($"{Math.Min(left, right)} {Math.Max(left, right)}");
    }
}
