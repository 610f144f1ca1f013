// A library that only the plug-in knows. NEWER selects its second version.
using System.Reflection;

#if NEWER
[assembly: AssemblyVersion("2.0.0.0")]
#else
[assembly: AssemblyVersion("1.0.0.0")]
#endif

namespace Helper;

public class Scaler
{
#if NEWER
    public long Padding = 1;
    public int Factor = 10;
#else
    public int Factor = 2;
#endif
}

public enum Mood : short { Calm, Eager = 300 }

public class MoodAttribute(Mood mood) : Attribute
{
    public Type? Tool { get; set; }
    public override string ToString() => $"{mood} with {Tool?.AssemblyQualifiedName}";
}
