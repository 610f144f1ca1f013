// Compute: discs fall and collide in a box, with a grid to find the pairs that may touch.
readonly record struct Vec(double X, double Y)
{
    public double LengthSquared => Dot(this);
    public double Dot(Vec other) => X * other.X + Y * other.Y;
    public static Vec operator +(Vec a, Vec b) => new(a.X + b.X, a.Y + b.Y);
    public static Vec operator -(Vec a, Vec b) => new(a.X - b.X, a.Y - b.Y);
    public static Vec operator *(Vec a, double scale) => new(a.X * scale, a.Y * scale);
}

class Disc(int id, double radius)
{
    public int Id { get; } = id;
    public double Radius { get; } = radius;
    public double InverseMass { get; } = 1 / (radius * radius);
    public Vec Position { get; set; }
    public Vec Velocity { get; set; }
}

record Contact(Disc A, Disc B, Vec Normal, double Depth);

class Grid
{
    readonly List<Disc>[,] cells;
    readonly double cellSize;

    public Grid(double size, double cellSize)
    {
        this.cellSize = cellSize;
        int count = (int)(size / cellSize) + 1;
        cells = new List<Disc>[count, count];
        for (int x = 0; x < count; x++)
        {
            for (int y = 0; y < count; y++) cells[x, y] = [];
        }
    }

    public void Fill(List<Disc> discs)
    {
        foreach (var cell in cells) cell.Clear();
        foreach (var disc in discs) cells[Index(disc.Position.X), Index(disc.Position.Y)].Add(disc);
    }

    public IEnumerable<Disc> Near(Vec point)
    {
        for (int x = Index(point.X - cellSize); x <= Index(point.X + cellSize); x++)
        {
            for (int y = Index(point.Y - cellSize); y <= Index(point.Y + cellSize); y++)
            {
                foreach (var disc in cells[x, y]) yield return disc;
            }
        }
    }

    int Index(double coordinate) => Math.Clamp((int)(coordinate / cellSize), 0, cells.GetLength(0) - 1);
}

class World(double size)
{
    const double Restitution = 0.6;
    static readonly Vec Gravity = new(0, -9.8);
    readonly Grid grid = new(size, 2);

    public List<Disc> Discs { get; } = [];

    public int Step(double seconds)
    {
        foreach (var disc in Discs)
        {
            disc.Velocity += Gravity * seconds;
            disc.Position += disc.Velocity * seconds;
            KeepInside(disc);
        }
        var contacts = FindContacts();
        for (int pass = 0; pass < 4; pass++)
        {
            foreach (var contact in contacts) Resolve(contact);
        }
        return contacts.Count;
    }

    void KeepInside(Disc disc)
    {
        var (x, y) = disc.Position;
        var inside = new Vec(Math.Clamp(x, disc.Radius, size - disc.Radius), Math.Clamp(y, disc.Radius, size - disc.Radius));
        if (inside.X != x) disc.Velocity = disc.Velocity with { X = -disc.Velocity.X * Restitution };
        if (inside.Y != y) disc.Velocity = disc.Velocity with { Y = -disc.Velocity.Y * Restitution };
        disc.Position = inside;
    }

    List<Contact> FindContacts()
    {
        grid.Fill(Discs);
        var contacts = new List<Contact>();
        foreach (var a in Discs)
        {
            foreach (var b in grid.Near(a.Position))
            {
                if (b.Id <= a.Id) continue;
                Vec apart = b.Position - a.Position;
                double reach = a.Radius + b.Radius;
                if (apart.LengthSquared >= reach * reach || apart.LengthSquared == 0) continue;
                double distance = Math.Sqrt(apart.LengthSquared);
                contacts.Add(new Contact(a, b, apart * (1 / distance), reach - distance));
            }
        }
        return contacts;
    }

    static void Resolve(Contact contact)
    {
        var (a, b, normal, depth) = contact;
        double share = 1 / (a.InverseMass + b.InverseMass);
        Vec push = normal * (depth * 0.1 * share);
        a.Position -= push * a.InverseMass;
        b.Position += push * b.InverseMass;

        double closing = (b.Velocity - a.Velocity).Dot(normal);
        if (closing >= 0) return;
        Vec impulse = normal * (-(1 + Restitution) * closing * share);
        a.Velocity -= impulse * a.InverseMass;
        b.Velocity += impulse * b.InverseMass;
    }
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, seed => () => Simulate(new Rng(seed)));

    static long Simulate(Rng rng)
    {
        const double Size = 70;
        var world = new World(Size);
        for (int id = 0; id < 1200; id++)
        {
            world.Discs.Add(new Disc(id, 0.4 + rng.NextDouble() * 0.6)
            {
                Position = new(rng.NextDouble() * Size, rng.NextDouble() * Size),
                Velocity = new(rng.NextDouble() * 20 - 10, rng.NextDouble() * 20 - 10),
            });
        }
        var checksum = new Checksum();
        for (int frame = 0; frame < 50; frame++) checksum.Add(world.Step(1 / 60.0));
        foreach (var disc in world.Discs) checksum.AddReal(disc.Position.X + disc.Position.Y);
        return checksum.Value;
    }
}
