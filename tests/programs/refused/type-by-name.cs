// refused: System.Type.GetType
Console.WriteLine(Type.GetType("System.Int32"));
