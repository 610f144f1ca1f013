// Abstractions: baskets are priced by a list of promotions, which are put together from specifications.
enum Aisle { Bakery, Dairy, Produce, Drinks, Household }

record Product(int Id, Aisle Aisle, int Pence, bool IsOwnBrand);
record Line(Product Product, int Quantity)
{
    public int Pence => Product.Pence * Quantity;
}
record Basket(bool IsMember, IReadOnlyList<Line> Lines);
record Discount(string Reason, int Pence);

abstract class Specification<T>
{
    public abstract bool IsMetBy(T item);

    public static Specification<T> Of(Func<T, bool> test) => new Simple(test);
    public Specification<T> And(Specification<T> other) => Of(item => IsMetBy(item) && other.IsMetBy(item));
    public Specification<T> Or(Specification<T> other) => Of(item => IsMetBy(item) || other.IsMetBy(item));

    class Simple(Func<T, bool> test) : Specification<T>
    {
        public override bool IsMetBy(T item) => test(item);
    }
}

interface IPromotion
{
    IEnumerable<Discount> Apply(Basket basket);
}

class PercentOff(string name, Specification<Product> covers, int percent) : IPromotion
{
    public IEnumerable<Discount> Apply(Basket basket) => basket.Lines
        .Where(line => covers.IsMetBy(line.Product))
        .Select(line => new Discount(name, line.Pence * percent / 100));
}

class ThreeForTwo(Aisle aisle) : IPromotion
{
    public IEnumerable<Discount> Apply(Basket basket)
    {
        var prices = basket.Lines
            .Where(line => line.Product.Aisle == aisle)
            .SelectMany(line => Enumerable.Repeat(line.Product.Pence, line.Quantity))
            .OrderDescending()
            .ToList();
        for (int at = 2; at < prices.Count; at += 3) yield return new Discount("three for two", prices[at]);
    }
}

class BigShop(int threshold, int pence) : IPromotion
{
    public IEnumerable<Discount> Apply(Basket basket)
    {
        if (basket.Lines.Sum(line => line.Pence) >= threshold) yield return new Discount("big shop", pence);
    }
}

class MembersOnly(IPromotion inner) : IPromotion
{
    public IEnumerable<Discount> Apply(Basket basket) => basket.IsMember ? inner.Apply(basket) : [];
}

class Till(IEnumerable<IPromotion> promotions)
{
    public (int Total, Discount? Best) Price(Basket basket)
    {
        var discounts = promotions.SelectMany(promotion => promotion.Apply(basket)).Where(discount => discount.Pence > 0).ToList();
        int total = basket.Lines.Sum(line => line.Pence) - discounts.Sum(discount => discount.Pence);
        return (Math.Max(total, 0), discounts.MaxBy(discount => discount.Pence));
    }
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Specification<Product> In(Aisle aisle) => Specification<Product>.Of(product => product.Aisle == aisle);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        Product[] products = [.. Enumerable.Range(0, 800).Select(id => new Product(id, (Aisle)rng.Next(5), rng.Next(40, 900), rng.Next(3) == 0))];
        var baskets = Enumerable.Range(0, 10_000)
            .Select(_ => new Basket(rng.Next(2) == 0, Enumerable.Range(0, rng.Next(1, 20)).Select(_ => new Line(rng.Pick(products), rng.Next(1, 4))).ToList()))
            .ToList();
        var ownBrand = Specification<Product>.Of(product => product.IsOwnBrand);
        var till = new Till(
        [
            new PercentOff("fresh", In(Aisle.Bakery).Or(In(Aisle.Produce)).And(ownBrand), 10),
            new ThreeForTwo(Aisle.Drinks),
            new MembersOnly(new PercentOff("members", In(Aisle.Dairy), 5)),
            new MembersOnly(new BigShop(8000, 500)),
        ]);
        return () =>
        {
            var checksum = new Checksum();
            foreach (var basket in baskets)
            {
                var (total, best) = till.Price(basket);
                checksum.Add(total + (best?.Reason.Length ?? 0));
            }
            return checksum.Value;
        };
    }
}
