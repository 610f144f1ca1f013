// A plug-in for an older Contract. It also uses parts of the class library that the host does not.
using System.Numerics;
using System.Text.RegularExpressions;
using System.Xml.Linq;
using Contract;

public class Incomplete : IPlugin
{
    public string Name => "";
}

public class OfWhatIsGone : Gone;

public class OfWhatIsSealed : Final<int>;

[Withdrawn, System.ComponentModel.Description]
public static class Uses
{
    public static object Attributes() => typeof(Uses).GetCustomAttributes(false);
    public static object MissingType() => new Gone();
    public static object MissingField() => Final<int>.Count;
    public static object MissingConstructor() => new Final<string>(1.5);
    public static object MissingMethod() { int a = 0; return Final<long>.Take(ref a, "", 0, null!, null!); }
    public static object Caller() => Journal.Caller() + "!";
    public static object ThroughADelegate() => new Func<string, Type?>(Type.GetType)("Uses") + "!";
    public static object Library() => $"{BigInteger.Pow(7, 40)} {XElement.Parse("<a b='c'/>").Attribute("b")} {Regex.Replace("a1b22", @"\d+", "#")}";
}
