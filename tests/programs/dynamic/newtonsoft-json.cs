// Newtonsoft.Json round-trips a graph of classes, structs, generic collections and dictionaries, with no annotation.
// sdk-library: Newtonsoft.Json.dll
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using Newtonsoft.Json;
using Newtonsoft.Json.Converters;
using Newtonsoft.Json.Linq;

enum Weather : byte { Sun, Rain = 7 }
struct Point { public int X; public double Y { get; set; } }
record struct Range<T>(T Low, T High);
abstract class Shape { public string? Name { get; set; } }
class Circle : Shape { public Point Centre; public decimal Radius { get; set; } }
class Polygon(Point[] corners) : Shape { public Point[] Corners { get; } = corners; }
class Node<T> { public T? Value { get; set; } public List<Node<T>> Children { get; } = []; public Node<T>? Parent { get; set; } }

class World
{
    public Guid Id { get; set; }
    public DateTimeOffset Made { get; set; }
    public TimeSpan? Age { get; set; }
    public List<Shape> Shapes { get; set; } = [];
    public Dictionary<Weather, HashSet<short>> Days { get; set; } = [];
    public IReadOnlyDictionary<string, Range<float>>? Limits { get; set; }
    public ReadOnlyCollection<Point?>? Marks { get; set; }
    public SortedDictionary<long, Queue<byte[]>> Log { get; set; } = [];
    public ImmutableList<Range<Weather>> Seasons { get; set; } = [];
    public int[,] Grid { get; set; } = { };
    public (int, string) Pair { get; set; }
    public KeyValuePair<char, Uri> Link { get; set; }
    public Node<Range<long>>? Tree { get; set; }
}

static class Program
{
    static void Main()
    {
        var tree = new Node<Range<long>> { Value = new(1, 2) };
        tree.Children.Add(new() { Value = new(3, long.MaxValue), Parent = tree });
        var world = new World
        {
            Id = new Guid("00112233-4455-6677-8899-aabbccddeeff"),
            Made = new(2020, 2, 29, 12, 0, 0, TimeSpan.FromHours(2)),
            Age = TimeSpan.FromMinutes(90),
            Shapes = [new Circle { Name = "sun", Centre = new() { X = 1, Y = 2.5 }, Radius = 0.10m }, new Polygon([new() { X = 3 }, default])],
            Days = { [Weather.Rain] = [1, -2] },
            Limits = new Dictionary<string, Range<float>> { ["heat"] = new(-1.5f, 40) },
            Marks = new([null, new Point { Y = 9 }]),
            Log = { [5] = new([[1, 2, 3]]) },
            Seasons = [new(Weather.Sun, Weather.Rain)],
            Grid = new[,] { { 1, 2 }, { 3, 4 } },
            Pair = (6, "six"),
            Link = new('l', new Uri("https://example.org/a?b=c")),
            Tree = tree,
        };
        var settings = new JsonSerializerSettings
        {
            TypeNameHandling = TypeNameHandling.Auto,
            PreserveReferencesHandling = PreserveReferencesHandling.Objects,
            Converters = { new StringEnumConverter() },
        };
        string json = JsonConvert.SerializeObject(world, settings);
        World copy = JsonConvert.DeserializeObject<World>(json, settings)!;
        Console.WriteLine(json);
        Console.WriteLine($"{JsonConvert.SerializeObject(copy, settings) == json} {copy.Tree!.Children[0].Parent == copy.Tree} {copy.Shapes[1].GetType()}");

        JObject parsed = JObject.Parse(json);
        Console.WriteLine($"{parsed.SelectToken("$.Shapes[0].Centre")!.ToObject<Point>().Y} {parsed["Limits"]!["heat"]!.ToObject<Range<double>>()}");
        Console.WriteLine(JsonConvert.DeserializeAnonymousType("""{"A":[1,2],"B":"b"}""", new { A = new List<ushort>(), B = "" })!.A.Count);
        try { JsonConvert.DeserializeObject<Point>("""{"X":"many"}"""); }
        catch (JsonException e) { Console.WriteLine(e.Message); }
    }
}
