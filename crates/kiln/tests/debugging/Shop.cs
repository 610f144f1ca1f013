namespace Shop;

enum Size : byte { Small, Large }

struct Price
{
    public long Cents;
    public string Currency;
}

class Entity
{
    public uint Id = 4_000_000_000;
}

class Order(string customer) : Entity
{
    public string Customer { get; } = customer;
    public List<int> Amounts = [20, 22];

    public int Total(int discount, string note, bool rounded)
    {
        int total = 0; // first
        for (int i = 0; i < Amounts.Count; i++)
        {
            total += Amounts[i];
        }
        discount++;
        for (int i = 7; i < 8; i++)
        {
            int unused = total - discount;
            char initial = note[0]; // second loop
        }
        Size size = Size.Large;
        var price = new Price { Cents = 995, Currency = "EUR" };
        double[] rates = [0.5, 1.25];
        if (rounded) // all set
        {
            return 40;
        }
        return Checked(total - (int)size + (int)price.Cents / rates.Length);
    }

    static int Checked(int total)
    {
        if (total > 100)
        {
            throw new InvalidOperationException("too dear");
        }
        return total;
    }
}

static class Program
{
    static IEnumerable<T> Repeat<T>(T item, int count)
    {
        int given = 0;
        while (given++ < count)
        {
            yield return item; // hoisted
        }
    }

    static void Main()
    {
        var order = new Order("Zoë");
        foreach (int discount in Repeat(3, 1))
        {
            order.Total(discount, "gift", true); // caller
        }
        Action fail = () => order.Total(0, "none", false);
        fail();
    }
}
