// AssemblyBuilder and DispatchProxy: every kind of type and member, types that refer to each other, and types that fail to load.
using System.Collections;
using System.ComponentModel;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Reflection.Emit.OpCodes;
using F = System.Reflection.FieldAttributes;
using M = System.Reflection.MethodAttributes;
using T = System.Reflection.TypeAttributes;

const M Override = M.Public | M.Virtual | M.HideBySig, Static = M.Public | M.Static, Abstract = Override | M.Abstract | M.NewSlot;
const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance | BindingFlags.DeclaredOnly;
MethodInfo note = typeof(Shape).GetMethod(nameof(Shape.Note))!;

var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Built, Version=1.2.3.4"), AssemblyBuilderAccess.Run, [Tag("assembly")]);
ModuleBuilder module = assembly.DefineDynamicModule("Main");
Show("assembly", () => $"{assembly.FullName} {assembly.IsDynamic} {assembly.IsCollectible} {assembly.GetTypes().Length} {assembly.GetCustomAttribute<TagAttribute>()} " +
    $"{module.ScopeName} {module.Name} {module.ModuleVersionId != Guid.Empty} {AppDomain.CurrentDomain.GetAssemblies().Count(loaded => loaded.GetName().Name == "Built")}");

Show("class", () =>
{
    TypeBuilder builder = module.DefineType("Shapes.Square", T.Public | T.Sealed, typeof(Shape), [typeof(IComparable<Shape>), typeof(IDisposable)]);
    FieldBuilder side = builder.DefineField("side", typeof(double), F.Private);
    ConstructorBuilder constructor = builder.DefineConstructor(M.Public, CallingConventions.Standard, [typeof(double)]);
    constructor.DefineParameter(1, ParameterAttributes.Optional, "side").SetConstant(2.5);
    constructor.GetILGenerator().Do(Ldarg_0).Do(Ldstr, "square").Do(Call, typeof(Shape).GetConstructors(Declared)[0]).Do(Ldarg_0).Do(Ldarg_1).Do(Stfld, side).Do(Ret);
    MethodBuilder area = builder.Method("Area", Override, typeof(double), [], il => il.Do(Ldarg_0).Do(Ldfld, side).Do(Dup).Do(Mul).Do(Ret));
    builder.Method("CompareTo", Override | M.NewSlot, typeof(int), [typeof(Shape)],
        il => il.Do(Ldarg_0).Do(Call, area).Do(Ldarg_1).Do(Callvirt, typeof(Shape).GetMethod("Area")!).Do(Sub).Do(Conv_I4).Do(Ret));
    MethodBuilder close = builder.Method("Close", M.Private | M.Virtual | M.Final | M.NewSlot, null, [], il => il.Do(Ldstr, "closed").Do(Call, note).Do(Ret));
    builder.DefineMethodOverride(close, typeof(IDisposable).GetMethod("Dispose")!);
    PropertyBuilder property = builder.DefineProperty("Side", PropertyAttributes.None, typeof(double), null);
    property.SetGetMethod(builder.Method("get_Side", M.Public | M.SpecialName, typeof(double), [], il => il.Do(Ldarg_0).Do(Ldfld, side).Do(Ret)));
    property.SetSetMethod(builder.Method("set_Side", M.Public | M.SpecialName, null, [typeof(double)], il => il.Do(Ldarg_0).Do(Ldarg_1).Do(Stfld, side).Do(Ret)));
    EventBuilder changed = builder.DefineEvent("Changed", EventAttributes.None, typeof(Action));
    changed.SetAddOnMethod(builder.Method("add_Changed", M.Public | M.SpecialName, null, [typeof(Action)], il => il.Do(Ldarg_1).Do(Callvirt, typeof(Action).GetMethod("Invoke")!).Do(Ret)));
    builder.DefineField("Name", typeof(string), F.Public | F.Static | F.Literal).SetConstant("constant");
    builder.SetCustomAttribute(Tag("type"));
    side.SetCustomAttribute(Tag("field"));
    area.SetCustomAttribute(Tag("method"));
    property.SetCustomAttribute(Tag("property"));
    changed.SetCustomAttribute(Tag("event"));
    Type type = builder.CreateType();

    var square = (Shape)Activator.CreateInstance(type, 3.0)!;
    type.GetProperty("Side")!.SetValue(square, 4.0);
    type.GetEvent("Changed")!.AddEventHandler(square, () => Shape.Note("added"));
    ((IDisposable)square).Dispose();
    Describe(type);
    var list = (IList)Activator.CreateInstance(typeof(List<>).MakeGenericType(type))!;
    list.Add(square);
    return $"{square} {((IComparable<Shape>)square).CompareTo(new Dot())} {square is IEnumerable} {type.GetField("Name")!.GetValue(null)} {list.GetType()} {list[0]} " +
        $"{type.GetConstructors()[0].GetParameters()[0].DefaultValue} {type.AssemblyQualifiedName} {type == assembly.GetType("Shapes.Square")} {type == module.GetType("shapes.square", true)}";
});

