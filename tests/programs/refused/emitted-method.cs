// refused: making code at run time
Console.WriteLine(new System.Reflection.Emit.DynamicMethod("Answer", typeof(int), null).Name);
