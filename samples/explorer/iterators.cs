// Iterators and closures: each yield is a numbered state, and a method's lambdas share one closure object.

class Program
{
    static void Main()
    {
        foreach (int number in Countdown(3))
            Console.WriteLine(number);

        Console.WriteLine(Sum(10));
    }

    static IEnumerable<int> Countdown(int from)
    {
        int left = from;
        Func<bool> isDone = () => left == 0;
        Func<int> next = () => left--;

        yield return 100;
        while (!isDone())
            yield return next();
        yield return -100;
    }

    // Once the iterator is inlined, neither it nor its closure needs the heap.
    static int Sum(int from)
    {
        int total = 0;
        foreach (int number in Countdown(from))
            total += number;
        return total;
    }
}
