// Load contexts and their events, in a program that loads nothing and so stays closed.
using System.Runtime.Loader;

AssemblyLoadContext.Default.Resolving += (_, _) => null;
AssemblyLoadContext.Default.Unloading += context => Console.WriteLine($"{context.Name} unloads at exit");
var temporary = new AssemblyLoadContext("temporary", isCollectible: true);
temporary.Unloading += context => Console.WriteLine($"{context.Name} unloads");
Console.WriteLine(string.Join(", ", AssemblyLoadContext.All));
temporary.Unload();
Console.WriteLine(string.Join(", ", AssemblyLoadContext.All));
