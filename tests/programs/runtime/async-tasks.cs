// What a caller can see of the task of an async call: identity, state, failures and traces, with and without suspension.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Text.RegularExpressions;
using System.Threading.Tasks.Sources;

struct Wide { public long A, B, C; public string Name; }

struct Empty;
[InlineArray(5)] struct Five { short first; }
[StructLayout(LayoutKind.Explicit, Size = 19)] struct Overlapped { [FieldOffset(1)] public int Number; [FieldOffset(1)] public byte Low; }

struct Counter
{
    public int Count;
    public async Task<int> Next(Task gate) { Count++; await gate; return ++Count; }
    [MethodImpl(MethodImplOptions.NoInlining)] public void Bump() => Count += 10;
}

// Notes in itself that it was asked, which the machine's copy must not show.
struct Marking(Queue<Action> queue) : ICriticalNotifyCompletion
{
    int marks;
    public Marking GetAwaiter() => this;
    public bool IsCompleted { get { marks += 1; return false; } }
    public void OnCompleted(Action next) => throw new NotSupportedException();
    public void UnsafeOnCompleted(Action next) { marks += 10; queue.Enqueue(next); }
    public int GetResult() => marks;
}

class Immediate : INotifyCompletion
{
    public Immediate GetAwaiter() => this;
    public bool IsCompleted => false;
    public void OnCompleted(Action next) => next();
    public void GetResult() { }
}

interface ISource { Task<int> Get(int key); }
class Direct : ISource { public Task<int> Get(int key) => Task.FromResult(key + 100); }
class Awaiting : ISource { public virtual async Task<int> Get(int key) => await Task.FromResult(key + 200); }
class Derived : Awaiting { public override async Task<int> Get(int key) => await base.Get(key) + 1; }

class Posting : SynchronizationContext
{
    public readonly Queue<(SendOrPostCallback Callback, object? State)> Posts = new();
    public override void Post(SendOrPostCallback callback, object? state) => Posts.Enqueue((callback, state));
}

class Broken
{
    static Broken() => throw new FormatException();
    public static async Task<int> Get() { await Task.CompletedTask; return 1; }
}

static class Program
{
    static readonly Task Done = Task.CompletedTask;
    static readonly List<Task> kept = [];
    static TaskCompletionSource gate = new();

    static Task Gate(bool waits) => waits ? (gate = new()).Task : Done;
    static void Show(string label, params object?[] values) => Console.WriteLine($"{label}: {string.Join(" ", values)}");
    static bool Note(string text) { Console.WriteLine("  " + text); return true; }
    static string Names(Exception e) =>
        string.Join(" < ", Regex.Matches(e.StackTrace!, @"at (Program\.\w+)|(--- End)").Select(m => m.Groups[1].Value + m.Groups[2].Value));

    static async Task<T> Echo<T>(T value, Task wait) { await wait; return value; }
    static async ValueTask<T> EchoValue<T>(T value, Task wait) { await wait.ConfigureAwait(false); return value; }
    static async Task Nothing(Task wait) => await wait;
    static async ValueTask NothingValue(Task wait) => await wait;
    static async Task<int> Fail(Exception e, Task wait) { try { await wait; throw e; } finally { Note("finally"); } }
    static async Task<int> Inner(int[]? numbers, int index, Task wait) { await wait; return numbers![index]; }
    static async Task<int> Middle(int[]? numbers, int index, Task wait) => await Inner(numbers, index, wait) + 1;
    static async ValueTask<int> Outer(int[]? numbers, int index, Task wait) => await Middle(numbers, index, wait) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Keep(Task task) => kept.Add(task);

