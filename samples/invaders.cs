// A small game on SDL2, in which everything that moves is a coroutine. Steer with the arrow keys and fire with space.
// With the arguments FRAMES FILE.ppm it plays itself for that many frames, and saves the last.
using System.Runtime.InteropServices;
using System.Text;

int? lastFrame = args is [var count, _] ? int.Parse(count) : null;
using var screen = new Screen("Invaders", Game.Width, Game.Height);
var game = new Game();
for (int frame = 1; frame != lastFrame && screen.IsOpen(); frame++)
{
    game.Step(lastFrame is null ? screen.Keys() : game.Autopilot());
    screen.Draw(game.Sprites);
    screen.Show(pause: lastFrame is null ? 16u : 0);
}
if (lastFrame is not null)
{
    screen.Draw(game.Sprites);
    screen.Save(args[1]);
}
Console.WriteLine($"Wave {game.Wave}, score {game.Score}");

record struct Controls(int Steering, bool Fires);

enum Kind { Ship, Invader, Shot, Bomb, Spark }

sealed class Sprite(Kind kind, float x, float y, int size, uint colour)
{
    public Kind Kind { get; } = kind;
    public float X { get; set; } = x;
    public float Y { get; set; } = y;
    public int Size { get; } = size;
    public uint Colour { get; } = colour;

    public bool Touches(Sprite other) => MathF.Max(MathF.Abs(X - other.X), MathF.Abs(Y - other.Y)) * 2 < Size + other.Size;
}

/// <summary>A coroutine yields the number of frames to wait.</summary>
sealed class Game
{
    public const int Width = 480, Height = 360;

    readonly PriorityQueue<IEnumerator<int>, (int Frame, int Turn)> waiting = new();
    readonly Random random = new(7);
    readonly Sprite ship = new(Kind.Ship, Width / 2, Height - 20, 18, 0x66DD88);
    Controls controls;
    int frame, turn;

    public Game()
    {
        Spawn(ship, Fly());
        Resume(Gun().GetEnumerator());
        Resume(Waves().GetEnumerator());
    }

    public List<Sprite> Sprites { get; } = [];
    public int Score { get; private set; }
    public int Wave { get; private set; }

    public void Step(Controls pressed)
    {
        (controls, frame) = (pressed, frame + 1);
        while (waiting.TryPeek(out _, out var due) && due.Frame <= frame)
            Resume(waiting.Dequeue());
    }

    public Controls Autopilot() =>
        new(Math.Sign(Invaders().Select(invader => invader.X - ship.X).DefaultIfEmpty().MinBy(MathF.Abs)), Fires: true);

    IEnumerable<Sprite> Invaders() => Sprites.Where(sprite => sprite.Kind == Kind.Invader);

    void Resume(IEnumerator<int> coroutine)
    {
        if (coroutine.MoveNext())
            waiting.Enqueue(coroutine, (frame + coroutine.Current, turn++));
    }

    void Spawn(Sprite sprite, IEnumerable<int> behaviour)
    {
        Sprites.Add(sprite);
        Resume(Live().GetEnumerator());

        IEnumerable<int> Live()
        {
            foreach (int frames in behaviour.TakeWhile(_ => Sprites.Contains(sprite)))
                yield return frames;
            Sprites.Remove(sprite);
        }
    }

    IEnumerable<int> Fly()
    {
        while (true)
        {
            ship.X = Math.Clamp(ship.X + 3 * controls.Steering, 10, Width - 10);
            yield return 1;
        }
    }

    IEnumerable<int> Gun()
    {
        while (true)
        {
            if (controls.Fires)
                Launch(new(Kind.Shot, ship.X, ship.Y, 4, 0xFFFFFF), -7, Kind.Invader);
            yield return controls.Fires ? 14 : 1;
        }
    }

    IEnumerable<int> Waves()
    {
        while (true)
        {
            Wave++;
            for (int place = 0; place < 24; place++)
            {
                var invader = new Sprite(Kind.Invader, 0, -20, 20, 0xE05080u + (uint)(place / 8 * 0x4020));
                Spawn(invader, March(invader, 100 + place % 8 * 40, 40 + place / 8 * 32));
                yield return 3;
            }
            while (Invaders().Any())
                yield return 30;
        }
    }

    IEnumerable<int> March(Sprite invader, float homeX, float homeY)
    {
        while (true)
        {
            invader.X += (homeX + 70 * MathF.Sin(frame * (0.015f + Wave * 0.005f)) - invader.X) / 8;
            invader.Y += (homeY - invader.Y) / 8;
            if (random.Next(500) < Wave)
                Launch(new(Kind.Bomb, invader.X, invader.Y, 6, 0xFFCC33), 3, Kind.Ship);
            yield return 1;
        }
    }

