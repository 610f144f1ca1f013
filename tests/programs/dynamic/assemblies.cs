// Assemblies, modules, tokens, type names and custom attributes, with their errors.
using System.Collections;
using System.Reflection;
using System.Reflection.Metadata;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

[assembly: AssemblyVersion("1.2.3.4"), AssemblyTitle("A títle"), AssemblyMetadata("a", "1"), AssemblyMetadata("b", null)]
[assembly: TypeForwardedTo(typeof(Stack<>)), TypeForwardedTo(typeof(Environment))]
[module: Shop.Any("module")]

namespace Shop;

public enum Small : sbyte { Low = -1, High = 1 }
public enum Wide : ulong { Top = ulong.MaxValue }

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
public class AnyAttribute : Attribute
{
    readonly object?[] values;
    public AnyAttribute() => values = [];
    public AnyAttribute(object? value) => values = [value];
    public AnyAttribute(bool a, char b, sbyte c, byte d, short e, ushort f, int g, uint h, long i, ulong j, float k, double l) =>
        values = [a, b, c, d, e, f, g, h, i, j, k, l];
    public AnyAttribute(string? text, Type? type, Small small, Wide[]? wides, params object?[]? rest) => values = [text, type, small, wides, rest];
    public object? Field;
    public Small[]? Smalls { get; set; }
    public Type? Type { get; set; }
    public string?[]? Texts { get; set; }
    public DayOfWeek Day { get; init; }
    public override string ToString() => $"Any({Program.Typed(values)} {Program.Typed(new object?[] { Field, Smalls, Type, Texts, Day })})";
}

[AttributeUsage(AttributeTargets.All, Inherited = false)] class LocalAttribute : Attribute;
class SingleAttribute(int number) : Attribute { public override string ToString() => $"Single({number})"; }
class DerivedAttribute(int number) : SingleAttribute(number);
[AttributeUsage(AttributeTargets.Class, AllowMultiple = true)]
class OfAttribute<T>(T value) : Attribute { public T[]? More { get; set; } public override string ToString() => $"Of<{typeof(T)}>({value} {More?.Length})"; }
class BadAttribute : Attribute
{
    public BadAttribute() { }
    public BadAttribute(int number) => throw new FormatException("in the constructor");
    public int Value { get => 0; set => throw new FormatException("in the setter"); }
}

[Any, Any(null), Any("é\0😀"), Any(Small.Low), Any(typeof(Dictionary<string, Small[]>.Enumerator)), Any(new[] { 1.5, 2 })]
[Any(true, 'x', -1, 255, -2, 65535, -3, 4000000000, long.MinValue, ulong.MaxValue, 0.25f, double.NaN)]
[Any(null, null, Small.High, null, null), Any("", typeof(List<>), (Small)7, [Wide.Top], 1, "a", null, new object[] { Wide.Top, new[] { typeof(int*) } })]
[Any(Field = new[] { Small.Low }, Smalls = [], Type = typeof(Uri), Texts = ["a", null], Day = DayOfWeek.Friday), Any(Field = null, Smalls = null, Type = null)]
[Of<Small>(Small.High, More = [Small.Low]), Of<string>("s"), Of<object>(2L)]
class Values;

[Local, Single(1), Any("base")]
public abstract class Base
{
    [Single(1), Any("base")] public virtual int Size { [Single(2)] get => 0; }
    [Single(1), Local] public abstract event Action Changed;
    [Single(1), Local] [return: Single(3)] public virtual int Run([Single(4), Local] int amount) => 0;
    public class Open { public class Deeper; internal class Shut; }
    protected class Guarded;
}

[Derived(2), Any("child"), Serializable]
class Child<[Any("parameter")] T> : Base
{
    [NonSerialized, Any("field")] public T? Item = default;
    public override int Size => 1;
    public override event Action Changed { add { } remove { } }
    public override int Run(int amount) => 1;
    public U[] Make<[Local] U>(T seed) => new List<U>().ToArray();
    public class Hidden;
}

[Bad(1)] class BadConstructor;
[Bad(Value = 1)] class BadSetter;

[StructLayout(LayoutKind.Explicit, Pack = 2, Size = 64, CharSet = CharSet.Unicode)]
struct Native
{
    public const string Text = "constant", Empty = "", Nothing = null;
    public const sbyte Negative = -5;
    public const float Ratio = 0.1f;
    public const decimal Price = 1.50m;
    public const Wide Most = Wide.Top;
    [FieldOffset(0), MarshalAs(UnmanagedType.ByValTStr, SizeConst = 200)] public string Name = "";
    [FieldOffset(8), MarshalAs(UnmanagedType.ByValArray, SizeConst = 20000, ArraySubType = UnmanagedType.U1)] public bool[] Flags = [];
    [FieldOffset(18), MarshalAs(UnmanagedType.I1)] public bool Flag = false;
    public Native() { }

