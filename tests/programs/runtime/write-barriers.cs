// Every way of storing a young object into an old one keeps it alive through a young collection.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

class Item(int value) { public int Value = value; }
struct Pair { public long Gap { get; } public Item? First; public byte Tag { get; } public Item? Second; }
[InlineArray(80)] struct Wide { Item? element; }
ref struct Window(ref Item? slot) { public ref Item? Slot = ref slot; }
interface IFill { void Fill(Item item); Item Read(); }
struct Boxed : IFill { Item item; public void Fill(Item value) => item = value; public Item Read() => item; }

class Holder
{
    public Item? Field;
    public volatile Item? Volatile;
    public object? Untyped;
    public Pair Pair;
    public Pair? Maybe;
    public Wide Wide;
    public Item?[] Items = new Item?[50];
    public Item?[] Large = new Item?[9000];
    public Pair[] Pairs = new Pair[50];
    public Item?[,] Grid = new Item?[7, 7];
    public IFill Box = new Boxed();
    public List<Item> List = new(4);
    public Dictionary<int, Item> Map = new(4);
    public Holder Clone() => (Holder)MemberwiseClone();
}

static class Program
{
    const int Count = 40;
    static object? sink;

    [MethodImpl(MethodImplOptions.NoInlining)] static void Assign<T>(ref T slot, T value) => slot = value;
    [MethodImpl(MethodImplOptions.NoInlining)] static void MakePair(Item item, out Pair pair) => pair = new Pair { Second = item };
    [MethodImpl(MethodImplOptions.NoInlining)] static Pair NewPair(Item item) => new() { First = item, Second = item };
    [MethodImpl(MethodImplOptions.NoInlining)] static Wide NewWide(Item item) { Wide wide = default; wide[40] = item; return wide; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void StoreAll(Holder[] holders, Action<Holder, Item> store)
    {
        for (int i = 0; i < holders.Length; i++) store(holders[i], new Item(i));
    }

    static void Check(string name, Action<Holder, Item> store, Func<Holder, Item?> load)
    {
        var holders = new Holder[Count];
        for (int i = 0; i < Count; i++) holders[i] = new Holder();
        GC.Collect();
        StoreAll(holders, store);
        GC.Collect(0);
        for (int i = 0; i < 20000; i++) sink = new Item(-1);
        int intact = 0;
        for (int i = 0; i < Count; i++) if (load(holders[i])?.Value == i) intact++;
        Console.WriteLine(name + ": " + intact);
    }

    static void Main()
    {
        Check("field", (h, x) => h.Field = x, h => h.Field);
        Check("volatile field", (h, x) => h.Volatile = x, h => h.Volatile);
        Check("Volatile.Write", (h, x) => Volatile.Write(ref h.Field, x), h => h.Field);
        Check("Exchange", (h, x) => Interlocked.Exchange(ref h.Field, x), h => h.Field);
        Check("CompareExchange", (h, x) => Interlocked.CompareExchange(ref h.Untyped, x, null), h => (Item?)h.Untyped);
        Check("generic ref", (h, x) => Assign(ref h.Field, x), h => h.Field);
        Check("ref field", (h, x) => new Window(ref h.Field).Slot = x, h => h.Field);
        Check("Unsafe.As", (h, x) => Unsafe.As<object?, Item?>(ref h.Untyped) = x, h => (Item?)h.Untyped);
        Check("field of a struct field", (h, x) => h.Pair.Second = x, h => h.Pair.Second);
        Check("returned struct", (h, x) => h.Pair = NewPair(x), h => h.Pair.Second);
        Check("out struct", (h, x) => MakePair(x, out h.Pair), h => h.Pair.Second);
        Check("generic struct", (h, x) => Assign(ref h.Pairs[49], NewPair(x)), h => h.Pairs[49].Second);
        Check("nullable struct", (h, x) => h.Maybe = NewPair(x), h => h.Maybe?.First);
        Check("inline array element", (h, x) => h.Wide[79] = x, h => h.Wide[79]);
        Check("whole inline array", (h, x) => h.Wide = NewWide(x), h => h.Wide[40]);
        Check("boxed struct", (h, x) => h.Box.Fill(x), h => h.Box.Read());
        Check("element", (h, x) => h.Items[49] = x, h => h.Items[49]);
        Check("covariant element", (h, x) => ((object?[])h.Items)[20] = x, h => h.Items[20]);
        Check("element of a large array", (h, x) => h.Large[8999] = x, h => h.Large[8999]);
        Check("element of a grid", (h, x) => h.Grid[6, 6] = x, h => h.Grid[6, 6]);
        Check("SetValue", (h, x) => h.Items.SetValue(x, 30), h => h.Items[30]);
        Check("SetValue of a struct", (h, x) => h.Pairs.SetValue(NewPair(x), 30), h => h.Pairs[30].Second);
        Check("Array.Copy", (h, x) => Array.Copy(new[] { x, x }, 0, h.Items, 30, 2), h => h.Items[31]);
        Check("Array.Copy with casts", (h, x) => Array.Copy(new object[] { x }, 0, h.Items, 30, 1), h => h.Items[30]);
        Check("Array.Copy with unboxing", (h, x) => Array.Copy(new object[] { NewPair(x) }, 0, h.Pairs, 30, 1), h => h.Pairs[30].First);
        Check("Array.Fill", (h, x) => Array.Fill(h.Large, x), h => h.Large[5000]);
        Check("Span.Fill of structs", (h, x) => h.Pairs.AsSpan(10).Fill(NewPair(x)), h => h.Pairs[40].First);
        Check("Span.CopyTo", (h, x) => new ReadOnlySpan<Item?>(in x!).CopyTo(h.Items.AsSpan(40)), h => h.Items[40]);
        Check("Reverse", (h, x) => { h.Large[0] = x; Array.Reverse(h.Large); }, h => h.Large[8999]);
        Check("list", (h, x) => h.List.Add(x), h => h.List[0]);
        Check("dictionary slot", (h, x) => CollectionsMarshal.GetValueRefOrAddDefault(h.Map, 1, out _) = x, h => h.Map[1]);
        Check("clone", (h, x) => { h.Field = x; h.Untyped = h.Clone(); h.Field = null; }, h => ((Holder)h.Untyped!).Field);
        Check("constructed around a collection", (h, x) => h.Untyped = new Late(x), h => ((Late)h.Untyped!).Item);
    }
}

class Late
{
    public readonly Item Item;

    public Late(Item item)
    {
        GC.Collect(0);
        Item = new Item(item.Value);
    }
}
