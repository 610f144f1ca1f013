// Newtonsoft.Json with no annotations: a game's saved state, written and read back through reflection.
// sdk-library: Newtonsoft.Json.dll
using Newtonsoft.Json;

enum Rarity { Common, Rare, Legendary }

struct Position { public float X, Y, Z; }

sealed record Item(string Name, Rarity Rarity, int Charges);

sealed class Quest
{
    public string Title { get; set; } = "";
    public bool IsDone { get; set; }
    public DateTime? Started { get; set; }
}

sealed class Hero
{
    public string Name { get; set; } = "";
    public int Level { get; set; }
    public long Experience { get; set; }
    public Position Position { get; set; }
    public List<Item> Bag { get; set; } = [];
    public Dictionary<string, double> Skills { get; set; } = [];
    public IList<Quest> Quests { get; set; } = new List<Quest>();
}

static class Program
{
    const int Heroes = 120;

    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        var heroes = new List<Hero>();
        for (int i = 0; i < Heroes; i++)
        {
            var position = new Position { X = rng.Next(4000) / 8f, Y = rng.Next(4000) / 8f, Z = rng.Next(80) };
            var hero = new Hero { Name = rng.Word(4, 12), Level = rng.Next(1, 60), Experience = rng.NextUInt(), Position = position };
            for (int items = rng.Next(1, 6); items > 0; items--) hero.Bag.Add(new(rng.Word(5, 14), (Rarity)rng.Next(3), rng.Next(10)));
            for (int skills = rng.Next(1, 4); skills > 0; skills--) hero.Skills[rng.Word(4, 9)] = rng.Next(1000) / 10.0;
            for (int quests = rng.Next(4); quests > 0; quests--)
            {
                DateTime started = new DateTime(2025, 1, 1, 0, 0, 0, DateTimeKind.Utc).AddMinutes(rng.Next(500_000));
                hero.Quests.Add(new() { Title = rng.Word(8, 20), IsDone = rng.Next(2) == 0, Started = rng.Next(3) == 0 ? null : started });
            }
            heroes.Add(hero);
        }

        return () =>
        {
            var sum = new Checksum();
            string json = JsonConvert.SerializeObject(heroes);
            sum.Add(json.Length);
            foreach (Hero hero in JsonConvert.DeserializeObject<List<Hero>>(json)!)
            {
                sum.Add(hero.Level + hero.Experience + hero.Skills.Count);
                sum.AddReal(hero.Position.X - hero.Position.Z);
                foreach (Item item in hero.Bag) sum.Add(item.Charges + (int)item.Rarity + item.Name.Length);
                foreach (Quest quest in hero.Quests) sum.Add(quest.Started?.Ticks ?? (quest.IsDone ? 1 : 0));
            }
            return sum.Value;
        };
    }
}
