// Two versions of a library. Client.cs is compiled against the older.
public class Shop { public virtual object Buy() => ""; }
public interface IGreet { void Hi() { } }

#if NEWER
public class Grocer : Shop { public override string Buy() => ""; }
public interface IMute : IGreet { abstract void IGreet.Hi(); }
public class Moved<T> { public static void Raised(T item) { } }
public class Changed<T> : Moved<T[]>;
public struct Inner { public object Reference; }
public sealed class Sealed;
#else
public class Grocer : Shop;
public interface IMute : IGreet;
public class Changed<T> { public static void Raised(T[] item) { } public static void Removed(T item) { } public static int Gone; }
public struct Inner;
public class Sealed;
public class Deleted;
#endif
