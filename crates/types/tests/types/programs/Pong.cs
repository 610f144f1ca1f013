// See Ping.cs.
#if NEWER
[assembly: System.Runtime.CompilerServices.TypeForwardedTo(typeof(Wanderer))]
public class PongClass : PingClass;
public interface IPong : IPing;
public struct PongStruct { public PingStruct Field; }
#else
public class PongClass;
public interface IPong;
public struct PongStruct;
public class Wanderer;
#endif
