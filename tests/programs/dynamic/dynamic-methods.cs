// DynamicMethod: operands of every kind, exception clauses, delegates, invocation, invalid IL and collection.
using System.Diagnostics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using static System.Reflection.Emit.OpCodes;

const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;
MethodInfo note = typeof(Host).GetMethod(nameof(Host.Note))!;

Show("supported", () => $"{RuntimeFeature.IsDynamicCodeSupported} {RuntimeFeature.IsSupported("IsDynamicCodeSupported")}");

Show("strings", () =>
{
    var make = Make<Func<string>>(il => il.Do(Ldstr, "a literal \ud800").Do(Ret));
    return $"{make().Length} {ReferenceEquals(make(), make())}";
});
Show("locals", () => Make<Func<int, string>>(il =>
{
    foreach (Type type in new[] { typeof(Pair), typeof(List<Pair>), typeof(int[,]), typeof(DayOfWeek?), typeof(byte*), typeof(Span<int>) })
    {
        il.DeclareLocal(type);
    }
    il.DeclareLocal(typeof(int).MakeByRefType(), pinned: true);
    il.Emit(Ldloca_S, (byte)0);
    il.Do(Ldarg_0).Do(Stfld, typeof(Pair).GetField("Number")!);
    il.Do(Newobj, typeof(List<Pair>).GetConstructor([])!).Do(Stloc_1);
    il.Do(Ldloc_1).Do(Ldloc_0).Do(Callvirt, typeof(List<Pair>).GetMethod("Add")!);
    il.Do(Ldloc_1).Do(Call, typeof(Host).GetMethod(nameof(Host.Join))!.MakeGenericMethod(typeof(Pair)));
    il.Do(Ldloc_3).Do(Box, typeof(DayOfWeek?)).Do(Call, typeof(string).GetMethod("Concat", [typeof(object), typeof(object)])!).Do(Ret);
})(7));
Show("arrays", () => Make<Func<int>>(il =>
{
    Type grid = typeof(int[,]);
    il.Do(Ldc_I4_2).Do(Ldc_I4_3).Do(Newobj, grid.GetConstructor([typeof(int), typeof(int)])!);
    il.Do(Dup).Do(Ldc_I4_1).Do(Ldc_I4_2).Do(Ldc_I4_8).Do(Call, grid.GetMethod("Set")!);
    il.Do(Ldc_I4_1).Do(Ldc_I4_2).Do(Call, grid.GetMethod("Get")!).Do(Ret);
})());
Show("tokens", () => string.Join(" ",
    Make<Func<Type>>(il => il.Do(Ldtoken, typeof(Dictionary<,>)).Do(Call, typeof(Type).GetMethod("GetTypeFromHandle")!).Do(Ret))(),
    MethodBase.GetMethodFromHandle(Make<Func<RuntimeMethodHandle>>(il => il.Do(Ldtoken, note).Do(Ret))()),
    FieldInfo.GetFieldFromHandle(Make<Func<RuntimeFieldHandle>>(il => il.Do(Ldtoken, typeof(Pair).GetField("Text")!).Do(Ret))())));
Show("statics", () => Make<Func<int>>(il =>
{
    FieldInfo count = typeof(Counter<Pair>).GetField("Count")!;
    il.Do(Ldsfld, count).Do(Ldc_I4_1).Do(Add).Do(Stsfld, count).Do(Ldsfld, count).Do(Ret);
})() + " " + Counter<Pair>.Count);
Show("constrained", () => Make<Func<Pair, string>>(il =>
{
    il.Emit(Ldarga_S, (byte)0);
    il.Do(Constrained, typeof(Pair)).Do(Callvirt, typeof(object).GetMethod("ToString")!).Do(Ret);
})(new Pair { Number = 1, Text = "one" }));
Show("calli", () => Make<Func<Pair, Pair>>(il =>
{
    il.Do(Ldarg_0).Do(Ldftn, typeof(Host).GetMethod(nameof(Host.Twice))!);
    il.EmitCalli(Calli, CallingConventions.Standard, typeof(Pair), [typeof(Pair)], null);
    il.Emit(Ret);
})(new Pair { Number = 2, Text = "ab" }));
Show("EmitCall", () => Make<Func<double, double>>(il =>
{
    il.Emit(Ldarg_0);
    il.EmitCall(Call, typeof(Math).GetMethod("Sqrt")!, null);
    il.Emit(Ret);
})(6.25));
Show("closure", () => Make<Func<string, Func<string>>>(il => il.Do(Ldarg_0).Do(Dup).Do(Ldvirtftn, typeof(object).GetMethod("ToString")!)
    .Do(Newobj, typeof(Func<string>).GetConstructors()[0]).Do(Ret))("kept")());