    [DllImport("libabsent", EntryPoint = "other", SetLastError = true, CharSet = CharSet.Ansi, CallingConvention = CallingConvention.Cdecl)]
    public static extern void Call(
        [In, Out, MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 1, SizeConst = 3)] int[] items,
        [MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Values), MarshalCookie = "c")] object custom,
        [Optional] int absent, char letter = 'q', string? none = null, Small small = Small.Low, DateTime when = default, long big = -1);
}

static class Program
{
    const BindingFlags Own = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;
    static readonly Assembly Self = typeof(Program).Assembly, Core = typeof(object).Assembly;

    public static string Typed(object? value) => value switch
    {
        null => "null",
        Array items => $"{items.GetType().Name}{{{string.Join(",", items.Cast<object?>().Select(Typed))}}}",
        _ => $"{value}:{value.GetType().Name}",
    };

    static string Text(object? value) =>
        value is IEnumerable items and not string ? $"[{string.Join(", ", items.Cast<object?>().Select(Text))}]" : $"{value ?? "null"}";

    static string Text(Exception e) => $"{e.GetType().Name}: {e.Message}" + (e.InnerException is { } inner ? $" <- {inner.GetType().Name}" : "");

    static void Show(Func<object?> get, [CallerArgumentExpression(nameof(get))] string label = "")
    {
        try { Console.WriteLine($"{label.Replace("() => ", "")} = {Text(get())}"); }
        catch (Exception e) { Console.WriteLine($"{label.Replace("() => ", "")} throws {Text(e)}"); }
    }

