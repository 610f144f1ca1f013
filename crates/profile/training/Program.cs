// Uses the class library as services and tools do, for `cargo xtask train`. Each subject gets the same time, so that
// none decides alone what counts as hot.
using System.Diagnostics;
using Training;

await using var service = await Service.StartAsync();
Func<Task>[] subjects =
[
    service.ServeAsync,
    service.ServeAsync,
    service.ServeAsync,
    Documents.ConvertAsync,
    Documents.ExploreAsync,
    Queues.PassAsync,
    () => Task.Run(Patterns.Search),
    () => Task.Run(Queries.Ask),
];
foreach (Func<Task> subject in subjects)
{
    var clock = Stopwatch.StartNew();
    while (clock.Elapsed.TotalSeconds < 3) await subject();
}
