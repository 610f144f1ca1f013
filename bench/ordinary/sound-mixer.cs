// Compute: notes are played by oscillators with envelopes, through chains of effects, and mixed to 16-bit stereo.
interface ISource
{
    float Next();
}

interface IEffect
{
    void Process(float[] block);
}

class Sawtooth(float frequency) : ISource
{
    float phase;

    public float Next()
    {
        phase += frequency / Mixer.SampleRate;
        if (phase >= 1) phase -= 1;
        return 2 * phase - 1;
    }
}

class Wavetable(float[] table, float frequency) : ISource
{
    float position;

    public float Next()
    {
        position += frequency * table.Length / Mixer.SampleRate;
        if (position >= table.Length) position -= table.Length;
        int index = (int)position;
        return table[index] + (table[(index + 1) % table.Length] - table[index]) * (position - index);
    }
}

class Voice(ISource source, int length)
{
    const int Attack = 400;
    int played;

    public bool IsOver => played >= length;

    public void AddTo(float[] block)
    {
        for (int at = 0; at < block.Length && !IsOver; at++, played++)
        {
            float level = played < Attack ? (float)played / Attack : (float)(length - played) / (length - Attack);
            block[at] += source.Next() * level * 0.2f;
        }
    }
}

class LowPass(float smoothing) : IEffect
{
    float last;

    public void Process(float[] block)
    {
        for (int at = 0; at < block.Length; at++) block[at] = last += (block[at] + 1e-6f - last) * smoothing;
    }
}

class Echo(int delay, float feedback) : IEffect
{
    readonly float[] past = new float[delay];
    int position;

    public void Process(float[] block)
    {
        for (int at = 0; at < block.Length; at++)
        {
            past[position] = block[at] += past[position] * feedback;
            position = (position + 1) % past.Length;
        }
    }
}

class Overdrive(float gain) : IEffect
{
    public void Process(float[] block)
    {
        for (int at = 0; at < block.Length; at++) block[at] = block[at] * gain / (1 + Math.Abs(block[at] * gain));
    }
}

record Track(float Pan, List<IEffect> Effects)
{
    public List<Voice> Voices { get; } = [];
}

class Mixer(Track[] tracks)
{
    public const float SampleRate = 44_100;
    const int BlockLength = 512;
    readonly float[] block = new float[BlockLength], stereo = new float[2 * BlockLength];

    public short[] Render()
    {
        Array.Clear(stereo);
        foreach (var track in tracks)
        {
            Array.Clear(block);
            foreach (var voice in track.Voices) voice.AddTo(block);
            track.Voices.RemoveAll(voice => voice.IsOver);
            foreach (var effect in track.Effects) effect.Process(block);
            for (int at = 0; at < block.Length; at++)
            {
                stereo[2 * at] += block[at] * (1 - track.Pan);
                stereo[2 * at + 1] += block[at] * track.Pan;
            }
        }
        return Array.ConvertAll(stereo, sample => (short)(Math.Clamp(sample, -1, 1) * short.MaxValue));
    }
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, seed => () => Play(new Rng(seed)));

    static long Play(Rng rng)
    {
        float[] organ = [.. Enumerable.Range(0, 256).Select(at => at / 128f - 1).Select(x => 4 * x * (1 - Math.Abs(x)))];
        Track[] tracks =
        [
            new(0.3f, [new LowPass(0.2f), new Echo(9000, 0.4f)]),
            new(0.7f, [new Overdrive(3), new LowPass(0.5f)]),
            new(0.5f, [new Echo(4000, 0.3f)]),
        ];
        var (mixer, checksum) = (new Mixer(tracks), new Checksum());
        for (int block = 0; block < 350; block++)
        {
            if (rng.Next(3) == 0)
            {
                float frequency = rng.Next(110, 880);
                ISource source = rng.Next(2) == 0 ? new Sawtooth(frequency) : new Wavetable(organ, frequency);
                rng.Pick(tracks).Voices.Add(new Voice(source, rng.Next(5000, 30_000)));
            }
            checksum.Add(mixer.Render().Sum(sample => Math.Abs((int)sample)));
        }
        return checksum.Value;
    }
}
