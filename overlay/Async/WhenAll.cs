using System.Threading.Tasks;

namespace Kiln;

/// <summary>Tasks that have all succeeded already need not be counted down one atomic step at a time.</summary>
[Replaces(typeof(Task.WhenAllPromise<>))]
public static class WhenAll<T> where T : notnull
{
    [ShortCut]
    [Named(".ctor")]
    public static bool Create(Task.WhenAllPromise<T> self, Task<T>[] tasks)
    {
        foreach (var task in tasks)
        {
            if (!task.IsCompletedSuccessfully) return false;
        }
        var results = new T[tasks.Length];
        for (int at = 0; at < results.Length; at++) results[at] = tasks[at].m_result!;
        self.m_stateFlags = (int)InternalTaskOptions.PromiseTask;
        return self.TrySetResult(results);
    }
}
