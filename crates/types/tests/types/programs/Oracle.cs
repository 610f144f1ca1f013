// Prints what CoreCLR makes of an assembly's types, one fact to a line: its kind, its subjects, then the answer.
// Usage: Oracle (calls | maps) ASSEMBLY. With `calls`, every virtual method is called to see which one throws.
#nullable disable
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

static unsafe class Oracle
{
    const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.DeclaredOnly;
    const int HeaderSize = 8;
    static readonly Type[] Arguments = [typeof(byte), typeof(long), typeof(string), typeof(object), typeof(Int128), typeof((string, byte))];
    static readonly StreamWriter Output = new(Console.OpenStandardOutput());
    static readonly Dictionary<Type, int> Numbers = [];

    ref struct AfterByte<T> where T : allows ref struct { public byte Byte = 0; public T Value = default; public AfterByte() { } }

    static void Main(string[] args)
    {
        var assembly = File.Exists(args[1]) ? Assembly.LoadFrom(args[1]) : Assembly.Load(args[1]);
        var types = LoadableTypes(assembly).SelectMany(Instantiations).ToList();
        var interfaces = types.Where(type => type.IsInterface).Concat(types.SelectMany(type => type.GetInterfaces())).Distinct().ToList();
        foreach (var type in types)
        {
            Fact("interfaces", type, string.Join(" ", type.GetInterfaces().Distinct().Select(Number)));
            if (type.IsInterface || type == typeof(void)) continue;
            Layout(type);
            if (args[0] == "calls") Calls(type, interfaces); else Maps(type);
        }
        Casts(types, interfaces);
        Output.Flush();
    }

    static IEnumerable<Type> LoadableTypes(Assembly assembly)
    {
        try { return assembly.GetTypes().Where(type => type.Name != "__Canon"); }
        catch (ReflectionTypeLoadException partial) { return partial.Types.OfType<Type>(); }
    }

    static IEnumerable<Type> Instantiations(Type type)
    {
        if (!type.IsGenericTypeDefinition) return [type];
        var instances = new List<Type>();
        for (int first = 0; first < Arguments.Length; first++)
        {
            var arguments = type.GetGenericArguments().Select((_, index) => Arguments[(first + index) % Arguments.Length]);
            try { instances.Add(type.MakeGenericType([.. arguments])); }
            catch (Exception unmet) when (unmet is ArgumentException or TypeLoadException) { }
        }
        return instances;
    }

    static void Layout(Type type)
    {
        foreach (var field in type.GetFields(Declared))
            Fact("offset", type, field.MetadataToken, Offset(field) + (type.IsValueType ? 0 : HeaderSize));
        if (!type.IsValueType)
        {
            // MethodTable.BaseSize also counts the word before the object.
            if (type != typeof(string)) Fact("object size", type, ((int*)type.TypeHandle.Value)[1] - 8);
            return;
        }
        Fact("size", type, RuntimeHelpers.SizeOf(type.TypeHandle));
        if (type == typeof(TypedReference)) return;
        try { Fact("alignment", type, Offset(typeof(AfterByte<>).MakeGenericType(type).GetField("Value"))); }
        catch (InvalidProgramException) { } // CoreCLR aligns a three-byte automatic inline array to 3, then rejects that.
        var hasReferences = typeof(RuntimeHelpers).GetMethod("IsReferenceOrContainsReferences").MakeGenericMethod(type);
        Fact("references", type, hasReferences.CreateDelegate<Func<bool>>()());
        if (type.IsByRefLike || type.IsDefined(typeof(InlineArrayAttribute))) return;
        var bitwise = typeof(ValueType).GetMethod("CanCompareBitsOrUseFastGetHashCode", BindingFlags.NonPublic | BindingFlags.Static);
        try { Fact("bitwise", type, ((delegate*<nint, bool>)bitwise.MethodHandle.GetFunctionPointer())(type.TypeHandle.Value)); }
        catch (NotSupportedException) { Fact("bitwise", type, false); }
    }

    // No API gives a managed offset. It is the low 27 bits of a FieldDesc's last word.
    static int Offset(FieldInfo field) => ((int*)field.FieldHandle.Value)[3] & 0x7FF_FFFF;

    static IEnumerable<MethodInfo> Virtuals(Type type) => type.GetMethods(Declared | BindingFlags.Static).Where(method => method.IsVirtual);

    static void Maps(Type type)
    {
        foreach (var map in type.GetInterfaces().Select(type.GetInterfaceMap))
            foreach (var (declared, target) in map.InterfaceMethods.Zip(map.TargetMethods))
                if (declared.IsVirtual && !declared.IsFinal && target != null)
                    Fact("dispatch", type, declared, target.IsAbstract ? "abstract" : Text(target));
        foreach (var method in Virtuals(type).Where(method => !method.IsAbstract && !method.IsGenericMethod))
            Fact("dispatch", type, method.GetBaseDefinition(), method);
    }

