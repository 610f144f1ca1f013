// Every virtual method throws, which shows the oracle that it was the one to run.
namespace Dispatch;

class Ran : Exception { public Ran(Type owner) => Data["owner"] = owner; }
class Fruit;
class Apple : Fruit;

class V1 { public virtual void M() => throw null!; public virtual void M(int x) => throw null!; public virtual void G<T>(T x) => throw null!; }
class V2 : V1 { public override void M() => throw null!; public override void G<U>(U x) => throw null!; }
class V3 : V2 { public new virtual void M() => throw null!; public virtual void G<T>(int x) => throw null!; }
class V4 : V3 { public sealed override void M() => throw null!; public override void M(int x) => throw null!; }
abstract class Reabstracted : V2 { public abstract override void M(); }
class Concrete : Reabstracted { public override void M() => throw null!; }

class Shop { public virtual object Buy() => throw null!; }
class Grocer : Shop { public override Fruit Buy() => throw null!; }
class Market : Grocer { public override Fruit Buy() => throw null!; }
class Orchard : Market { public override Apple Buy() => throw null!; }

class Slots<T> { public virtual void M(T x) => throw new Ran(typeof(Slots<T>)); public virtual void M(long x) => throw null!; }
class OverridesOne<T> : Slots<T> { public override void M(T x) => throw new Ran(typeof(OverridesOne<T>)); }
class Collapsed : OverridesOne<long>;
class Wrapped<T> : OverridesOne<T[]> { public override void M(long x) => throw new Ran(typeof(Wrapped<T>)); }

interface IName { void Name(); }
interface ILongName : IName;
class A : IName { public void Name() => throw null!; }
class B : A { public new virtual void Name() => throw null!; }
class C : A, IName { public new virtual void Name() => throw null!; }
class D : C { public override void Name() => throw null!; }
class E : D, IName { void IName.Name() => throw null!; }
class F : E { public override void Name() => throw null!; }
class ListsAgain : B, IName;
class ListsDerived : B, ILongName;
class Plain { public virtual void Name() => throw null!; }
class Adopts : Plain, IName;
class OverridesAdopted : Adopts { public override void Name() => throw null!; }
struct Value : IName { public void Name() => throw null!; }

interface ISource<out T> { T Get(); }
interface ISink<in T> { void Put(T x); void Send<U>(T x, U y) => throw new Ran(typeof(ISink<T>)); }
class Source<T> : ISource<T> { public T Get() => throw new Ran(typeof(Source<T>)); }
class TwoSources : ISource<string>, ISource<Apple> { string ISource<string>.Get() => throw null!; Apple ISource<Apple>.Get() => throw null!; }
class VariantBeatsBase : Source<object>, ISource<Apple> { Apple ISource<Apple>.Get() => throw null!; }
class ExactBeatsVariant : ISource<Apple>, ISource<Fruit> { Apple ISource<Apple>.Get() => throw null!; Fruit ISource<Fruit>.Get() => throw null!; }
class Unifies<T> : Source<T>, ISource<string> { string ISource<string>.Get() => throw new Ran(typeof(Unifies<T>)); }
class Bin : ISink<object> { public void Put(object x) => throw null!; }
struct Courier<T> : ISink<T> { public void Put(T x) => throw new Ran(typeof(Courier<T>)); void ISink<T>.Send<U>(T x, U y) => throw new Ran(typeof(Courier<T>)); }
class Nest : ISource<ISink<Fruit>>, ISource<ISink<Apple>[]> { ISink<Fruit> ISource<ISink<Fruit>>.Get() => throw null!; ISink<Apple>[] ISource<ISink<Apple>[]>.Get() => throw null!; }
interface IContra<in T>;
class Circular : IContra<IContra<Circular>>;

interface IGreet { void Hi() => throw null!; }
interface ILoud : IGreet { void IGreet.Hi() => throw null!; }
interface IQuiet : IGreet;
interface IMute : ILoud { abstract void IGreet.Hi(); }
class G1 : IGreet;
class G2 : IQuiet, ILoud;
class G3 : ILoud { public void Hi() => throw null!; }
class G4 : G1, ILoud;
class G5 : G3, IMute;
interface ITyped<out T> { void Kind() => throw new Ran(typeof(ITyped<T>)); }
interface IListed<T> : ITyped<List<T>> { void ITyped<List<T>>.Kind() => throw new Ran(typeof(IListed<T>)); }
class Typed : ITyped<string>, IListed<Apple>, ITyped<long>;
// Valid C#, but the two defaults collide when T is string.
interface ILeft<T> : ITyped<T> { void ITyped<T>.Kind() => throw new Ran(typeof(ILeft<T>)); }
interface IRight : ITyped<string> { void ITyped<string>.Kind() => throw null!; }
class Left<T> : ILeft<T>;
class Diamond<T> : Left<T>, IRight;

interface IUnit<out T> { static abstract void One(); static virtual void Label<U>() => throw new Ran(typeof(IUnit<T>)); }
interface INamedUnit : IUnit<string> { static void IUnit<string>.Label<U>() => throw null!; }
struct Metre : IUnit<long> { public static void One() => throw null!; }
class Word : INamedUnit { public static void One() => throw null!; }
class Phrase<T> : Word, IUnit<T> { static void IUnit<T>.One() => throw new Ran(typeof(Phrase<T>)); }
class Sentence : Phrase<Apple>;