Show("struct", () =>
{
    TypeBuilder builder = module.DefineType("Mixed", T.Public | T.Sealed | T.SequentialLayout, typeof(ValueType), PackingSize.Size2, 0);
    builder.DefineField("Small", typeof(byte), F.Public);
    FieldBuilder large = builder.DefineField("Large", typeof(long), F.Public);
    builder.Method("Size", Static, typeof(int), [], il => il.Do(Sizeof, builder).Do(Ret));
    builder.Method("ToString", Override, typeof(string), [], il => il.Do(Ldarg_0).Do(Ldflda, large).Do(Call, typeof(long).GetMethod("ToString", [])!).Do(Ret));
    Type type = builder.CreateType();
    object first = Activator.CreateInstance(type)!, second = Activator.CreateInstance(type)!;
    bool wereEqual = first.Equals(second);
    type.GetField("Large")!.SetValue(first, 1L << 40);
    Array array = Array.CreateInstance(type, 2);
    array.SetValue(first, 1);
    return $"{type.Call("Size")} {first} {wereEqual} {first.Equals(second)} {array.GetValue(1)} {array} {type.StructLayoutAttribute!.Pack}";
});

Show("union", () =>
{
    TypeBuilder builder = module.DefineType("Union", T.Public | T.Sealed | T.ExplicitLayout, typeof(ValueType));
    builder.DefineField("Real", typeof(float), F.Public).SetOffset(4);
    builder.DefineField("Bits", typeof(int), F.Public).SetCustomAttribute(Attribute<FieldOffsetAttribute>(4));
    object union = Activator.CreateInstance(builder.CreateType())!;
    union.GetType().GetField("Real")!.SetValue(union, 1f);
    return union.GetType().GetField("Bits")!.GetValue(union);
});

Show("enum", () =>
{
    EnumBuilder builder = module.DefineEnum("Colours", T.Public, typeof(short));
    builder.DefineLiteral("Red", (short)1);
    builder.DefineLiteral("Blue", (short)4);
    builder.SetCustomAttribute(Attribute<FlagsAttribute>());
    Type type = builder.CreateType();
    return $"{Enum.ToObject(type, 5)} {(short)Enum.Parse(type, "Blue")} {string.Join("/", Enum.GetNames(type))} {Enum.GetUnderlyingType(type)} {Enum.GetValues(type)}";
});