    static void Calls(Type type, List<Type> interfaces)
    {
        if (type.IsAbstract || type.IsByRefLike || type.IsSubclassOf(typeof(Delegate))) return;
        var owners = interfaces.Where(candidate => candidate.IsAssignableFrom(type)).ToList();
        for (var ancestor = type; ancestor != null; ancestor = ancestor.BaseType) owners.Add(ancestor);
        foreach (var owner in owners.Where(owner => owner.Assembly == type.Assembly))
            foreach (var method in Virtuals(owner).Where(method => !method.IsPrivate))
                Fact("call", type, method, Call(type, method.IsGenericMethod ? method.MakeGenericMethod(typeof(int)) : method));
    }

    // The token of the method that ran and, if it threw its own type as `Data["owner"]`, that type.
    static string Call(Type type, MethodInfo method)
    {
        var caller = new DynamicMethod("Caller", null, [typeof(object)], type.Module, skipVisibility: true);
        var il = caller.GetILGenerator();
        if (!method.IsStatic) il.Emit(OpCodes.Ldarg_0);
        foreach (var parameter in method.GetParameters()) il.Emit(OpCodes.Ldloc, il.DeclareLocal(parameter.ParameterType));
        if (method.IsStatic) il.Emit(OpCodes.Constrained, type);
        il.Emit(method.IsStatic ? OpCodes.Call : OpCodes.Callvirt, method);
        if (method.ReturnType != typeof(void)) il.Emit(OpCodes.Pop);
        il.Emit(OpCodes.Ret);
        try { caller.CreateDelegate<Action<object>>()(RuntimeHelpers.GetUninitializedObject(type)); return "returned"; }
        catch (System.Runtime.AmbiguousImplementationException) { return "ambiguous"; }
        catch (EntryPointNotFoundException) { return "abstract"; }
        catch (Exception thrown)
        {
            var frames = new System.Diagnostics.StackTrace(thrown).GetFrames().Select(frame => frame.GetMethod());
            var ran = frames.Where(frame => frame?.DeclaringType is { } owner && owner.Module == type.Module && owner != typeof(Oracle)).ToList();
            if (ran.Count == 0) return thrown.GetType().Name;
            return ran[^1].MetadataToken + (ran.Count == 1 && thrown.Data["owner"] is Type owner ? " of " + Number(owner) : "");
        }
    }

    static void Casts(List<Type> types, List<Type> interfaces)
    {
        var elements = types.Where(type => !type.IsByRefLike && type != typeof(void) && (!type.IsValueType || RuntimeHelpers.SizeOf(type.TypeHandle) < 1000));
        var some = elements.Where((type, index) => type.IsPrimitive || index % (types.Count / 100 + 1) == 0).Concat(Arguments).Distinct().ToList();
        Type[] generics = [typeof(IEnumerable<>), typeof(IList<>), typeof(Action<>), typeof(IComparer<>), typeof(List<>)];
        var built = some.SelectMany(type => generics.Select(generic => generic.MakeGenericType(type))
            .Concat([type.MakeArrayType(), type.MakeArrayType(1), type.MakeArrayType(2), type.MakeArrayType().MakeArrayType(), type.MakePointerType().MakeArrayType()]));
        var all = types.Concat(interfaces).Concat(built).Concat([typeof(object), typeof(Array), typeof(ValueType), typeof(Enum)]).Distinct().ToList();
        // Every pair for a small assembly, and a sample of the targets for a large one.
        var targets = all.Where((_, index) => all.Count < 3000 || index % 11 == 0).ToList();
        Fact("targets", string.Join(" ", targets.Select(Number)));
        foreach (var source in all) Fact("casts", source, string.Join(" ", targets.Where(target => target.IsAssignableFrom(source)).Select(Number)));
    }

    static void Fact(params object[] parts) => Output.WriteLine(string.Join('\t', parts.Select(Text)));

    static string Text(object part) => part switch
    {
        Type type => $"{Number(type)}",
        MethodInfo method => $"{method.MetadataToken} of {Number(method.DeclaringType)}",
        bool truth => truth ? "true" : "false",
        _ => $"{part}",
    };

    // A type is spelled out once, then known by its number.
    static int Number(Type type)
    {
        if (Numbers.TryAdd(type, Numbers.Count)) Fact("type", type.AssemblyQualifiedName);
        return Numbers[type];
    }
}