Show("switch", () =>
{
    var pick = Make<Func<int, long>>(il =>
    {
        Label[] labels = [il.DefineLabel(), il.DefineLabel(), il.DefineLabel()];
        il.Do(Ldarg_0).Emit(OpCodes.Switch, labels);
        il.Do(Ldc_I4_M1).Do(Conv_I8).Do(Ret);
        foreach (var (index, label) in labels.Index())
        {
            il.MarkLabel(label);
            il.Emit(Ldc_I8, 1L << 20 * index);
            il.Emit(Ret);
        }
    });
    return string.Join(" ", Enumerable.Range(-1, 5).Select(pick));
});
Show("localloc", () => Make<Func<int, int>>(il => il.Do(Ldarg_0).Do(Localloc).Do(Dup).Do(Ldc_I4_5).Do(Stind_I4).Do(Ldind_I4).Do(Ret))(64));
Show("overflow", () => Make<Func<int, int>>(il => il.Do(Ldarg_0).Do(Dup).Do(Mul_Ovf).Do(Ret))(100_000));
Show("tail", () => Make<Func<Pair, Pair>>(il => il.Do(Ldarg_0).Do(Tailcall).Do(Call, typeof(Host).GetMethod(nameof(Host.Twice))!).Do(Ret))(new Pair { Number = 4 }));

var guarded = Make<Action<Exception?>>(il =>
{
    void Note(string text) => il.Do(Ldstr, text).Do(Call, note);
    il.BeginExceptionBlock();
    il.BeginExceptionBlock();
    il.BeginExceptionBlock();
    il.Do(Ldarg_0).Do(Call, typeof(Host).GetMethod(nameof(Host.Raise))!);
    il.BeginFaultBlock();
    Note("fault");
    il.EndExceptionBlock();
    il.BeginExceptFilterBlock();
    Note("filter");
    il.Do(Isinst, typeof(FormatException)).Do(Ldnull).Do(Cgt_Un);
    il.BeginCatchBlock(null);
    il.Emit(Pop);
    Note("filtered");
    il.BeginCatchBlock(typeof(ArgumentException));
    il.Emit(Pop);
    Note("rethrowing");
    il.Emit(Rethrow);
    il.EndExceptionBlock();
    il.BeginFinallyBlock();
    Note("finally");
    il.EndExceptionBlock();
    il.Emit(Ret);
});
foreach (Exception? thrown in new Exception?[] { null, new FormatException("f"), new ArgumentNullException(null, "a"), new TimeoutException("t") })
{
    Show("clauses", () => { guarded(thrown); return "returned"; });
}
Show("thrown object", () => Make<Func<object>>(il =>
{
    il.DeclareLocal(typeof(object));
    il.BeginExceptionBlock();
    il.Do(Ldstr, "not an exception").Do(Throw);
    il.BeginCatchBlock(typeof(object));
    il.Emit(Stloc_0);
    il.EndExceptionBlock();
    il.Do(Ldloc_0).Do(Ret);
})().GetType());

Show("mutual recursion", () =>
{
    DynamicMethod even = new("Even", typeof(bool), [typeof(int)]), odd = new("Odd", typeof(bool), [typeof(int)]);
    static void Define(DynamicMethod method, DynamicMethod other, OpCode atZero)
    {
        ILGenerator il = method.GetILGenerator();
        Label more = il.DefineLabel();
        il.Do(Ldarg_0).Emit(Brtrue_S, more);
        il.Do(atZero).Do(Ret).MarkLabel(more);
        il.Do(Ldarg_0).Do(Ldc_I4_1).Do(Sub).Do(Call, other).Do(Ret);
    }
    Define(even, odd, Ldc_I4_1);
    var isEven = even.CreateDelegate<Func<int, bool>>();
    Define(odd, even, Ldc_I4_0);
    return $"{isEven(10)} {isEven(7)} {odd.Invoke(null, [7])}";
});
Show("empty callee", () => Make<Action>(il => il.Do(Call, new DynamicMethod("Unwritten", null, null)).Do(Ret)).DynamicInvoke());
Show("empty", () => new DynamicMethod("Unwritten", null, null).CreateDelegate<Action>());

