// refused: loading assemblies
Console.WriteLine(System.Reflection.Assembly.Load("System.Xml"));
