// Each version of this and Pong.cs is valid against the other's older one. The newer two together form cycles.
#if NEWER
[assembly: System.Runtime.CompilerServices.TypeForwardedTo(typeof(Wanderer))]
public class PingClass : PongClass;
public interface IPing : IPong;
public struct PingStruct { public PongStruct Field; }
#else
public class PingClass;
public interface IPing;
public struct PingStruct;
public class Wanderer;
#endif
