// Abstractions: expense claims go through asynchronous approval steps, over a repository with a cache.
enum Category { Travel, Meals, Equipment, Training }
enum Status { Pending, Approved, Escalated, Rejected }

record Employee(int Id, string Name, int ManagerId, int Allowance);
record Receipt(Category Category, int Cents);
record Claim(int Id, int EmployeeId, IReadOnlyList<Receipt> Receipts)
{
    public Status Status { get; init; }
    public int ApproverId { get; init; }
    public int Total => Receipts.Sum(receipt => receipt.Cents);
}

interface IRepository<T>
{
    Task<T?> FindAsync(int id);
}

class MemoryRepository<T>(IEnumerable<T> items, Func<T, int> keyOf) : IRepository<T>
{
    readonly Dictionary<int, T> byId = items.ToDictionary(keyOf);

    public Task<T?> FindAsync(int id) => Task.FromResult(byId.GetValueOrDefault(id));
}

class CachingRepository<T>(IRepository<T> inner) : IRepository<T>
{
    readonly Dictionary<int, T?> cache = [];

    public int Misses { get; private set; }

    public async Task<T?> FindAsync(int id)
    {
        if (cache.TryGetValue(id, out var cached)) return cached;
        Misses++;
        return cache[id] = await inner.FindAsync(id);
    }
}

interface IStep
{
    Task<Claim> RunAsync(Claim claim);
}

class CategoryLimits(IReadOnlyDictionary<Category, int> limits) : IStep
{
    public Task<Claim> RunAsync(Claim claim)
    {
        bool tooMuch = claim.Receipts.Any(receipt => receipt.Cents > limits[receipt.Category]);
        return Task.FromResult(tooMuch ? claim with { Status = Status.Rejected } : claim);
    }
}

class OwnAllowance(IRepository<Employee> employees) : IStep
{
    public async Task<Claim> RunAsync(Claim claim)
    {
        var employee = await employees.FindAsync(claim.EmployeeId);
        return employee switch
        {
            null => claim with { Status = Status.Rejected },
            _ when claim.Total <= employee.Allowance => claim with { Status = Status.Approved, ApproverId = employee.Id },
            _ => claim,
        };
    }
}

class ManagerChain(IRepository<Employee> employees) : IStep
{
    public async Task<Claim> RunAsync(Claim claim)
    {
        int total = claim.Total;
        var current = await employees.FindAsync(claim.EmployeeId);
        while (current is { ManagerId: > 0 })
        {
            current = await employees.FindAsync(current.ManagerId);
            if (current?.Allowance >= total) return claim with { Status = Status.Approved, ApproverId = current.Id };
        }
        return claim with { Status = Status.Escalated };
    }
}

class Workflow(IEnumerable<IStep> steps)
{
    public event Action<Claim>? Decided;

    public async Task<Claim> DecideAsync(Claim claim)
    {
        foreach (var step in steps)
        {
            claim = await step.RunAsync(claim);
            if (claim.Status != Status.Pending) break;
        }
        Decided?.Invoke(claim);
        return claim;
    }
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        var staff = Enumerable.Range(1, 2000)
            .Select(id => new Employee(id, rng.Word(4, 9), id / 5, rng.Next(5_000, 20_000) + 400_000 / (id + 4)))
            .ToList();
        var claims = Enumerable.Range(1, 40_000)
            .Select(id => new Claim(id, rng.Next(1, 2020),
                Enumerable.Range(0, rng.Next(1, 7)).Select(_ => new Receipt((Category)rng.Next(4), rng.Next(200, 15_000))).ToList()))
            .ToList();
        var store = new MemoryRepository<Employee>(staff, employee => employee.Id);
        return () => ProcessAsync(store, claims).GetAwaiter().GetResult();
    }

    static async Task<long> ProcessAsync(IRepository<Employee> store, List<Claim> claims)
    {
        var employees = new CachingRepository<Employee>(store);
        var limits = new Dictionary<Category, int>
        {
            [Category.Travel] = 15_000, [Category.Meals] = 12_000, [Category.Equipment] = 14_000, [Category.Training] = 15_000,
        };
        var workflow = new Workflow([new CategoryLimits(limits), new OwnAllowance(employees), new ManagerChain(employees)]);
        var counts = new int[4];
        workflow.Decided += claim => counts[(int)claim.Status]++;

        var checksum = new Checksum();
        foreach (var batch in claims.Chunk(50))
        {
            var decided = await Task.WhenAll(batch.Select(workflow.DecideAsync));
            checksum.Add(decided.Where(claim => claim.Status == Status.Approved).Sum(claim => (long)claim.Total + claim.ApproverId));
        }
        foreach (int count in counts) checksum.Add(count);
        checksum.Add(employees.Misses);
        return checksum.Value;
    }
}
