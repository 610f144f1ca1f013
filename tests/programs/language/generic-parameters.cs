// What a closed program knows of generic parameters and function pointers: names, bases and casts.
class Animal : IComparable { public int CompareTo(object? other) => 0; }
class Pen<TAny, TValue, TEnum, TAnimal, TChild, TItems>
    where TValue : struct where TEnum : Enum where TAnimal : Animal, IDisposable where TChild : TAnimal where TItems : class, IEnumerable<TAnimal>;

static unsafe class Program
{
    static void Main()
    {
        Type[] pointers = [typeof(delegate*<int, ref string, void>), typeof(delegate* unmanaged<delegate*<Animal>, long>[]), typeof(int*), typeof(uint*)];
        Type[] types = [.. typeof(Pen<,,,,,>).GetGenericArguments(), .. pointers, typeof(object), typeof(ValueType), typeof(Enum), typeof(Animal),
            typeof(IComparable), typeof(IDisposable), typeof(IEnumerable<object>), typeof(System.Collections.IEnumerable)];
        foreach (Type type in types)
        {
            Console.Write($"{type}|{type.Name}|{type.FullName}|{type.BaseType}|{type.IsValueType} {type.IsEnum} {type.IsVisible} {type.IsGenericType} {type.GetGenericArguments().Length} ");
            foreach (Type source in types) Console.Write((type.IsAssignableFrom(source) ? 1 : 0) + (source.IsSubclassOf(type) ? 2 : 0));
            Console.WriteLine();
        }
    }
}
