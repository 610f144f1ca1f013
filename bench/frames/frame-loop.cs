// A game's loop over a million live objects: each frame moves some entities, queries their neighbours and replaces others.
// Arguments: [frames] [hertz]. It reports how long the frames' work took, and sleeps for the rest of each.
using System.Diagnostics;
using System.Numerics;

sealed class Body
{
    public Vector3 Position, Velocity;
}

sealed class Entity(int id, Body body, int[] inventory)
{
    public string Name { get; } = $"entity {id}";
    public Body Body { get; } = body;
    public int[] Inventory { get; } = inventory;
    public int Target { get; set; }
}

sealed record Contact(Entity First, Entity Second, float Distance);

static class Program
{
    /// <summary>Each is four objects.</summary>
    const int Entities = 250_000;
    const int MovedEachFrame = 10_000, QueriesEachFrame = 1_000, ReplacedEachFrame = 1_000;

    static void Main(string[] args)
    {
        int frames = args.Length > 0 ? int.Parse(args[0]) : 3000, hertz = args.Length > 1 ? int.Parse(args[1]) : 60;
        var (rng, sum) = (new Rng(1), new Checksum());
        var world = new Entity[Entities];
        for (int id = 0; id < world.Length; id++) world[id] = Spawn(id, rng);

        var times = new double[frames];
        TimeSpan pausedBefore = GC.GetTotalPauseDuration();
        for (int frame = 0; frame < frames; frame++)
        {
            long start = Stopwatch.GetTimestamp();
            Step(world, frame, rng, sum);
            times[frame] = Stopwatch.GetElapsedTime(start).TotalMicroseconds;
            Thread.Sleep(Math.Max(0, (int)(1000.0 / hertz - times[frame] / 1000)));
        }
        Array.Sort(times);
        Console.WriteLine($"checksum={sum.Value & long.MaxValue}");
        Console.Error.WriteLine($"median_us={times[frames / 2]:F0} p99_us={times[frames * 99 / 100]:F0} p999_us={times[frames * 999 / 1000]:F0} "
            + $"worst_us={times[^1]:F0} total_us={times.Sum():F0} paused_us={(GC.GetTotalPauseDuration() - pausedBefore).TotalMicroseconds:F0}");
    }

    static Entity Spawn(int id, Rng rng) =>
        new(id, new Body { Position = new(rng.Next(1000), rng.Next(1000), 0), Velocity = new(rng.Next(-3, 4), rng.Next(-3, 4), 0) }, new int[rng.Next(2, 12)])
        {
            Target = rng.Next(Entities),
        };

    static void Step(Entity[] world, int frame, Rng rng, Checksum sum)
    {
        foreach (Entity entity in world.AsSpan(frame * MovedEachFrame % Entities, MovedEachFrame)) entity.Body.Position += entity.Body.Velocity;

        var contacts = new List<Contact>();
        for (int query = 0; query < QueriesEachFrame; query++)
        {
            int at = rng.Next(Entities - 8);
            Entity self = world[at];
            var near = new List<Contact>();
            for (int other = at + 1; other <= at + 8; other++)
            {
                Vector3 gap = Vector3.Abs(self.Body.Position - world[other].Body.Position);
                near.Add(new Contact(self, world[other], gap.X + gap.Y));
            }
            contacts.Add(near.MinBy(contact => contact.Distance)!);
        }
        foreach (Contact contact in contacts)
        {
            contact.First.Target = contact.Second.Target;
            sum.AddText($"{contact.First.Name} meets {contact.Second.Name} with {contact.Second.Inventory.Length} items");
        }

        for (int i = 0; i < ReplacedEachFrame; i++) world[rng.Next(Entities)] = Spawn(Entities + frame * ReplacedEachFrame + i, rng);
    }
}
