// Compute: the chances of poker hands are estimated by dealing many games and ranking the hands.
enum Suit { Clubs, Diamonds, Hearts, Spades }
enum Category { HighCard, Pair, TwoPairs, Three, Straight, Flush, FullHouse, Four, StraightFlush }

readonly record struct Card(int Rank, Suit Suit);

readonly record struct Strength(Category Category, int Tiebreak) : IComparable<Strength>
{
    public int CompareTo(Strength other) => Category != other.Category ? Category.CompareTo(other.Category) : Tiebreak.CompareTo(other.Tiebreak);
}

class Deck
{
    readonly List<Card> cards = [];
    int dealt;

    public Deck(Card[] without)
    {
        foreach (var suit in Enum.GetValues<Suit>())
        {
            for (int rank = 2; rank <= 14; rank++) cards.Add(new Card(rank, suit));
        }
        cards.RemoveAll(card => without.Contains(card));
    }

    public void Gather() => dealt = 0;

    public Card[] Deal(int count, Rng rng)
    {
        var hand = new Card[count];
        for (int at = 0; at < count; at++, dealt++)
        {
            int pick = rng.Next(dealt, cards.Count);
            (cards[dealt], cards[pick]) = (cards[pick], cards[dealt]);
            hand[at] = cards[dealt];
        }
        return hand;
    }
}

static class Hands
{
    public static Strength Rank(Card[] cards)
    {
        int[] byRank = new int[15], bySuit = new int[4];
        foreach (var card in cards)
        {
            byRank[card.Rank]++;
            bySuit[(int)card.Suit]++;
        }

        int flushSuit = Array.FindIndex(bySuit, count => count >= 5);
        if (flushSuit >= 0)
        {
            var suited = new int[15];
            foreach (var card in cards)
            {
                if ((int)card.Suit == flushSuit) suited[card.Rank]++;
            }
            return StraightTop(suited) is > 0 and var top ? new(Category.StraightFlush, top) : new(Category.Flush, Kickers(suited, 5, 0, 0));
        }

        int most = Commonest(byRank, 0), next = Commonest(byRank, most), straight = StraightTop(byRank);
        return (byRank[most], byRank[next]) switch
        {
            (4, _) => new(Category.Four, most << 4 | Kickers(byRank, 1, most, 0)),
            (3, >= 2) => new(Category.FullHouse, most << 4 | next),
            _ when straight > 0 => new(Category.Straight, straight),
            (3, _) => new(Category.Three, most << 8 | Kickers(byRank, 2, most, 0)),
            (2, 2) => new(Category.TwoPairs, most << 8 | next << 4 | Kickers(byRank, 1, most, next)),
            (2, _) => new(Category.Pair, most << 12 | Kickers(byRank, 3, most, 0)),
            _ => new(Category.HighCard, Kickers(byRank, 5, 0, 0)),
        };
    }

    static int Commonest(int[] byRank, int except)
    {
        int best = 0;
        for (int rank = 14; rank >= 2; rank--)
        {
            if (rank != except && byRank[rank] > byRank[best]) best = rank;
        }
        return best;
    }

    static int StraightTop(int[] byRank)
    {
        int run = byRank[14] > 0 ? 1 : 0, top = 0;
        for (int rank = 2; rank <= 14; rank++)
        {
            run = byRank[rank] > 0 ? run + 1 : 0;
            if (run >= 5) top = rank;
        }
        return top;
    }

    static int Kickers(int[] byRank, int count, int used, int alsoUsed)
    {
        int packed = 0;
        for (int rank = 14; rank >= 2 && count > 0; rank--)
        {
            if (byRank[rank] == 0 || rank == used || rank == alsoUsed) continue;
            packed = packed << 4 | rank;
            count--;
        }
        return packed;
    }
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, seed => () => Estimate(new Rng(seed)));

    static long Estimate(Rng rng)
    {
        var checksum = new Checksum();
        for (int hand = 0; hand < 12; hand++)
        {
            Card[] mine = new Deck([]).Deal(2, rng);
            var deck = new Deck(mine);
            int wins = 0;
            for (int game = 0; game < 1500; game++)
            {
                deck.Gather();
                Card[] table = deck.Deal(5, rng);
                var strength = Hands.Rank([.. mine, .. table]);
                bool isBeaten = false;
                for (int rival = 0; rival < 3; rival++) isBeaten |= Hands.Rank([.. deck.Deal(2, rng), .. table]).CompareTo(strength) > 0;
                if (!isBeaten) wins++;
            }
            checksum.Add(wins);
        }
        return checksum.Value;
    }
}
