// Compute: stops are clustered among vans, and each van's route is built greedily and then untangled.
readonly record struct Place(double X, double Y)
{
    public double DistanceTo(Place other) => Math.Sqrt((X - other.X) * (X - other.X) + (Y - other.Y) * (Y - other.Y));
}

class Stop(Place place, int parcels)
{
    public Place Place { get; } = place;
    public int Parcels { get; } = parcels;
}

class Van(Place centre)
{
    public Place Centre { get; private set; } = centre;
    public List<Stop> Stops { get; private set; } = [];

    public void Recentre()
    {
        if (Stops.Count > 0) Centre = new Place(Stops.Average(stop => stop.Place.X), Stops.Average(stop => stop.Place.Y));
    }

    public void VisitNearestFirst(Place depot)
    {
        var (left, here) = (Stops, depot);
        Stops = [];
        while (left.Count > 0)
        {
            var nearest = left.MinBy(stop => stop.Place.DistanceTo(here))!;
            left.Remove(nearest);
            Stops.Add(nearest);
            here = nearest.Place;
        }
    }

    /// <summary>Reverses stretches of the route for as long as that shortens it.</summary>
    public void Untangle(Place depot)
    {
        Place At(int index) => index < 0 || index >= Stops.Count ? depot : Stops[index].Place;

        for (bool improved = true; improved;)
        {
            improved = false;
            for (int first = 0; first < Stops.Count - 1; first++)
            {
                for (int last = first + 1; last < Stops.Count; last++)
                {
                    double now = At(first - 1).DistanceTo(At(first)) + At(last).DistanceTo(At(last + 1));
                    double reversed = At(first - 1).DistanceTo(At(last)) + At(first).DistanceTo(At(last + 1));
                    if (reversed >= now - 1e-9) continue;
                    Stops.Reverse(first, last - first + 1);
                    improved = true;
                }
            }
        }
    }

    public double Hours(Place depot)
    {
        var (hours, here) = (0.0, depot);
        foreach (var stop in Stops)
        {
            hours += here.DistanceTo(stop.Place) / 30 + stop.Parcels * 0.02;
            here = stop.Place;
        }
        return hours + here.DistanceTo(depot) / 30;
    }
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        var stops = new List<Stop>();
        for (int count = 0; count < 3000; count++) stops.Add(new Stop(new Place(rng.NextDouble() * 40, rng.NextDouble() * 40), rng.Next(1, 5)));
        return () => Plan(stops, new Place(20, 20), 30);
    }

    static long Plan(List<Stop> stops, Place depot, int vanCount)
    {
        var vans = stops.Take(vanCount).Select(stop => new Van(stop.Place)).ToArray();
        for (int pass = 0; pass < 12; pass++)
        {
            foreach (var van in vans) van.Stops.Clear();
            foreach (var stop in stops)
            {
                var (best, least) = (vans[0], double.MaxValue);
                foreach (var van in vans)
                {
                    double distance = van.Centre.DistanceTo(stop.Place);
                    if (distance < least) (best, least) = (van, distance);
                }
                best.Stops.Add(stop);
            }
            foreach (var van in vans) van.Recentre();
        }

        var checksum = new Checksum();
        foreach (var van in vans)
        {
            van.VisitNearestFirst(depot);
            van.Untangle(depot);
            checksum.AddReal(van.Hours(depot));
        }
        return checksum.Value;
    }
}