    static void Main()
    {
        Names();
        Contents();
        Tokens();
        TypeNames();
        Attributes();
        Loading();
        WholeLibrary();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Assembly Caller(int unused) => Assembly.GetCallingAssembly();

    static void Names()
    {
        foreach (Assembly assembly in new[] { Self, Core, typeof(Console).Assembly })
        {
            AssemblyName name = assembly.GetName();
            Module module = assembly.ManifestModule;
            module.GetPEKind(out PortableExecutableKinds kinds, out ImageFileMachine machine);
            Show(() => new object?[] { assembly, name, name.Flags, name.CultureName, name.GetPublicKey()?.Length, name.ContentType });
            Show(() => new object?[] { assembly.GetType(), assembly.IsDynamic, assembly.IsCollectible, assembly.ImageRuntimeVersion, assembly.EntryPoint });
            Show(() => new object?[] { module, module.ScopeName, module.ModuleVersionId, module.MetadataToken, module.MDStreamVersion, kinds, machine });
            Show(() => new[] { module.Assembly == assembly, assembly.GetModules().Single() == module, assembly.GetModule(module.ScopeName.ToUpperInvariant()) == module });
            Show(() => assembly.GetReferencedAssemblies().Select(reference => $"{reference} {reference.Flags}"));
            Show(() => assembly.GetManifestResourceNames());
        }
        Show(() => new[] { Assembly.GetExecutingAssembly(), Assembly.GetEntryAssembly(), Assembly.GetAssembly(typeof(Small[])), Caller(0) }.Select(found => found == Self));
        Show(() => new[] { typeof(List<Small>), typeof(Small*), typeof(Child<>).GetGenericArguments()[0], typeof(int[]) }.Select(type => type.Module));
        Show(() => Self.GetModule("other"));
        Show(() => Self.GetModule(""));
        Show(() => Self.GetModule(null!));
        unsafe { Show(() => Self.TryGetRawMetadata(out byte* bytes, out int length) ? new string((sbyte*)bytes, 0, 4) + length : null); }
    }

    static void Contents()
    {
        Show(() => Self.GetTypes());
        Show(() => Self.GetExportedTypes());
        Show(() => Self.DefinedTypes.Count());
        Show(() => Self.GetForwardedTypes());
        Show(() => Self.ManifestModule.FindTypes(Module.FilterTypeName, "B*"));
        Show(() => new object[] { Self.ManifestModule.GetMethods(), Self.ManifestModule.GetFields() });
        Show(() => typeof(Base).GetNestedTypes(Own));
        Show(() => Self.CreateInstance("shop.values", ignoreCase: true));
        Show(() => Self.GetManifestResourceStream("absent"));
        Show(() => Self.GetManifestResourceInfo("absent"));
        Show(() => Self.GetManifestResourceStream(""));
        Show(() => Self.GetManifestResourceStream(null!));
        Show(() => Self.GetManifestResourceInfo(null!));
        Show(() => Core.GetManifestResourceInfo("System.Private.CoreLib.Strings.resources")!.ResourceLocation);
        Show(() => new System.Resources.ResourceManager("System.Private.CoreLib.Strings", Core).GetString("Arg_DivideByZero"));
        Show(() => typeof(Native).GetFields(Own).Where(field => field.IsLiteral).Select(field => Typed(field.GetRawConstantValue())));
        Show(() => typeof(Native).GetMethod("Call")!.GetParameters().Select(parameter => $"{parameter} {parameter.Attributes} {Typed(parameter.RawDefaultValue)}"));
        Show(() => typeof(Native).StructLayoutAttribute is { } layout ? $"{layout.Value} {layout.Pack} {layout.Size} {layout.CharSet}" : null);
    }

    static void Tokens()
    {
        Module module = Self.ManifestModule;
        Type[] types = [typeof(long), typeof(string), typeof(Small), typeof(Uri)];
        foreach (int table in new[] { 0x01, 0x02, 0x04, 0x06, 0x0A, 0x1B, 0x2B, 0x11, 0x17, 0x70 })
        {
            int last = table == 0x70 ? 1 : table == 0x0A ? 400 : 24;
            foreach (int token in Enumerable.Range(0, last + 1).Append(0xFFFFFF).Select(row => table << 24 | row))
            {
                string Try(Func<object?> resolve)
                {
                    try { return resolve() is var found && found is MemberInfo member ? $"{member.DeclaringType}/{member}" : Text(found); }
                    catch (Exception e) { return e.GetType().Name; }
                }
                Console.WriteLine($"{token:X8} {Try(() => module.ResolveMember(token))} | {Try(() => module.ResolveMember(token, types, types))} | "
                    + $"{Try(() => Convert.ToHexString(module.ResolveSignature(token)))} | {Try(() => module.ResolveString(token))}");
            }
        }
        Show(() => module.ResolveField(typeof(Native).GetField("Text")!.MetadataToken));
        Show(() => module.ResolveType(0x06000001));
        Show(() => module.ResolveType(0x02FFFFFF));
        Show(() => module.ResolveMethod(0x04000001));
        Show(() => module.ResolveString(0x02000002));
        Show(() => Type.GetTypeFromHandle(module.ModuleHandle.ResolveTypeHandle(typeof(Base).MetadataToken)));
        Show(() => { RuntimeHelpers.RunModuleConstructor(module.ModuleHandle); return "ran"; });
    }

    static void TypeNames()
    {
        string[] names =
        [
            "Shop.Base", "shop.base+OPEN+deeper", "Shop.Base+Open+Shut", "Shop.Base.Open", "Shop.Base+Absent", "Base", "System.Int32[,]*&", "System.Uri",
            "System.Uri, System.Private.Uri", "System.Uri, System.Runtime", "system.uri, system.runtime", "System.Collections.Generic.Stack`1",
            "Shop.Child`1+Hidden[System.String]", "Shop.Child`1[[Shop.Small, assemblies]][]", "Shop.Child`1[Absent]", "Shop.Child`1[[A, Absent]]",
            "System.Collections.Generic.Dictionary`2[[System.Int32],[Shop.Child`1[[Shop.Wide]]]]", "Shop.Child`1[System.Int32,System.Int32]",
            "System.Nullable`1[System.String]", "System.String, mscorlib", "System.Object, netstandard", "Shop.Base, assemblies, Version=1.0.0.0",
            "Shop.Base, assemblies, Version=9.0.0.0", "Absent, System.Runtime", "A, Absent", "<Module>", " Shop.Base", "Shop.Base[", "A,", "", "System.Void[]",
            typeof(List<Small[]>).AssemblyQualifiedName!,
        ];
        foreach (string name in names)
        {
            Show(() => Type.GetType(name), $"'{name}'");
            Show(() => Type.GetType(name, throwOnError: true), "  strictly");
            Show(() => Type.GetType(name, throwOnError: false, ignoreCase: true), "  in any case");
            Show(() => Self.GetType(name, throwOnError: true), "  in the assembly");
        }
        Show(() => Type.GetType("X[[Y, Z]], W", _ => Self, (_, name, _) => name == "X" ? typeof(List<>) : typeof(Small)));
        Show(() => new[] { "Shop.Wide" }.Select(Type.GetType));
        ResolveEventHandler handler = (_, e) => e.Name == "System.Uri" ? typeof(Uri).Assembly : null;
        AppDomain.CurrentDomain.TypeResolve += handler;
        Show(() => Type.GetType("System.Uri"));
        AppDomain.CurrentDomain.TypeResolve -= handler;
    }

    static void Attributes()
    {
        Type child = typeof(Child<int>);
        MethodInfo run = child.GetMethod("Run")!, call = typeof(Native).GetMethod("Call")!;
        ICustomAttributeProvider[] providers =
        [
            Self, Self.ManifestModule, typeof(Values), typeof(Base), child, typeof(Child<>).GetGenericArguments()[0], child.GetField("Item")!,
            child.GetProperty("Size")!, child.GetProperty("Size")!.GetMethod!, child.GetEvent("Changed")!, run, run.GetParameters()[0], run.ReturnParameter,
            child.GetMethod("Make")!.GetGenericArguments()[0], typeof(AnyAttribute), typeof(int[]), typeof(Native), call, .. call.GetParameters(),
            .. typeof(Native).GetFields(Own), typeof(BadConstructor), typeof(BadSetter),
        ];
        foreach (ICustomAttributeProvider provider in providers)
        {
            Console.WriteLine($"{provider}:");
            Show(() => provider.GetCustomAttributes(inherit: false), "  own");
            Show(() => provider.GetCustomAttributes(typeof(SingleAttribute), inherit: true) is var found ? $"{found.GetType()} {Text(found)}" : "", "  single");
            Show(() => provider.IsDefined(typeof(LocalAttribute), inherit: true), "  local");
            Show(() => provider switch { MemberInfo m => Attribute.GetCustomAttributes(m, true), ParameterInfo p => Attribute.GetCustomAttributes(p, true), _ => null }, "  inherited");
            Show(() => provider switch
            {
                MemberInfo m => m.CustomAttributes, ParameterInfo p => p.CustomAttributes, Assembly a => a.CustomAttributes, _ => ((Module)provider).CustomAttributes,
            }, "  data");
        }
        Show(() => typeof(Values).GetCustomAttributes(typeof(OfAttribute<>), false));
        Show(() => typeof(Values).GetCustomAttribute<OfAttribute<string>>());
        Show(() => typeof(Values).GetCustomAttribute<AnyAttribute>());
        Show(() => typeof(Values).GetCustomAttributes(typeof(IDisposable), true).GetType());
        Show(() => Self.GetCustomAttributes<AssemblyMetadataAttribute>().Select(attribute => $"{attribute.Key}={attribute.Value}"));
        Show(() => call.GetCustomAttribute<DllImportAttribute>() is { } import ? $"{import.Value} {import.EntryPoint} {import.SetLastError} {import.CallingConvention}" : null);
        Show(() => child.GetCustomAttribute<DerivedAttribute>()!.Equals(new DerivedAttribute(2)));
    }

    static void Loading()
    {
        string[] names =
        [
            "assemblies", "ASSEMBLIES, Version=1.2", "assemblies, Version=1.3", "assemblies, PublicKeyToken=0011223344556677", "System.Console",
            "System.Private.CoreLib, Version=99.0.0.0", "System.Runtime, Version=4.0.0.0", "Absent", "Absent, Version=1.2", "Kiln.Overlay", "a,b", "", "a\\,b",
        ];
        foreach (string name in names)
        {
            Show(() => Assembly.Load(name), $"'{name}'");
        }
        Show(() => AppDomain.CurrentDomain.Load("assemblies") == Self);
        Show(() => Activator.CreateInstance(null!, "Shop.Values")!.Unwrap());
        Show(() => AssemblyLoadContext.GetLoadContext(Self));
        Assembly[] loaded = AppDomain.CurrentDomain.GetAssemblies();
        Show(() => loaded.Take(2));
        Show(() => new[] { typeof(Console), typeof(Enumerable), typeof(Uri) }.Select(type => loaded.Count(assembly => assembly == type.Assembly)));
        Show(() => AssemblyLoadContext.Default.Assemblies.Contains(Self));
    }

    /// <summary>Every type of two large assemblies loads, and every attribute on them can be made.</summary>
    static void WholeLibrary()
    {
        foreach (Assembly assembly in new[] { Core, typeof(Enumerable).Assembly })
        {
            Type[] types = assembly.GetTypes();
            Show(() => new[] { types.Length, assembly.GetExportedTypes().Length, types.Count(type => assembly.GetType(type.FullName!) == type) });
            Show(() => types.SelectMany((Type type) => type.GetCustomAttributes(true)).CountBy(attribute => attribute.GetType().Name).OrderBy(pair => pair.Key, StringComparer.Ordinal));
            Show(() => types.Sum(type => type.GetCustomAttributesData().Sum(data => data.ToString().Length)));
        }
    }
}
