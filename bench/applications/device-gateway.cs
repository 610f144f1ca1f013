// Library: a gateway decodes binary packets from sensors, keeps recent readings, and forwards them as JSON that a monitor reads.
using System.Buffers;
using System.Text.Json;

record Packet(Guid Device, DateTime Time, string Sensor, short[] Samples)
{
    public static Packet Read(BinaryReader reader)
    {
        var device = new Guid(reader.ReadBytes(16));
        var time = DateTime.UnixEpoch.AddSeconds(reader.ReadUInt32());
        string sensor = reader.ReadString();
        var samples = new short[reader.ReadByte()];
        for (int i = 0; i < samples.Length; i++) samples[i] = reader.ReadInt16();
        return new Packet(device, time, sensor, samples);
    }
}

class Gateway
{
    const int Window = 16;
    readonly Dictionary<(Guid Device, string Sensor), Queue<short>> recent = [];

    public void Forward(IEnumerable<Packet> packets, IBufferWriter<byte> output)
    {
        using var json = new Utf8JsonWriter(output);
        json.WriteStartArray();
        foreach (var packet in packets)
        {
            var history = Remember(packet);
            json.WriteStartObject();
            json.WriteString("device", packet.Device);
            json.WriteString("time", packet.Time);
            json.WriteString("topic", $"sensors/{packet.Sensor}");
            json.WriteNumber("mean", history.Sum(sample => sample) / history.Count);
            json.WriteStartArray("samples");
            foreach (short sample in packet.Samples) json.WriteNumberValue(sample);
            json.WriteEndArray();
            json.WriteEndObject();
        }
        json.WriteEndArray();
    }

    Queue<short> Remember(Packet packet)
    {
        var key = (packet.Device, packet.Sensor);
        if (!recent.TryGetValue(key, out var history)) recent[key] = history = new Queue<short>();
        foreach (short sample in packet.Samples)
        {
            if (history.Count == Window) history.Dequeue();
            history.Enqueue(sample);
        }
        return history;
    }
}

static class Program
{
    static readonly string[] Sensors = ["temperature", "humidity", "pressure", "vibration", "battery"];

    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        byte[][] devices = [.. Enumerable.Range(0, 120).Select(_ => Enumerable.Range(0, 16).Select(_ => (byte)rng.Next(256)).ToArray())];
        var capture = new MemoryStream();
        var writer = new BinaryWriter(capture);
        for (uint packet = 0; packet < 10_000; packet++)
        {
            writer.Write(rng.Pick(devices));
            writer.Write(1_700_000_000 + packet);
            writer.Write(rng.Pick(Sensors));
            int samples = rng.Next(1, 9);
            writer.Write((byte)samples);
            for (int i = 0; i < samples; i++) writer.Write((short)rng.Next(-500, 3000));
        }
        byte[] bytes = capture.ToArray();
        return () =>
        {
            var (gateway, output, checksum) = (new Gateway(), new ArrayBufferWriter<byte>(), new Checksum());
            foreach (var batch in Decode(bytes).Chunk(100))
            {
                output.ResetWrittenCount();
                gateway.Forward(batch, output);
                Monitor(output.WrittenMemory, checksum);
            }
            return checksum.Value;
        };
    }

    static IEnumerable<Packet> Decode(byte[] bytes)
    {
        using var reader = new BinaryReader(new MemoryStream(bytes));
        while (reader.BaseStream.Position < bytes.Length) yield return Packet.Read(reader);
    }

    static void Monitor(ReadOnlyMemory<byte> message, Checksum alerts)
    {
        using var document = JsonDocument.Parse(message);
        foreach (var reading in document.RootElement.EnumerateArray())
        {
            int mean = reading.GetProperty("mean").GetInt32();
            if (!reading.GetProperty("samples").EnumerateArray().Any(sample => Math.Abs(sample.GetInt32() - mean) > 1500)) continue;
            alerts.AddText(reading.GetProperty("topic").GetString());
            alerts.Add(reading.GetProperty("time").GetDateTime().Ticks);
        }
    }
}
