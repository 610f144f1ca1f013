// C# 6: null-conditional operators, interpolation, nameof, index initialisers and auto-property initialisers.

using static System.Math;

class Player
{
    public string Name { get; } = "Ada";
    public int Health { get; set; } = 100;
    public bool IsAlive => Health > 0;
}

class Program
{
    static void Main()
    {
        var player = new Player { Health = Abs(-80) };
        Console.WriteLine(Describe(player));
        Console.WriteLine(NameLength(player));
        Console.WriteLine(NameLength(null));

        var scores = new Dictionary<string, int> { ["Ada"] = 3, ["Grace"] = 5 };
        foreach (var score in scores)
            Console.WriteLine(score.Key + " " + score.Value);
    }

    static int NameLength(Player? player) => player?.Name?.Length ?? -1;

    static string Describe(Player player) => $"{player.Name}: {nameof(player.Health)} {player.Health}, {player.IsAlive}";
}
