// A box of a type that no code boxes. Nothing else here opens the program.
using System.Runtime.CompilerServices;

object sample = new List<(short, byte)>();
byte[] bytes = [1, 2, 3, 0];
Console.WriteLine(RuntimeHelpers.Box(ref bytes[0], sample.GetType().GetGenericArguments()[0].TypeHandle));
Console.WriteLine(RuntimeHelpers.Box(ref bytes[0], typeof(int?).GetGenericArguments()[0].TypeHandle));