Show("generic", () =>
{
    TypeBuilder builder = module.DefineType("Holder`1", T.Public);
    GenericTypeParameterBuilder item = builder.DefineGenericParameters("TItem")[0];
    item.SetInterfaceConstraints(typeof(IComparable));
    item.SetCustomAttribute(Tag("parameter"));
    Type listOfItem = typeof(List<>).MakeGenericType(item), self = builder.MakeGenericType(item);
    builder.SetParent(listOfItem);
    builder.DefineConstructor(M.Public, CallingConventions.Standard, []).GetILGenerator().Do(Ldarg_0).Do(Call, TypeBuilder.GetConstructor(listOfItem, typeof(List<>).GetConstructor([])!)).Do(Ret);
    FieldBuilder last = builder.DefineField("Last", item, F.Public | F.Static);
    builder.Method("Put", M.Public, null, [item], il => il.Do(Ldarg_1).Do(Stsfld, TypeBuilder.GetField(self, last))
        .Do(Ldarg_0).Do(Ldarg_1).Do(Call, TypeBuilder.GetMethod(listOfItem, typeof(List<>).GetMethod("Add")!)).Do(Ret));
    MethodBuilder pair = builder.DefineMethod("Pair", Static);
    GenericTypeParameterBuilder other = pair.DefineGenericParameters("TOther")[0];
    other.SetGenericParameterAttributes(GenericParameterAttributes.NotNullableValueTypeConstraint);
    pair.SetSignature(typeof(ValueTuple<,>).MakeGenericType(item, other), null, null, [other], null, null);
    MethodInfo create = typeof(ValueTuple).GetMethods().Single(method => method.GetGenericArguments().Length == 2);
    pair.GetILGenerator().Do(Ldsfld, last).Do(Ldarg_0).Do(Call, create.MakeGenericMethod(item, other)).Do(Ret);
    Type definition = builder.CreateType(), type = definition.MakeGenericType(typeof(string));
    var holder = (List<string>)Activator.CreateInstance(type)!;
    type.GetMethod("Put")!.Invoke(holder, ["held"]);
    Describe(definition);
    Show("unfit", () => definition.MakeGenericType(typeof(object)));
    return $"{holder[0]} {type.GetMethod("Pair")!.MakeGenericMethod(typeof(Guid)).Invoke(null, [Guid.Empty])} {definition.GetGenericArguments()[0].GetCustomAttribute<TagAttribute>()} " +
        definition.MakeGenericType(typeof(decimal)).GetField("Last")!.GetValue(null);
});

Show("interface", () =>
{
    TypeBuilder face = module.DefineType("IGreeter", T.Public | T.Interface | T.Abstract);
    MethodBuilder name = face.DefineMethod("Name", Abstract, typeof(string), []);
    face.Method("Greet", Override | M.NewSlot, typeof(string), [], il => il.Do(Ldstr, "hello ").Do(Ldarg_0).Do(Callvirt, name).Do(Call, typeof(string).GetMethod("Concat", [typeof(string), typeof(string)])!).Do(Ret));
    TypeBuilder builder = module.DefineType("Greeter", T.Public, null, [face]);
    builder.AddInterfaceImplementation(typeof(IMapper));
    builder.Method("Name", Override, typeof(string), [], il => il.Do(Ldstr, "there").Do(Ret));
    MethodBuilder map = builder.DefineMethod("Map", Override);
    GenericTypeParameterBuilder item = map.DefineGenericParameters("TItem")[0];
    map.SetSignature(item.MakeArrayType(), null, null, [item], null, null);
    map.GetILGenerator().Do(Ldc_I4_1).Do(Newarr, item).Do(Dup).Do(Ldc_I4_0).Do(Ldarg_1).Do(Stelem, item).Do(Ret);
    Type created = face.CreateType();
    var greeter = (IMapper)Activator.CreateInstance(builder.CreateType())!;
    return $"{created.GetMethod("Greet")!.Invoke(greeter, null)} {created.IsInstanceOfType(greeter)} {greeter.Map(1.5m)[0]} {greeter.Map("text")}";
});