var swap = new DynamicMethod("Swap", typeof(int), [typeof(string), typeof(Pair).MakeByRefType()], typeof(Host));
swap.DefineParameter(2, ParameterAttributes.In, "pair");
swap.GetILGenerator().Do(Ldarg_1).Do(Ldarg_0).Do(Stfld, typeof(Pair).GetField("Text")!).Do(Ldarg_1).Do(Ldfld, typeof(Pair).GetField("Number")!).Do(Ret);
Show("described", () => $"{swap} {swap.DeclaringType is null} {swap.Module == typeof(Host).Module} {swap.GetParameters()[1]} {swap.Attributes}");
Show("anonymous", () => new DynamicMethod("", null, null).Module is var module ? $"{module.Assembly.FullName} {module.Assembly.IsDynamic} {module.ScopeName}" : "");
Show("invoke", () =>
{
    object?[] arguments = ["new", new Pair { Number = 3 }];
    return string.Join(" ", Enumerable.Range(0, 4).Select(_ => swap.Invoke(null, arguments))) + " " + arguments[1];
});
Show("invoke wrongly", () => swap.Invoke(null, [1, null]));
Show("invoke with too few", () => swap.Invoke(null, []));
Show("handle", () => swap.MethodHandle);
Show("bound", () =>
{
    Change first = swap.CreateDelegate<Change>("target"), second = swap.CreateDelegate<Change>("target"), unbound = swap.CreateDelegate<Change>(null);
    var pair = new Pair { Number = 9 };
    Change both = first + unbound;
    return $"{first(ref pair)} {pair} {first.Target} {first.Method.Name} {first.Method == swap} {first == second} {first.HasSingleTarget} " +
        $"{both(ref pair)} {pair} {both.GetInvocationList().Length} {both - unbound == first} {((Change)first.Clone()).Method.Name}";
});
Show("wrong delegate", () => swap.CreateDelegate<Action>());
Show("wrong target", () => swap.CreateDelegate<Change>(5));
Show("no delegate", () => swap.CreateDelegate(typeof(string)));
Show("variance", () => Method(typeof(string), [typeof(object)], il => il.Do(Ldstr, "variant").Do(Ret)).CreateDelegate<Func<string, object>>()(""));
Show("current method", () => Make<Func<MethodBase>>(il => il.Do(Call, typeof(MethodBase).GetMethod("GetCurrentMethod")!).Do(Ret))().Name);
Show("trace", () =>
{
    try { Make<Action<int, string>>(il => il.Do(Newobj, typeof(Exception).GetConstructor([])!).Do(Throw))(0, ""); }
    catch (Exception e) { return $"{e.StackTrace!.Split('\n')[0].Trim()} {e.TargetSite?.Name} {new StackTrace(e).GetFrame(0)!.GetMethod()?.Name}"; }
    return "";
});
Show("DynamicILInfo", () =>
{
    var method = new DynamicMethod("Raw", typeof(string), [typeof(int)], typeof(Host).Module);
    DynamicILInfo info = method.GetDynamicILInfo();
    byte[] Token(int token) => BitConverter.GetBytes(token);
    info.SetCode([0x17, 0x02, 0x5B, 0x8C, .. Token(info.GetTokenFor(typeof(int).TypeHandle)), 0x6F, .. Token(info.GetTokenFor(typeof(object).GetMethod("ToString")!.MethodHandle)), 0x0A, 0xDE, 9,
        0x26, 0x72, .. Token(info.GetTokenFor("undefined")), 0x0A, 0xDE, 0, 0x06, 0x2A], 2);
    info.SetExceptions([0x01, 16, 0, 0, 0, 0, 0, 0, 16, 16, 0, 9, .. Token(info.GetTokenFor(typeof(DivideByZeroException).TypeHandle))]);
    var locals = SignatureHelper.GetLocalVarSigHelper();
    locals.AddArguments([typeof(string), typeof(Pair)], null, null);
    info.SetLocalSignature(locals.GetSignature());
    var divide = method.CreateDelegate<Func<int, string>>();
    return $"{divide(1)} {divide(0)}";
});

