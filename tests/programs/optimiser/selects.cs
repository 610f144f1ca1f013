// A branch on data that only chooses between two cheap results becomes a choice of values.
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

sealed class Item { public int Price, Weight; }

static class Program
{
    static int total;

    // ir-has: choose
    [MethodImpl(NoInlining)]
    static float Distance(float x, float y) => x > y ? x - y : y - x;

    // ir-has: choose
    [MethodImpl(NoInlining)]
    static long Collatz(long x) => (x & 1) == 0 ? x / 2 : 3 * x + 1;

    // ir-has: choose
    [MethodImpl(NoInlining)]
    static long OneSided(int[] numbers)
    {
        long sum = 0, count = 0;
        foreach (int number in numbers)
            if (number < 5) (sum, count) = (sum + number / 2, count + 1);
        return sum * 100 + count;
    }

    // Both sides start with the same check and load.
    // ir-has: choose
    [MethodImpl(NoInlining)]
    static int Discounted(Item? item, int count) => count >= 5 ? item!.Price * 9 / 10 : item!.Price;

    // ir-has: choose
    [MethodImpl(NoInlining)]
    static int Caught(int[]? numbers, int index, int count)
    {
        try { return count >= 5 ? numbers![index] * 3 : numbers![index] - 1; }
        catch (NullReferenceException) { return -1; }
        catch (IndexOutOfRangeException) { return -2; }
    }

    // Reading the price shows that the weight can be read.
    // ir-has: choose
    [MethodImpl(NoInlining)]
    static int Light(Item? item, int count)
    {
        if (item!.Price < count && item.Weight < count) count += 3;
        return count * count;
    }

    // ir-has: choose
    [MethodImpl(NoInlining)]
    static int OverflowsOnOneSide(int sum, int count) => count > 4 ? checked(sum + count) : sum;

    // ir-has: choose
    [MethodImpl(NoInlining)]
    static int OverflowsOnTheOther(int sum, int count) => count > 4 ? sum : checked(sum + count);

    // ir-lacks: choose
    [MethodImpl(NoInlining)]
    static int CaughtApart(Item? item, int count)
    {
        if (count >= 5)
        {
            try { return item!.Price * 3; }
            catch (NullReferenceException) { return -1; }
        }
        return item!.Price - 1;
    }

    // ir-lacks: choose
    [MethodImpl(NoInlining)]
    static int ChecksOneSide(Item? item, int count) => count >= 5 ? item!.Price + 1 : count * 3;

    // ir-lacks: choose
    [MethodImpl(NoInlining)]
    static int ChecksOthers(Item? first, Item? second, int count) => count >= 5 ? first!.Weight + 1 : second!.Weight * 3;

    // ir-lacks: choose
    [MethodImpl(NoInlining)]
    static int GuardsDivision(int x, int y) => y > 0 ? x / y : x + 1;

    // ir-lacks: choose
    [MethodImpl(NoInlining)]
    static int GuardsIndex(int[] numbers, int index) => (uint)index < (uint)numbers.Length ? numbers[index] + 1 : index * 3;

    // ir-lacks: choose
    [MethodImpl(NoInlining)]
    static int Writes(int x) => x > 3 ? total += x : x * 3;

    // ir-lacks: choose
    [MethodImpl(NoInlining)]
    static int SeldomEqual(int x, int y) => x == y ? x * 3 : y + 1;

    // ir-lacks: choose
    [MethodImpl(NoInlining)]
    static int Dear(int x, int y) => x > y ? x / 7 + y / 9 : x % 11 - y;

    static void Try(Func<int> action)
    {
        try { Console.Write($"{action()} "); }
        catch (Exception error) { Console.Write($"{error.GetType().Name} "); }
    }

    static void Main()
    {
        foreach (float x in (float[])[1.5f, -4, 0, float.NaN, float.NegativeInfinity])
            Console.WriteLine($"{Distance(x, 1)} {Distance(1, x)} {Distance(x, x)} {Distance(-0f, x)}");
        int[] numbers = [7, -8, 4, 5, int.MinValue];
        Console.WriteLine($"{Collatz(6)} {Collatz(-6)} {Collatz(7)} {Collatz(long.MaxValue)} {OneSided(numbers)}");
        foreach (Item? item in (Item?[])[null, new() { Price = -995, Weight = 2 }])
        {
            foreach (int count in (int[])[0, 4, 5])
            {
                Try(() => Discounted(item, count));
                Try(() => Caught(item is null ? null : numbers, count, count) + Caught(numbers, count - 1, count));
                Try(() => Light(item, count));
                Try(() => OverflowsOnOneSide(int.MaxValue, count));
                Try(() => OverflowsOnTheOther(int.MaxValue, count));
                Try(() => Math.Sign(item is null ? double.NaN : count - 4.0) + Math.Abs(count - 4) + (int)Math.Abs(count - 5L));
                Try(() => Math.Abs(int.MinValue + count));
                Try(() => (int)Math.Abs(long.MinValue + count));
                Try(() => CaughtApart(item, count));
                Try(() => ChecksOneSide(item, count));
                Try(() => ChecksOthers(item, new Item(), count) + ChecksOthers(new Item(), item, 9));
                Console.WriteLine($"{GuardsDivision(9, count)} {GuardsIndex(numbers, count << 28)} {Writes(count)} {SeldomEqual(count, 4)} {Dear(count * 9, 40)}");
            }
        }
    }
}