    void Launch(Sprite missile, float speed, Kind target)
    {
        Spawn(missile, Travel());

        IEnumerable<int> Travel()
        {
            Sprite? victim;
            while ((victim = Sprites.Find(other => other.Kind == target && other.Touches(missile))) is null)
            {
                if ((missile.Y += speed) is < 0 or > Height)
                    yield break;
                yield return 1;
            }
            Score += victim == ship ? -50 : 10;
            if (victim != ship)
                Sprites.Remove(victim);
            for (int i = 0; i < 12; i++)
            {
                var spark = new Sprite(Kind.Spark, victim.X, victim.Y, 3, victim.Colour);
                Spawn(spark, Drift(spark, i * MathF.Tau / 12));
            }
        }
    }

    static IEnumerable<int> Drift(Sprite spark, float angle)
    {
        for (float speed = 4; speed > 0.5f; speed *= 0.9f)
        {
            (spark.X, spark.Y) = (spark.X + speed * MathF.Cos(angle), spark.Y + speed * MathF.Sin(angle));
            yield return 1;
        }
    }
}

sealed unsafe partial class Screen : IDisposable
{
    const string Sdl = "libSDL2-2.0.so.0";
    const uint Video = 0x20, SoftwareRenderer = 1, QuitEvent = 0x100, Rgb24 = 0x17101803;
    const int Centred = 0x2FFF0000, SpaceKey = 44, RightKey = 79, LeftKey = 80;

    readonly nint window, renderer;
    readonly int width, height;

    public Screen(string title, int width, int height)
    {
        (this.width, this.height) = (width, height);
        Require(SDL_Init(Video) == 0);
        Require((window = SDL_CreateWindow(title, Centred, Centred, width, height, 0)) != 0);
        Require((renderer = SDL_CreateRenderer(window, -1, SoftwareRenderer)) != 0);
    }

    public bool IsOpen()
    {
        while (SDL_PollEvent(out Event happened))
        {
            if (happened.Type == QuitEvent)
                return false;
        }
        return true;
    }

    public Controls Keys()
    {
        byte* pressed = SDL_GetKeyboardState(null);
        return new(pressed[RightKey] - pressed[LeftKey], pressed[SpaceKey] != 0);
    }

    public void Draw(List<Sprite> sprites)
    {
        Fill(new(0, 0, width, height), 0x101828);
        foreach (Sprite sprite in sprites)
            Fill(new((int)sprite.X - sprite.Size / 2, (int)sprite.Y - sprite.Size / 2, sprite.Size, sprite.Size), sprite.Colour);
    }

    public void Show(uint pause)
    {
        SDL_RenderPresent(renderer);
        SDL_Delay(pause);
    }

    public void Save(string path)
    {
        var pixels = new byte[width * height * 3];
        Require(SDL_RenderReadPixels(renderer, null, Rgb24, pixels, width * 3) == 0);
        File.WriteAllBytes(path, [.. Encoding.ASCII.GetBytes($"P6 {width} {height} 255\n"), .. pixels]);
    }

    public void Dispose()
    {
        SDL_DestroyRenderer(renderer);
        SDL_DestroyWindow(window);
        SDL_Quit();
    }

    void Fill(Rectangle area, uint colour)
    {
        Require(SDL_SetRenderDrawColor(renderer, (byte)(colour >> 16), (byte)(colour >> 8), (byte)colour, 255) == 0);
        Require(SDL_RenderFillRect(renderer, area) == 0);
    }

    static void Require(bool succeeded)
    {
        if (!succeeded)
            throw new InvalidOperationException("SDL: " + Marshal.PtrToStringUTF8(SDL_GetError()));
    }

    record struct Rectangle(int X, int Y, int Width, int Height);

    [StructLayout(LayoutKind.Sequential, Size = 56)]
    record struct Event(uint Type);

    [LibraryImport(Sdl, StringMarshalling = StringMarshalling.Utf8)]
    private static partial nint SDL_CreateWindow(string title, int x, int y, int width, int height, uint flags);

    [DllImport(Sdl)] static extern int SDL_Init(uint subsystems);
    [DllImport(Sdl)] static extern nint SDL_GetError();
    [DllImport(Sdl)] static extern nint SDL_CreateRenderer(nint window, int driver, uint flags);
    [DllImport(Sdl)] static extern bool SDL_PollEvent(out Event happened);
    [DllImport(Sdl)] static extern byte* SDL_GetKeyboardState(int* count);
    [DllImport(Sdl)] static extern int SDL_SetRenderDrawColor(nint renderer, byte red, byte green, byte blue, byte alpha);
    [DllImport(Sdl)] static extern int SDL_RenderFillRect(nint renderer, in Rectangle area);
    [DllImport(Sdl)] static extern int SDL_RenderReadPixels(nint renderer, Rectangle* area, uint format, byte[] pixels, int pitch);
    [DllImport(Sdl)] static extern void SDL_RenderPresent(nint renderer);
    [DllImport(Sdl)] static extern void SDL_Delay(uint milliseconds);
    [DllImport(Sdl)] static extern void SDL_DestroyRenderer(nint renderer);
    [DllImport(Sdl)] static extern void SDL_DestroyWindow(nint window);
    [DllImport(Sdl)] static extern void SDL_Quit();
}