(string, Action<ILGenerator>)[] mistakes =
[
    ("nothing to return", il => il.Do(Ret)),
    ("no return", il => il.Do(Ldc_I4_0)),
    ("too much", il => il.Do(Ldc_I4_0).Do(Ldc_I4_0).Do(Ret)),
    ("late mistake", il => il.Do(Ldstr, "must not run").Do(Call, note).Do(Add).Do(Ret)),
    ("no such argument", il => il.Do(Ldarg_3).Do(Ret)),
    ("no such local", il => il.Do(Ldloc_0).Do(Ret)),
    ("endfinally", il => il.Do(Endfinally)),
    ("rethrow", il => il.Do(Rethrow)),
    ("opcode", il => il.Do(Prefix1)),
    ("uneven stack", il => { Label end = il.DefineLabel(); il.Do(Ldarg_0).Emit(Brtrue, end); il.Do(Ldc_I4_0).MarkLabel(end); il.Do(Ldc_I4_0).Do(Ret); }),
    ("return in try", il => { il.BeginExceptionBlock(); il.Do(Ldc_I4_0).Do(Ret).BeginFinallyBlock(); il.EndExceptionBlock(); il.Do(Ldc_I4_0).Do(Ret); }),
    ("unmarked label", il => il.Emit(Br, il.DefineLabel())),
    ("unclosed try", il => { il.BeginExceptionBlock(); il.Emit(Nop); }),
];
foreach (var (name, write) in mistakes)
{
    foreach (bool isEager in new[] { false, true })
    {
        Show(name, () =>
        {
            var method = new DynamicMethod("Mistaken", typeof(int), [typeof(int)], isEager);
            write(method.GetILGenerator());
            var call = method.CreateDelegate<Func<int, int>>();
            Host.Note("made");
            return call(0);
        });
    }
}

Show("no access checks", () =>
{
    var method = new DynamicMethod("Intruder", typeof(int), null);
    method.GetILGenerator().Do(Ldsfld, typeof(Host).GetField("secret", Any)!).Do(Call, typeof(Host).GetMethod("Secret", Any)!).Do(Add).Do(Ret);
    return method.CreateDelegate<Func<int>>()();
});

Show("collected", () =>
{
    var survivors = new List<(int, Func<int>)>();
    var weak = new List<WeakReference>();
    long total = 0;
    for (int i = 0; i < 3000; i++)
    {
        DynamicMethod method = Method(typeof(int), [], il => { il.Emit(Ldc_I4, i); il.Emit(Ret); });
        var constant = method.CreateDelegate<Func<int>>();
        total += constant();
        weak.Add(new WeakReference(method));
        if (i % 100 == 0)
        {
            survivors.Add((i, constant));
            GC.Collect();
        }
    }
    return $"{total} {survivors.All(kept => kept.Item2() == kept.Item1)} {weak.Count(method => !method.IsAlive) > 2000}";
});

static DynamicMethod Method(Type result, Type[] parameters, Action<ILGenerator> write)
{
    var method = new DynamicMethod("Made", result, parameters, typeof(Host).Module);
    write(method.GetILGenerator());
    return method;
}

static T Make<T>(Action<ILGenerator> write) where T : Delegate
{
    MethodInfo invoke = typeof(T).GetMethod("Invoke")!;
    return Method(invoke.ReturnType, [.. invoke.GetParameters().Select(parameter => parameter.ParameterType)], write).CreateDelegate<T>();
}

static void Show(string name, Func<object?> run)
{
    Console.Write($"{name}: ");
    try { Console.WriteLine(run()); }
    catch (Exception e) { Console.WriteLine($"{e.GetType().Name} {e.GetBaseException().Message}"); }
}

public delegate int Change(ref Pair pair);

public struct Pair
{
    public int Number;
    public string? Text;

    public override readonly string ToString() => $"({Number}, {Text})";
}

public static class Counter<T>
{
    public static int Count = typeof(T).Name.Length;
}

public class Host
{
    private static readonly int secret = 42;

    public static void Note(string text) => Console.Write($"[{text}] ");

    public static string Join<T>(IEnumerable<T> items) => string.Join(", ", items);

    public static Pair Twice(Pair pair) => new() { Number = pair.Number * 2, Text = pair.Text + pair.Text };

    public static void Raise(Exception? exception) => _ = exception is null ? 0 : throw exception;

    private static int Secret() => secret + 1;
}

static class Chaining
{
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