    static void Identity()
    {
        Show("cached", Echo(1, Done) == Echo(1, Done), Echo(true, Done) == Task.FromResult(true), Nothing(Done) == Done,
            Echo<string?>(null, Done) == Task.FromResult<string?>(null), Echo(0.0, Done) == Echo(0.0, Done));
        Show("fresh", Echo(100, Done) == Echo(100, Done), Echo("a", Done) == Echo("a", Done), Echo(-0.0, Done) == Echo(-0.0, Done));
        Task<int> twice = Echo(100, Done);
        if (twice.IsCompleted) Keep(twice);
        Keep(twice);
        Task<int> looped = Echo(101, Done);
        for (int i = 0; i < 2 && looped.IsCompleted; i++) Keep(looped);
        Task<int> once = Echo(102, Done);
        if (once.Result > 0) Keep(once);
        Show("kept", kept[0] == kept[1], kept[2] == kept[3], ((Task<int>)kept[4]).Result, once.Result, kept[4].Status);
        Task<int>? last = null;
        int total = 0;
        for (int i = 0; i < 6; i++)
        {
            Task<int> next = i % 3 == 2 ? new TaskCompletionSource<int>().Task : Echo(i * 100, Done);
            if (last is { IsCompleted: true }) total += last.Result;
            last = i == 3 ? null : next;
        }
        Task mixed = total > 5 ? Echo(1L << 40, Done) : Echo("text", Done);
        Task<long> state = Echo(77L, Done);
        Show("merged", total, mixed.IsCompletedSuccessfully, state.Status, state.IsFaulted, state.CreationOptions, state.AsyncState is null);
    }

    static async Task<string> Several(Task first, Task second)
    {
        Task<int> a = Echo(1000, first), b = Echo(2000, second);
        int sum = await b + await a;
        return $"{sum} {await a} {a.IsCompleted}";
    }

    static async Task<string> Values(Task wait)
    {
        Wide wide = await Echo(new Wide { A = 1, B = 2, C = 3, Name = "wide" }, wait);
        Counter counter = default;
        counter.Bump();
        sbyte small = await Echo((sbyte)-3, wait).ConfigureAwait(false);
        await NothingValue(Done);
        await Nothing(Done).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        counter.Bump();
        return $"{wide.C}{wide.Name} {small} {await EchoValue(2.5f, Done)} {await EchoValue((1, "b"), Done)} {await counter.Next(Done)} {counter.Count}";
    }

    static async Task<T> Relay<T>(T value, Task wait) => await Task.FromResult(await EchoValue(await Echo(value, wait), Done));

    static void Layouts(bool waits)
    {
        T Through<T>(T value)
        {
            Task<T> task = Relay(value, Gate(waits));
            gate.TrySetResult();
            return task.Result;
        }
        Five five = default;
        five[4] = -7;
        Show("layouts", Through(Int128.MinValue), Through(Vector256.Create(1.5f)), Through(new Empty()), Through(five)[4],
            Through(new Overlapped { Number = 258 }).Low, Through((byte)200), Through('x'), Through((int?)null), Through(DayOfWeek.Friday));
    }

    static async Task<string> Filtered(Task wait, int limit)
    {
        int seen = 0;
        try { seen++; await Fail(new FormatException(), wait); }
        catch (FormatException) when (Note("filter") && seen++ < limit) { await Nothing(Done); }
        return $"caught {seen}";
    }

    static async Task<long> Large(Task wait, long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l)
    {
        long m = a + 1, n = b + 1, o = c + 1, p = d + 1, q = e + 1, r = f + 1, s = g + 1, t = h + 1, u = i + 1, v = j + 1, w = k + 1, x = l + 1;
        await wait;
        return m + 2 * n + 3 * o + 4 * p + 5 * q + 6 * r + 7 * s + 8 * t + 9 * u + 10 * v + 11 * w + 12 * x;
    }

    // The builder and the promise here are the user's own, not the machine's.
    static async Task<int> OwnBuilder(Task wait)
    {
        var builder = AsyncTaskMethodBuilder<int>.Create();
        var promise = new ManualResetValueTaskSourceCore<bool>();
        await wait;
        builder.SetResult(40);
        promise.SetResult(true);
        return await builder.Task + (promise.GetResult(0) ? 2 : 0);
    }

    static T Finish<T>(Task<T> task)
    {
        Console.Write(task.IsCompleted ? "at once, " : "later, ");
        gate.TrySetResult();
        return task.GetAwaiter().GetResult();
    }

