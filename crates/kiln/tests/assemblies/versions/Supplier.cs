// The customer is compiled against this, and runs with NEWER.
#if NEWER
public interface IShape { int Sides(); int Corners(); }
public interface IShrinking { }
public interface ISource<T> { T Next(); }
public sealed class Extensible { }
public abstract class Concrete { public Concrete() { } }
public class Box<T> where T : struct { }
public class Visitor { public virtual void Visit<T>(T item) { } }
public class Steady { public virtual string Name => "steady"; public virtual int Added() => 1; }
#else
public interface IShape { int Sides(); }
public interface IShrinking { void Removed(); }
public interface ISource<out T> { T Next(); }
public class Extensible { }
public class Concrete { }
public class Box<T> { }
public class Visitor { public virtual void Visit<T>(T item) where T : IShape { } }
public class Steady { public virtual string Name => "steady"; }
#endif