Show("delegate", () =>
{
    TypeBuilder builder = module.DefineType("Callback", T.Public | T.Sealed, typeof(MulticastDelegate));
    builder.DefineConstructor(M.Public, CallingConventions.Standard, [typeof(object), typeof(nint)]).SetImplementationFlags(MethodImplAttributes.Runtime);
    builder.DefineMethod("Invoke", Override | M.NewSlot, null, [typeof(string)]).SetImplementationFlags(MethodImplAttributes.Runtime);
    Delegate callback = note.CreateDelegate(builder.CreateType());
    return Delegate.Combine(callback, callback).DynamicInvoke("called") ?? callback.GetType();
});

Show("mutual", () =>
{
    TypeBuilder hen = module.DefineType("Hen", T.Public), egg = module.DefineType("Egg", T.Public);
    FieldBuilder laid = hen.DefineField("Egg", egg, F.Public), layer = egg.DefineField("Hen", hen, F.Public);
    hen.DefineField("Clutch", typeof(List<>).MakeGenericType(egg), F.Public);
    ConstructorBuilder newEgg = egg.DefineDefaultConstructor(M.Public);
    hen.Method("Lay", M.Public, egg, [], il => il.Do(Ldarg_0).Do(Newobj, newEgg).Do(Stfld, laid).Do(Ldarg_0).Do(Ldfld, laid).Do(Dup).Do(Ldarg_0).Do(Stfld, layer).Do(Ret));
    hen.Method("Try", Static, typeof(object), [], il => il.Do(Newobj, newEgg).Do(Ret));
    Type type = hen.CreateType();
    object bird = Activator.CreateInstance(type)!;
    Show("too early", () => type.Call("Try"));
    Show("unnamed", () => assembly.GetType("Egg", throwOnError: true));
    egg.CreateType();
    object result = type.GetMethod("Lay")!.Invoke(bird, null)!;
    GC.Collect();
    return $"{result} {result.GetType().GetField("Hen")!.GetValue(result) == bird} {type.Call("Try")}";
});

foreach (bool isInnerFirst in new[] { false, true })
{
    Show("nested", () =>
    {
        TypeBuilder outer = module.DefineType($"Space.Outer{isInnerFirst}", T.Public), inner = outer.DefineNestedType("Inner", T.NestedPrivate);
        MethodBuilder secret = outer.Method("Secret", M.Private | M.Static, typeof(int), [], il => il.Do(Ldc_I4_7).Do(Ret));
        inner.Method("Peek", Static, typeof(int), [], il => il.Do(Call, secret).Do(Ret));
        (isInnerFirst ? inner : outer).CreateType();
        Type innerType = inner.CreateType(), outerType = outer.CreateType();
        return $"{innerType} {innerType.DeclaringType == outerType} {outerType.GetNestedTypes(Declared).Single() == innerType} {innerType.Call("Peek")} {assembly.GetType(innerType.FullName!)}";
    });
}

Show("odd names", () =>
{
    TypeBuilder outer = module.DefineType("a,b+c[d].é𝒳 f", T.Public), inner = outer.DefineNestedType("Dotted.Name", T.NestedPublic);
    Type type = outer.CreateType();
    return $"{type.Name} {assembly.GetType(type.FullName!)} {module.DefineType("Heir", T.Public, inner.CreateType()).CreateType().BaseType}";
});

Show("resolved", () =>
{
    TypeBuilder whole = module.DefineType("Whole", T.Public), part = module.DefineType("Parts.Part", T.Public | T.Sealed, typeof(ValueType));
    whole.DefineField("Part", part, F.Public);
    part.DefineField("Value", typeof(int), F.Public);
    Assembly? Resolve(object? sender, ResolveEventArgs request)
    {
        Shape.Note(request.Name);
        return part.CreateType().Assembly;
    }
    AppDomain.CurrentDomain.TypeResolve += Resolve;
    Type type = whole.CreateType();
    AppDomain.CurrentDomain.TypeResolve -= Resolve;
    return type.GetField("Part")!.GetValue(Activator.CreateInstance(type));
});

