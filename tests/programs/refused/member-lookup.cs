// refused: System.Type.GetMethod
object subject = args.Length > 0 ? args[0] : args;
Console.WriteLine(subject.GetType().GetMethod("Trim", Type.EmptyTypes));
