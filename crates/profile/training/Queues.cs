using System.Collections.Concurrent;
using System.Threading.Channels;

namespace Training;

static class Queues
{
    public static async Task PassAsync()
    {
        var (totals, names) = (new ConcurrentDictionary<string, int>(), new ConcurrentDictionary<int, string>());
        Channel<int>[] channels = [Channel.CreateBounded<int>(64), Channel.CreateUnbounded<int>(), Channel.CreateUnbounded<int>(new() { SingleReader = true })];
        await Task.WhenAll(channels.SelectMany(channel => new[] { Task.Run(() => FillAsync(channel)), Task.Run(() => DrainAsync(channel)) }));

        static async Task FillAsync(ChannelWriter<int> writer)
        {
            for (int item = 0; item < 5000; item++) await writer.WriteAsync(item);
            writer.Complete();
        }

        async Task DrainAsync(ChannelReader<int> reader)
        {
            await foreach (int item in reader.ReadAllAsync())
            {
                totals.AddOrUpdate(names.GetOrAdd(item % 700, key => $"key {key}"), 1, (_, count) => count + 1);
                if (item % 9 == 0) names.TryRemove(item % 350, out _);
            }
        }
    }
}
