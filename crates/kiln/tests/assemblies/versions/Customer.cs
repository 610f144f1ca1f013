// Types that CoreCLR does not load, most of them because their library has changed.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

Try("an unimplemented method", () => new Square(), showsMessage: true);
Try("its subclass", () => new Tile(), showsMessage: true);
Try("as a type argument", () => new List<Square>(), showsMessage: true);
Try("a method that is gone", () => new Shrunk());
Try("variance", () => typeof(IWords<string>));
Try("a sealed base", () => new Extended());
Try("an abstract class", () => new Concrete(), showsMessage: true);
Try("a new constraint", () => new Box<string>());
Try("a constraint that holds", () => new Box<int>());
Try("an override's constraint", () => new ShapeVisitor());
Try("a reference under a number", () => new Overlaid());
Try("layout over none", () => new Sequential());
Try("a harmless change", () => new Steadier().Name);

[MethodImpl(MethodImplOptions.NoInlining)]
static void Try(string name, Func<object> make, bool showsMessage = false)
{
    try { Console.WriteLine($"{name}: {make()}"); }
    catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name} {(showsMessage ? e.Message : "")}"); }
}

class Square : IShape { public int Sides() => 4; }
class Tile : Square;
class Shrunk : IShrinking { void IShrinking.Removed() { } }
interface IWords<out T> : ISource<T>;
class Extended : Extensible;
class ShapeVisitor : Visitor { public override void Visit<T>(T item) => item.Sides(); }
class Steadier : Steady { public override string Name => "steadier"; }
class Automatic;

[StructLayout(LayoutKind.Sequential)]
class Sequential : Automatic;

[StructLayout(LayoutKind.Explicit)]
struct Overlaid
{
    [FieldOffset(0)] public object? Reference;
    [FieldOffset(0)] public long Number;
}