    static void Failures(bool waits)
    {
        foreach (var (numbers, index) in new (int[]?, int)[] { (null, 0), (new int[1], 1) })
        {
            try
            {
                Task<int> task = Outer(numbers, index, Gate(waits)).AsTask();
                gate.TrySetResult();
                Show("stored", task.Status, task.Exception!.InnerException!.GetType().Name, Names(task.Exception.InnerException));
            }
            catch when (Note("a filter of the caller ran")) { }
        }
        using var source = new CancellationTokenSource();
        Task<int> cancelled = Fail(new OperationCanceledException(source.Token), Gate(waits));
        gate.TrySetResult();
        try { cancelled.GetAwaiter().GetResult(); }
        catch (OperationCanceledException e) { Show("cancelled", cancelled.Status, e.CancellationToken == source.Token); }
        try { _ = Fail(new FormatException(), Done).Result; }
        catch (AggregateException e) { Show("wrapped", e.InnerException!.GetType().Name); }
        Show("null task", Nothing(null!).Exception!.InnerException!.GetType().Name);
    }

    static void Suspensions()
    {
        var queue = new Queue<Action>();
        async Task<int> Marks() => await new Marking(queue) * 100 + await new Marking(queue);
        Task<int> marks = Marks();
        Show("pending", marks.Status, marks.AsyncState is null, marks.CreationOptions);
        WaitHandle handle = ((IAsyncResult)marks).AsyncWaitHandle;
        Task follower = marks.ContinueWith(done => Note($"then {done.Status}"), TaskContinuationOptions.ExecuteSynchronously);
        while (queue.TryDequeue(out Action? next)) next();
        Show("marks", marks.Result, handle.WaitOne(0), follower.IsCompleted);
        static async Task<int> Reenters() { await new Immediate(); await new Immediate(); return 500; }
        Show("resumed inside its start", Reenters().Result);
        static async Task<long> Hop(int n) { await Task.Yield(); return n + await Echo(n, Task.Run(() => { })); }
        Show("on the pool", Task.WhenAll(Enumerable.Range(0, 2000).Select(Hop)).Result.Sum());
    }

    static void Continuations()
    {
        static async Task Wait(Task wait, string name) { await wait; Note($"{name} resumed in task {Task.CurrentId is not null}"); }
        var context = new Posting();
        foreach (string way in new[] { "same context", "other context", "asynchronously", "inside a task" })
        {
            SynchronizationContext.SetSynchronizationContext(context);
            var source = new TaskCompletionSource(way == "asynchronously" ? TaskCreationOptions.RunContinuationsAsynchronously : 0);
            Task first = Wait(source.Task, "first"), second = Wait(source.Task, "second");
            if (way == "other context") SynchronizationContext.SetSynchronizationContext(new Posting());
            if (way == "inside a task") new Task(() => { source.SetResult(); Note($"back in task {Task.CurrentId is not null}"); }).RunSynchronously();
            else source.SetResult();
            Show(way, first.IsCompleted, second.IsCompleted, context.Posts.Count);
            while (context.Posts.TryDequeue(out var post)) post.Callback(post.State);
        }
        SynchronizationContext.SetSynchronizationContext(null);
        TaskScheduler exclusive = new ConcurrentExclusiveSchedulerPair().ExclusiveScheduler;
        async Task<bool> Stays() { await Task.Delay(1); return TaskScheduler.Current == exclusive; }
        Show("on its scheduler", Task.Factory.StartNew(Stays, default, default, exclusive).Unwrap().Result);
    }

    static async Task<int> Fibonacci(int n) => n < 2 ? n : await Fibonacci(n - 1) + await Fibonacci(n - 2);

    static void Main()
    {
        Identity();
        foreach (bool waits in new[] { false, true })
        {
            Show("several", Finish(Several(Done, Gate(waits))), Finish(Several(Gate(waits), Done)));
            Show("values", Finish(Values(Gate(waits))));
            Show("filtered", Finish(Filtered(Gate(waits), 5)));
            Show("large", Finish(Large(Gate(waits), 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)));
            Show("own builder", Finish(OwnBuilder(Gate(waits))));
            Layouts(waits);
            Failures(waits);
        }
        Suspensions();
        Continuations();
        foreach (ISource source in new ISource[] { new Direct(), new Awaiting(), new Derived() }) Show("virtual", source.Get(1).Result);
        Func<int, Task<int>> pointer = Fibonacci;
        Show("recursive", pointer(15).Result);
        Show("value tasks", EchoValue(5, Done) == new ValueTask<int>(5), NothingValue(Done) == default, NothingValue(Done).AsTask() == Done);
        try { _ = Broken.Get(); }
        catch (TypeInitializationException e) { Show("thrown by the stub", e.InnerException!.GetType().Name); }
    }
}
