// Arrays whose element type no code names. Nothing else here opens the program.
using System.Collections;

object[] samples = [new Version(1, 2), KeyValuePair.Create(1, 2.5), new Queue<Half>(), DayOfWeek.Friday];
foreach (object sample in samples)
{
    object value = sample;
    for (int depth = 0; depth < 3; depth++)
    {
        Array array = Array.CreateInstance(value.GetType(), 2);
        array.SetValue(value, 1);
        Console.WriteLine($"{array} {array.GetValue(1)} {array.GetType() == value.GetType().MakeArrayType()}");
        value = array;
    }
    Console.WriteLine(new ArrayList { sample }.ToArray(sample.GetType()));
}
