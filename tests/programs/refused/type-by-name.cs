// refused: System.Type.GetType
Console.WriteLine(Type.GetType(args[0]));
