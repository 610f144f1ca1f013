// Compute: a local search moves exams between periods, to spare students clashes and exams in a row.
class Exam(int id)
{
    public int Id { get; } = id;
    public int Students { get; set; }
    public int Period { get; set; }
    public List<Conflict> Conflicts { get; } = [];
}

readonly record struct Conflict(Exam Other, int SharedStudents);

interface IRule
{
    int Penalty(Timetable timetable, Exam exam, int period);
}

class Spread : IRule
{
    static readonly int[] ByDistance = [1000, 16, 8, 4, 2, 1];

    public int Penalty(Timetable timetable, Exam exam, int period)
    {
        int penalty = 0;
        foreach (var conflict in exam.Conflicts)
        {
            int distance = Math.Abs(conflict.Other.Period - period);
            if (distance < ByDistance.Length) penalty += ByDistance[distance] * conflict.SharedStudents;
        }
        return penalty;
    }
}

class Seats(int capacity) : IRule
{
    public int Penalty(Timetable timetable, Exam exam, int period)
    {
        int others = timetable.Seated[period] - (exam.Period == period ? exam.Students : 0);
        return 50 * (Math.Max(0, others + exam.Students - capacity) - Math.Max(0, others - capacity));
    }
}

class LargeExamsEarly : IRule
{
    public int Penalty(Timetable timetable, Exam exam, int period) =>
        exam.Students > 40 && period > timetable.Seated.Length * 2 / 3 ? exam.Students : 0;
}

class Timetable(List<Exam> exams, int periods, IRule[] rules)
{
    public int[] Seated { get; } = new int[periods];

    public void Scatter(Rng rng)
    {
        foreach (var exam in exams)
        {
            exam.Period = rng.Next(periods);
            Seated[exam.Period] += exam.Students;
        }
    }

    public long Improve(Rng rng, int steps)
    {
        long gained = 0;
        for (int step = 0; step < steps; step++)
        {
            var exam = exams[rng.Next(exams.Count)];
            int period = rng.Next(periods);
            int change = Penalty(exam, period) - Penalty(exam, exam.Period);
            double tolerance = 200.0 * (steps - step) / steps;
            if (change >= tolerance * rng.NextDouble()) continue;

            Seated[exam.Period] -= exam.Students;
            Seated[period] += exam.Students;
            exam.Period = period;
            gained -= change;
        }
        return gained;
    }

    int Penalty(Exam exam, int period)
    {
        int penalty = 0;
        foreach (var rule in rules) penalty += rule.Penalty(this, exam, period);
        return penalty;
    }
}

static class Program
{
    const int ExamCount = 300, Periods = 28;

    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var exams = Enrol(new Rng(seed));
        return () =>
        {
            var rng = new Rng(seed + 1);
            var timetable = new Timetable(exams, Periods, [new Spread(), new Seats(420), new LargeExamsEarly()]);
            timetable.Scatter(rng);
            var checksum = new Checksum();
            checksum.Add(timetable.Improve(rng, 40_000));
            foreach (var exam in exams) checksum.Add(exam.Period);
            return checksum.Value;
        };
    }

    static List<Exam> Enrol(Rng rng)
    {
        var exams = new List<Exam>();
        for (int id = 0; id < ExamCount; id++) exams.Add(new Exam(id));

        var shared = new int[ExamCount, ExamCount];
        for (int student = 0; student < 2500; student++)
        {
            int subject = rng.Next(ExamCount);
            var taken = new List<int>();
            while (taken.Count < 4)
            {
                int id = (subject + rng.Next(24)) % ExamCount;
                if (taken.Contains(id)) continue;
                foreach (int other in taken) shared[Math.Min(id, other), Math.Max(id, other)]++;
                exams[id].Students++;
                taken.Add(id);
            }
        }
        foreach (var a in exams)
        {
            foreach (var b in exams)
            {
                int students = shared[Math.Min(a.Id, b.Id), Math.Max(a.Id, b.Id)];
                if (students > 0) a.Conflicts.Add(new Conflict(b, students));
            }
        }
        return exams;
    }
}
