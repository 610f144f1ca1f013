// A board game's move search in a functional style: iterators of moves, small queries and tuples at every node.
readonly record struct Square(int File, int Rank)
{
    public bool IsOnBoard => File is >= 0 and < Board.Side && Rank is >= 0 and < Board.Side;
    public static Square operator +(Square square, (int File, int Rank) step) => new(square.File + step.File, square.Rank + step.Rank);
}

sealed record Move(Square From, Square To, int Gain);

sealed class Board
{
    public const int Side = 6;
    static readonly (int, int)[] Steps = [(1, 0), (0, 1), (-1, 0), (0, -1)];
    readonly int[] pieces = new int[Side * Side];

    public ref int this[Square square] => ref pieces[square.Rank * Side + square.File];

    static IEnumerable<Square> Squares() => Enumerable.Range(0, Side * Side).Select(cell => new Square(cell % Side, cell / Side));

    IEnumerable<Square> Slide(Square from, (int, int) step)
    {
        for (Square to = from + step; to.IsOnBoard; to += step)
        {
            yield return to;
            if (this[to] != 0) yield break;
        }
    }

    public IEnumerable<Move> Moves(int side) =>
        from start in Squares()
        where this[start] * side > 0
        from step in Steps
        from end in Slide(start, step)
        where this[end] * side <= 0
        select new Move(start, end, Math.Abs(this[end]));

    public int Best(int side, int depth) => depth == 0
        ? Steps.Sum(step => Slide(new Square(2, 2), step).Count(square => this[square] * side > 0))
        : Moves(side).Select(move => Try(move, () => move.Gain - Best(-side, depth - 1))).DefaultIfEmpty(-99).Max();

    T Try<T>(Move move, Func<T> judge)
    {
        (int moved, int taken) = (this[move.From], this[move.To]);
        (this[move.From], this[move.To]) = (0, moved);
        try { return judge(); }
        finally { (this[move.From], this[move.To]) = (moved, taken); }
    }
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        var boards = new List<Board>();
        for (int i = 0; i < 60; i++)
        {
            var board = new Board();
            for (int piece = 0; piece < 8; piece++) board[new Square(rng.Next(Board.Side), rng.Next(Board.Side))] = rng.Next(1, 6) * (piece % 2 * 2 - 1);
            boards.Add(board);
        }
        return () =>
        {
            var sum = new Checksum();
            foreach (Board board in boards) sum.Add(board.Best(1, 2));
            return sum.Value;
        };
    }
}