Show("statics", () =>
{
    TypeBuilder builder = module.DefineType("Tables", T.Public | T.Abstract | T.Sealed);
    FieldBuilder data = builder.DefineInitializedData("Data", [1, 2, 3, 4, 5, 6], F.Private), bytes = builder.DefineField("Bytes", typeof(byte[]), F.Public | F.Static | F.InitOnly);
    FieldBuilder perThread = builder.DefineField("PerThread", typeof(int), F.Public | F.Static);
    perThread.SetCustomAttribute(Attribute<ThreadStaticAttribute>());
    builder.DefineTypeInitializer().GetILGenerator().Do(Ldstr, "initialised").Do(Call, note)
        .Do(Ldc_I4_6).Do(Newarr, typeof(byte)).Do(Dup).Do(Ldtoken, data).Do(Call, typeof(RuntimeHelpers).GetMethod("InitializeArray")!).Do(Stsfld, bytes).Do(Ret);
    builder.Method("Next", Static, typeof(int), [], il => il.Do(Ldsfld, perThread).Do(Ldsflda, data).Do(Ldind_U1).Do(Add).Do(Dup).Do(Stsfld, perThread).Do(Ret));
    Type type = builder.CreateType();
    Shape.Note("created");
    object? first = type.Call("Next"), second = type.Call("Next"), elsewhere = null;
    var thread = new Thread(() => elsewhere = type.Call("Next"));
    thread.Start();
    thread.Join();
    return $"{first} {second} {elsewhere} {Convert.ToHexString((byte[])type.GetField("Bytes")!.GetValue(null)!)}";
});

Show("globals", () =>
{
    MethodBuilder global = module.DefineGlobalMethod("Corner", Static, typeof(int), [typeof(int[,])]);
    global.GetILGenerator().Do(Ldarg_0).Do(Ldc_I4_1).Do(Ldc_I4_1).Do(Call, module.GetArrayMethod(typeof(int[,]), "Get", CallingConventions.HasThis, typeof(int), [typeof(int), typeof(int)])).Do(Ret);
    module.CreateGlobalFunctions();
    MethodInfo method = module.GetMethod("Corner")!;
    return $"{method.Invoke(null, [new[,] { { 1, 2 }, { 3, 4 } }])} {method.DeclaringType is null}";
});

Show("body", () =>
{
    TypeBuilder builder = module.DefineType("Guard", T.Public);
    builder.Method("Divide", Static, typeof(int), [typeof(int)], il =>
    {
        il.DeclareLocal(typeof(int));
        il.DeclareLocal(builder.MakeArrayType());
        il.BeginExceptionBlock();
        il.Do(Ldc_I4_8).Do(Ldarg_0).Do(Div).Do(Stloc_0);
        il.BeginCatchBlock(typeof(ArithmeticException));
        il.Do(Callvirt, typeof(Exception).GetMethod("get_Message")!).Do(Call, note);
        il.BeginFinallyBlock();
        il.Do(Ldstr, "finally").Do(Call, note);
        il.EndExceptionBlock();
        il.Do(Ldloc_0).Do(Ret);
    });
    builder.Method("Invalid", Static, typeof(int), [], il => il.Do(Ldstr, "must not run").Do(Call, note).Do(Ret));
    builder.Method("Intrude", Static, typeof(int), [], il => il.Do(Call, typeof(Shape).GetMethod("Secret", Declared)!).Do(Ret));
    Type type = builder.CreateType();
    Show("invalid", () => type.Call("Invalid"));
    Show("intruding", () => type.Call("Intrude"));
    MethodBody body = type.GetMethod("Divide")!.GetMethodBody()!;
    return $"{type.Call("Divide", 2)} {type.Call("Divide", 0)} {body.GetILAsByteArray()!.Length} {string.Join(",", body.LocalVariables)} {string.Join(",", body.ExceptionHandlingClauses)}";
});

