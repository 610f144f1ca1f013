// refused: System.Type.GetMethod
Console.WriteLine(typeof(string).GetMethod("Trim", Type.EmptyTypes));
