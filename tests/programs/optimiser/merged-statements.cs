// Where the C# compiler keeps a variable on the evaluation stack, traces give the line and offset that CoreCLR gives.
using System.Diagnostics;

class Part
{
    public int Size;
    public int Get(int number) => number != 1 ? number : throw new FormatException();
    public void Set(int number) => Size = Get(number);
}

static class Program
{
    static Part Make() => new();

    static int AfterConstructor(int number)
    {
        var part = new Part();
        return part.Get(number);
    }

    static int AfterResult(int number)
    {
        var part = Make();
        part.Size = 3;
        return part.Get(number);
    }

    static int AfterNoResult(int number)
    {
        var part = Make();
        part.Set(0);
        return part.Get(number);
    }

    static int AfterChoice(int number)
    {
        var part = number > 0 ? Make() : new Part();
        return part.Get(number);
    }

    static int AfterString(int number)
    {
        var text = new string('a', number);
        return int.Parse(text);
    }

    static void Main()
    {
        foreach (var method in new[] { AfterConstructor, AfterResult, AfterNoResult, AfterChoice, AfterString })
        {
            try { method(1); }
            catch (FormatException e)
            {
                StackFrame frame = new StackTrace(e, true).GetFrames()[^2];
                Console.WriteLine($"{frame.GetFileLineNumber()}:{frame.GetFileColumnNumber()} IL_{frame.GetILOffset():x4}");
            }
        }
    }
}
