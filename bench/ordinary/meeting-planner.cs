// Abstractions: recurring appointments are expanded lazily, and searched for times when several people are free.
readonly record struct Period(int Start, int End)
{
    public int Minutes => End - Start;
    public bool Overlaps(Period other) => Start < other.End && other.Start < End;
}

interface IRecurrence
{
    IEnumerable<int> Days();
}

record Once(int Day) : IRecurrence
{
    public IEnumerable<int> Days() => [Day];
}

record Every(int FirstDay, int Interval) : IRecurrence
{
    public IEnumerable<int> Days()
    {
        for (int day = FirstDay; ; day += Interval) yield return day;
    }
}

record Except(IRecurrence Inner, Func<int, bool> IsSkipped) : IRecurrence
{
    public IEnumerable<int> Days() => Inner.Days().Where(day => !IsSkipped(day));
}

record Appointment(IRecurrence Recurrence, Period Time, bool IsOptional)
{
    public const int MinutesPerDay = 24 * 60;

    public IEnumerable<Period> Between(int firstDay, int lastDay) => Recurrence.Days()
        .SkipWhile(day => day < firstDay)
        .TakeWhile(day => day <= lastDay)
        .Select(day => new Period(day * MinutesPerDay + Time.Start, day * MinutesPerDay + Time.End));
}

record Person(string Name, ICollection<Appointment> Diary);

static class Periods
{
    public static IEnumerable<Period> Gaps(this IEnumerable<Period> busy, Period within)
    {
        int free = within.Start;
        foreach (var period in busy.Where(within.Overlaps).OrderBy(period => period.Start))
        {
            if (period.Start > free) yield return new Period(free, period.Start);
            free = Math.Max(free, period.End);
        }
        if (free < within.End) yield return new Period(free, within.End);
    }
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static bool IsWeekend(int day) => day % 7 >= 5;

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        Appointment NewAppointment()
        {
            IRecurrence recurrence = rng.Next(6) switch
            {
                0 => new Except(new Every(rng.Next(10), 1), IsWeekend),
                1 or 2 => new Every(rng.Next(14), 7 * rng.Next(1, 3)),
                _ => new Once(rng.Next(60)),
            };
            int start = rng.Next(18, 33) * 30;
            return new Appointment(recurrence, new Period(start, start + 30 * rng.Next(1, 3)), rng.Next(4) == 0);
        }

        Person[] people = [.. Enumerable.Range(0, 200).Select(_ => new Person(rng.Word(4, 9), Enumerable.Range(0, rng.Next(6, 20)).Select(_ => NewAppointment()).ToList()))];
        var requests = Enumerable.Range(0, 1000)
            .Select(_ => (Guests: Enumerable.Range(0, rng.Next(2, 6)).Select(_ => rng.Pick(people)).ToList(), Day: rng.Next(50), Minutes: 30 * rng.Next(1, 5)))
            .ToList();
        return () =>
        {
            var checksum = new Checksum();
            foreach (var (guests, day, minutes) in requests)
            {
                foreach (var offer in Offers(guests, day, minutes).Take(3))
                {
                    var slot = offer with { End = offer.Start + minutes };
                    int today = slot.Start / Appointment.MinutesPerDay;
                    checksum.Add(slot.Start);
                    checksum.Add(guests.Count(guest => guest.Diary.Any(entry => entry.IsOptional && entry.Between(today, today).Any(slot.Overlaps))));
                }
            }
            return checksum.Value;
        };
    }

    static IEnumerable<Period> Offers(List<Person> guests, int firstDay, int minutes)
    {
        var busy = (
            from guest in guests
            from appointment in guest.Diary
            where !appointment.IsOptional
            from period in appointment.Between(firstDay, firstDay + 9)
            select period).ToList();
        return Enumerable.Range(firstDay, 10)
            .Where(day => !IsWeekend(day))
            .Select(day => day * Appointment.MinutesPerDay)
            .SelectMany(midnight => busy.Gaps(new Period(midnight + 9 * 60, midnight + 17 * 60)))
            .Where(gap => gap.Minutes >= minutes);
    }
}