Show("pseudo-attributes", () =>
{
    TypeBuilder builder = module.DefineType("Marked", T.Public);
    builder.SetCustomAttribute(Attribute<SerializableAttribute>());
    builder.SetCustomAttribute(new(typeof(StructLayoutAttribute).GetConstructor([typeof(LayoutKind)])!, [LayoutKind.Sequential],
        [typeof(StructLayoutAttribute).GetField("Pack")!, typeof(StructLayoutAttribute).GetField("Size")!, typeof(StructLayoutAttribute).GetField("CharSet")!], [4, 32, CharSet.Unicode]));
    FieldBuilder field = builder.DefineField("Field", typeof(bool), F.Public);
    field.SetCustomAttribute(Attribute<NonSerializedAttribute>());
    field.SetCustomAttribute(Attribute<MarshalAsAttribute>(UnmanagedType.U1));
    MethodBuilder method = builder.Method("Method", Static, null, [typeof(int).MakeByRefType()], il => il.Do(Ret));
    method.SetCustomAttribute(Attribute<MethodImplAttribute>(MethodImplOptions.NoInlining | MethodImplOptions.Synchronized));
    method.SetCustomAttribute(Attribute<SpecialNameAttribute>());
    method.SetCustomAttribute(Attribute<PreserveSigAttribute>());
    method.DefineParameter(1, ParameterAttributes.None, "renamed");
    ParameterBuilder parameter = method.DefineParameter(1, ParameterAttributes.None, "value");
    parameter.SetCustomAttribute(Attribute<InAttribute>());
    parameter.SetCustomAttribute(Attribute<OutAttribute>());
    parameter.SetCustomAttribute(Attribute<OptionalAttribute>());
    builder.DefinePInvokeMethod("Absolute", "libc", "abs", Static, CallingConventions.Standard, typeof(int), [typeof(int)], CallingConvention.Cdecl, CharSet.Ansi)
        .SetImplementationFlags(MethodImplAttributes.PreserveSig);
    builder.DefineMethod("getpid", Static, typeof(int), []).SetCustomAttribute(new(typeof(DllImportAttribute).GetConstructors()[0], ["libc"],
        [typeof(DllImportAttribute).GetField("SetLastError")!], [true]));
    Type type = builder.CreateType();
    Describe(type);
    return $"{type.StructLayoutAttribute!.Pack} {type.StructLayoutAttribute.Size} {type.GetMethod("Method")!.MethodImplementationFlags} {type.GetMethod("Method")!.GetParameters()[0] switch { var p => $"{p} {p.Attributes}" }}";
});

Show("other assemblies", () =>
{
    Type Twin(int number)
    {
        var twin = AssemblyBuilder.DefineDynamicAssembly(typeof(Dot).Assembly.GetName(), AssemblyBuilderAccess.RunAndCollect);
        TypeBuilder builder = twin.DefineDynamicModule("Twin").DefineType(nameof(Dot), T.Public);
        builder.Method("ToString", Override, typeof(string), [], il => il.Do(Ldstr, $"twin {number}").Do(Ret));
        return builder.CreateType();
    }
    Type first = Twin(1), second = Twin(2);
    var user = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("User"), AssemblyBuilderAccess.Run);
    TypeBuilder derived = user.DefineDynamicModule("User").DefineType("Derived", T.Public, assembly.GetType("Greeter"));
    var mapper = (IMapper)Activator.CreateInstance(derived.CreateType())!;
    var method = new DynamicMethod("New", typeof(object), null, first.Module);
    method.GetILGenerator().Do(Newobj, second.GetConstructors()[0]).Do(Ret);
    return $"{Activator.CreateInstance(first)} {method.Invoke(null, null)} {new Dot()} {first == typeof(Dot)} {first.Assembly.IsCollectible} {mapper.Map(3)[0]} {user.GetReferencedAssemblies()[0]}";
});

