// An unhandled exception is announced, then runs the finally blocks, then aborts the program.
AppDomain.CurrentDomain.FirstChanceException += (_, e) => Console.WriteLine("first chance " + e.Exception.Message);
AppDomain.CurrentDomain.UnhandledException += (_, e) => Console.WriteLine($"unhandled {((Exception)e.ExceptionObject).Message} {e.IsTerminating}");
AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("not reached");

try { throw new FormatException("caught"); }
catch (FormatException) { Console.WriteLine("catch"); }

try { throw new InvalidOperationException("fatal"); }
finally { Console.WriteLine("finally"); }
