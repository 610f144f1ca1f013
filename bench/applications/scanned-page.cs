// Compute: a scanned page is turned grey, sharpened and thresholded, and its blots of ink are found.
readonly record struct Rgb(byte R, byte G, byte B);
readonly record struct Point(int X, int Y);

class Image<T>(int width, int height)
{
    readonly T[] pixels = new T[width * height];

    public int Width { get; } = width;
    public int Height { get; } = height;

    public T this[int x, int y]
    {
        get => pixels[y * Width + x];
        set => pixels[y * Width + x] = value;
    }

    public bool Contains(int x, int y) => x >= 0 && y >= 0 && x < Width && y < Height;

    public Image<TResult> Map<TResult>(Func<T, TResult> convert)
    {
        var result = new Image<TResult>(Width, Height);
        for (int y = 0; y < Height; y++)
        {
            for (int x = 0; x < Width; x++) result[x, y] = convert(this[x, y]);
        }
        return result;
    }
}

class Blot(Point first)
{
    public Point Least { get; private set; } = first;
    public Point Greatest { get; private set; } = first;
    public int Area { get; private set; }

    public void Add(Point point)
    {
        Least = new(Math.Min(Least.X, point.X), Math.Min(Least.Y, point.Y));
        Greatest = new(Math.Max(Greatest.X, point.X), Math.Max(Greatest.Y, point.Y));
        Area++;
    }
}

static class Scanner
{
    static readonly Point[] Neighbours = [new(1, 0), new(-1, 0), new(0, 1), new(0, -1)];

    public static Image<byte> Convolve(Image<byte> source, int[,] kernel, int divisor)
    {
        var result = new Image<byte>(source.Width, source.Height);
        int reach = kernel.GetLength(0) / 2;
        for (int y = reach; y < source.Height - reach; y++)
        {
            for (int x = reach; x < source.Width - reach; x++)
            {
                int sum = 0;
                for (int dy = -reach; dy <= reach; dy++)
                {
                    for (int dx = -reach; dx <= reach; dx++) sum += source[x + dx, y + dy] * kernel[dy + reach, dx + reach];
                }
                result[x, y] = (byte)Math.Clamp(sum / divisor, 0, 255);
            }
        }
        return result;
    }

    /// <summary>The grey that best separates dark pixels from light ones, by Otsu's method.</summary>
    public static int Threshold(Image<byte> image)
    {
        var histogram = new int[256];
        double total = 0;
        for (int y = 0; y < image.Height; y++)
        {
            for (int x = 0; x < image.Width; x++)
            {
                histogram[image[x, y]]++;
                total += image[x, y];
            }
        }
        double dark = 0, darkTotal = 0, best = 0;
        int threshold = 0;
        for (int grey = 0; grey < 256; grey++)
        {
            dark += histogram[grey];
            darkTotal += (double)grey * histogram[grey];
            double light = image.Width * image.Height - dark;
            if (dark == 0 || light == 0) continue;
            double gap = darkTotal / dark - (total - darkTotal) / light;
            if (dark * light * gap * gap > best) (best, threshold) = (dark * light * gap * gap, grey);
        }
        return threshold;
    }

    public static List<Blot> TakeBlots(Image<bool> ink)
    {
        var blots = new List<Blot>();
        var pending = new Stack<Point>();
        for (int y = 0; y < ink.Height; y++)
        {
            for (int x = 0; x < ink.Width; x++)
            {
                if (!ink[x, y]) continue;
                var blot = new Blot(new(x, y));
                ink[x, y] = false;
                pending.Push(new(x, y));
                while (pending.TryPop(out var point))
                {
                    blot.Add(point);
                    foreach (var step in Neighbours)
                    {
                        var next = new Point(point.X + step.X, point.Y + step.Y);
                        if (!ink.Contains(next.X, next.Y) || !ink[next.X, next.Y]) continue;
                        ink[next.X, next.Y] = false;
                        pending.Push(next);
                    }
                }
                blots.Add(blot);
            }
        }
        return blots;
    }
}

static class Program
{
    static readonly int[,] Sharpen = { { -1, -1, -1 }, { -1, 16, -1 }, { -1, -1, -1 } };

    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        Rgb Shade(int grey) => new((byte)(grey + rng.Next(20)), (byte)(grey + rng.Next(20)), (byte)(grey + rng.Next(20)));
        var page = new Image<Rgb>(600, 800).Map(_ => Shade(215));
        for (int stroke = 0; stroke < 3000; stroke++)
        {
            int left = rng.Next(page.Width - 12), top = rng.Next(page.Height - 12);
            var (width, height) = rng.Next(2) == 0 ? (rng.Next(4, 12), 2) : (2, rng.Next(4, 12));
            for (int at = 0; at < width * height; at++) page[left + at % width, top + at / width] = Shade(30);
        }
        return () =>
        {
            var grey = page.Map(pixel => (byte)((pixel.R * 77 + pixel.G * 150 + pixel.B * 29) >> 8));
            var sharp = Scanner.Convolve(grey, Sharpen, 8);
            int threshold = Scanner.Threshold(sharp);
            var checksum = new Checksum();
            foreach (var blot in Scanner.TakeBlots(sharp.Map(value => value <= threshold)))
            {
                checksum.Add(blot.Area + (blot.Greatest.X - blot.Least.X) * (blot.Greatest.Y - blot.Least.Y));
            }
            return checksum.Value;
        };
    }
}