(string, Action<TypeBuilder>)[] flaws =
[
    ("Unimplemented", type => type.AddInterfaceImplementation(typeof(IDisposable))),
    ("NotVirtual", type => { type.AddInterfaceImplementation(typeof(IDisposable)); type.Method("Dispose", M.Public, null, [], il => il.Do(Ret)); }),
    ("NoStatic", type => type.AddInterfaceImplementation(typeof(IParsable<int>))),
    ("StillAbstract", type => { type.SetParent(typeof(Shape)); type.DefineConstructor(M.Public, 0, []).GetILGenerator().Emit(Ret); }),
    ("SealedBase", type => type.SetParent(typeof(Dot))),
    ("HiddenBase", type => type.SetParent(typeof(Hidden))),
    ("HiddenInterface", type => type.AddInterfaceImplementation(typeof(IHidden))),
    ("ClassAsInterface", type => type.AddInterfaceImplementation(typeof(Dot))),
    ("Final", type => { type.SetParent(typeof(Locked)); type.Method("ToString", Override, typeof(string), [], il => il.Do(Ldnull).Do(Ret)); }),
    ("Narrowed", type => type.Method("ToString", M.Private | M.Virtual, typeof(string), [], il => il.Do(Ldnull).Do(Ret))),
    ("Mismatch", type => type.DefineMethodOverride(type.Method("Other", Override, typeof(int), [], il => il.Do(Ldc_I4_0).Do(Ret)), typeof(object).GetMethod("ToString")!)),
    ("PlainBody", type => type.DefineMethodOverride(type.Method("Other", M.Public, typeof(string), [], il => il.Do(Ldnull).Do(Ret)), typeof(object).GetMethod("ToString")!)),
    ("Unrelated", type => type.DefineMethodOverride(type.Method("Other", Override, null, [], il => il.Do(Ret)), typeof(IDisposable).GetMethod("Dispose")!)),
    ("NoBody", type => type.DefineMethod("Missing", M.Public)),
    ("EmptyBody", type => type.DefineMethod("Empty", M.Public).GetILGenerator()),
    ("AbstractInConcrete", type => type.DefineMethod("Abstract", Abstract)),
    ("SelfContaining", type => { type.SetParent(typeof(ValueType)); type.DefineField("Self", type, F.Public); }),
    ("IncompleteField", type => type.DefineField("Part", module.DefineType("NeverStruct", T.Public | T.Sealed, typeof(ValueType)), F.Public)),
    ("IncompleteBase", type => { type.SetParent(module.DefineType("Never.Base", T.Public)); type.DefineConstructor(M.Public, 0, []).GetILGenerator().Emit(Ret); }),
    ("SpanField", type => type.DefineField("Span", typeof(Span<int>), F.Public)),
    ("Unplaced", type => { type.SetCustomAttribute(Attribute<StructLayoutAttribute>(LayoutKind.Explicit)); type.DefineField("Loose", typeof(int), F.Public); }),
    ("Duplicate", type => module.DefineType("Duplicate")),
];
foreach (var (name, spoil) in flaws)
{
    Show(name, () =>
    {
        TypeBuilder builder = module.DefineType(name, T.Public);
        spoil(builder);
        return builder.CreateType();
    });
}

Show("proxy", () =>
{
    IService service = DispatchProxy.Create<IService, Recorder>();
    int counter = 1;
    service.Name = "named";
    service.Changed += null;
    service.Bump(ref counter, out string text);
    Show("proxy throws", () => service[-1]);
    return $"{service.Name} {counter} {text} {service[4]} {service.Map(DayOfWeek.Friday)[0]} {service.Map("x")[0]} {service.Later().Result} {service is Recorder} " +
        $"{service.GetType().Assembly.GetName().Name} {service.GetType() == DispatchProxy.Create<IService, Recorder>().GetType()}";
});
Show("hidden proxy", () => DispatchProxy.Create<IHidden, Recorder>());
Show("class proxy", () => DispatchProxy.Create<Shape, Recorder>());

static CustomAttributeBuilder Tag(string text) =>
    new(typeof(TagAttribute).GetConstructors()[0], [text, typeof(List<Dot>)], [typeof(TagAttribute).GetProperty("Days")!], [new[] { DayOfWeek.Monday }]);

static CustomAttributeBuilder Attribute<TAttribute>(params object[] arguments) => new(typeof(TAttribute).GetConstructor(Type.GetTypeArray(arguments))!, arguments);

static void Describe(Type type)
{
    Console.WriteLine($"{type} : {type.BaseType}, {type.Attributes}, {string.Join(" ", type.GetCustomAttributes(false))}");
    foreach (MemberInfo member in type.GetMembers(Declared))
    {
        object? flags = member switch { MethodBase method => method.Attributes, FieldInfo field => field.Attributes, _ => null };
        Console.WriteLine($"  {member} {member.MetadataToken:x} {flags} {string.Join(" ", member.GetCustomAttributesData())}");
    }
}

static void Show(string name, Func<object?> run)
{
    Console.Write($"{name}: ");
    try { Console.WriteLine(run()); }
    catch (Exception e) { Console.WriteLine($"{e.GetBaseException().GetType().Name} {e.GetBaseException().Message}"); }
}

public abstract class Shape
{
    private readonly string name;

    protected Shape(string name) => this.name = name;

    public static void Note(string text) => Console.Write($"[{text}] ");

    public abstract double Area();

    public override string ToString() => $"{name} of {Area()}";

    private static int Secret() => 1;
}

public sealed class Dot() : Shape("dot")
{
    public override double Area() => 0;
}

public class Locked
{
    public sealed override string ToString() => "locked";
}

class Hidden;

interface IHidden;

public interface IMapper
{
    TItem[] Map<TItem>(TItem item);
}

public interface IService : IMapper
{
    event Action? Changed;

    string Name { get; set; }

    long this[int index] { get; }

    void Bump(ref int counter, out string text);

    Task<int> Later();
}

public class Recorder : DispatchProxy
{
    private object? name;

    protected override object? Invoke(MethodInfo? method, object?[]? arguments)
    {
        Shape.Note($"{method}");
        switch (method!.Name, arguments)
        {
            case ("set_Name", [var value]): return name = value;
            case ("get_Name", _): return name;
            case ("get_Item", [int index]): return index >= 0 ? 1L << index : throw new InvalidEnumArgumentException("negative");
            case ("Bump", [int counter, _]): (arguments[0], arguments[1]) = (counter + 1, "bumped"); return null;
            case ("Later", _): return Task.FromResult(5);
            case ("Map", [var item]):
                var array = Array.CreateInstance(method.GetGenericArguments()[0], 1);
                array.SetValue(item, 0);
                return array;
            default: return null;
        }
    }
}

public sealed class TagAttribute(string text, Type type) : Attribute
{
    public DayOfWeek[] Days { get; set; } = [];

    public override string ToString() => $"<{text} {type} {Days[0]}>";
}

static class Building
{
    public static MethodBuilder Method(this TypeBuilder type, string name, M attributes, Type? result, Type[] parameters, Action<ILGenerator> write)
    {
        MethodBuilder method = type.DefineMethod(name, attributes, result, parameters);
        write(method.GetILGenerator());
        return method;
    }

    public static object? Call(this Type type, string name, params object[] arguments) => type.GetMethod(name)!.Invoke(null, arguments);

    public static ILGenerator Do(this ILGenerator il, OpCode code, object? operand = null)
    {
        switch (operand)
        {
            case string text: il.Emit(code, text); break;
            case Type type: il.Emit(code, type); break;
            case MethodInfo method: il.Emit(code, method); break;
            case ConstructorInfo constructor: il.Emit(code, constructor); break;
            case FieldInfo field: il.Emit(code, field); break;
            default: il.Emit(code); break;
        }
        return il;
    }
}
