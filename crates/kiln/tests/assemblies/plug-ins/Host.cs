// Loads plug-ins from the folder that its argument names: "one" and "two" hold a version each of Plugin and Helper,
// and "shared" holds the other libraries.
using System.Collections;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using Contract;

class Folder(string name, bool collectible = false) : AssemblyLoadContext(name, collectible)
{
    protected override Assembly? Load(AssemblyName name)
    {
        if (!name.Name!.StartsWith("System", StringComparison.Ordinal) && name.Name != "Contract")
            Console.WriteLine($"  {Name} is asked for {name}");
        string path = Host.In(Name!, name.Name);
        return File.Exists(path) ? LoadFromAssemblyPath(path) : null;
    }
}

class Answering(Func<AssemblyName, Assembly?> answer) : AssemblyLoadContext
{
    protected override Assembly? Load(AssemblyName name) => name.Name is "Helper" or "Absent" ? answer(name) : null;
}

static class Host
{
    static string root = "";

    public static string In(string folder, string name) => Path.Combine(root, folder, name + ".dll");

    static string Text(Exception e) => $"{e.GetType().Name} {e.HResult:X} {e.Message}"
        + e switch { FileNotFoundException f => $" [{f.FileName}]", FileLoadException f => $" [{f.FileName}]", BadImageFormatException f => $" [{f.FileName}]", _ => "" }
        + (e.InnerException is { } inner ? " <- " + Text(inner) : "");

    static void Show(string label, Func<object?> get)
    {
        string text;
        try { text = get() switch { IEnumerable items and not string => string.Join(", ", items.Cast<object>()), var other => $"{other ?? "null"}" }; }
        catch (Exception e) { text = Text(e); }
        Console.WriteLine($"{label}: {text.Replace(root, "ROOT").Replace("\n", "\\n")}");
    }

    static IPlugin Worker(Assembly plugin) => (IPlugin)plugin.CreateInstance("Plugin.Worker")!;

    static object? Call(Assembly plugin, string method, params object[] arguments) =>
        plugin.GetType("Plugin.Worker")!.GetMethod(method)!.Invoke(null, BindingFlags.DoNotWrapExceptions, null, arguments, null);

    static void Main(string[] args)
    {
        root = args[0];
        AppDomain.CurrentDomain.AssemblyLoad += (_, e) =>
        {
            if (e.LoadedAssembly.GetName().Name is "Plugin" or "Helper")
                Console.WriteLine($"  loaded {e.LoadedAssembly.FullName}");
        };
        TwoVersions();
        WithoutItsLibrary();
        Callbacks();
        BadFiles();
        DependencyLists();
        Changed();
        Unloading();
        Threads();
        DefaultContext();
    }

    static void TwoVersions()
    {
        Folder one = new("one"), two = new("two");
        Assembly first = one.LoadFromAssemblyPath(In("one", "Plugin")), second = two.LoadFromAssemblyName(new("Plugin"));
        foreach (Assembly plugin in new[] { first, second, first })
        {
            Show("files", () => new[] { plugin.Location, plugin.ManifestModule.Name, plugin.ManifestModule.FullyQualifiedName, plugin.ManifestModule.ScopeName });
            IPlugin worker = Worker(plugin);
            Show("name", () => worker.Name);
            Show("work", () => worker.Work(21));
            Show("context", () => AssemblyLoadContext.GetLoadContext(plugin)!.Name);
            Show("types", () => plugin.GetExportedTypes());
            Show("derived", () => ((Shape)plugin.CreateInstance("plugin.SQUARE", ignoreCase: true)!).Describe());
            Show("attribute", () => plugin.GetType("Plugin.Square")!.GetCustomAttributes(false));
            Show("generic", () => Call(plugin, "Points"));
            Show("throws", () => Call(plugin, "Fail"));
            try { Call(plugin, "Fail"); }
            catch (Exception e) { Show("where", () => e.StackTrace!.Split('\n')[0]); }
            Show("finds its own", () => Call(plugin, "Finds", "Plugin.Point[]"));
            Show("finds its library's", () => Call(plugin, "Finds", "Helper.Scaler, Helper"));
            Show("loads", () => new[] { Call(plugin, "Loads", "Helper"), Call(plugin, "Loads", "Contract") });
        }
        Show("distinct", () => first.GetType("Plugin.Worker") != second.GetType("Plugin.Worker"));
        Show("contents", () => two.Assemblies.Select(assembly => assembly.GetName().Name).Order());
        Show("in the domain", () => AppDomain.CurrentDomain.GetAssemblies().Count(assembly => assembly.GetName().Name == "Plugin"));
        Show("again", () => one.LoadFromAssemblyPath(In("one", "Plugin")) == first);
        Show("again from a stream", () => one.LoadFromStream(File.OpenRead(In("one", "Plugin"))) == first);
        Show("a newer over it", () => one.LoadFromAssemblyPath(In("two", "Plugin")));
        Show("an older over it", () => two.LoadFromAssemblyPath(In("one", "Plugin")));
        Show("a newer from a stream", () => one.LoadFromStream(File.OpenRead(In("two", "Plugin"))));
        Show("an older by name", () => two.LoadFromAssemblyName(new("pLUGIN, Version=1.5")));
        Show("a newer by name", () => one.LoadFromAssemblyName(new("Plugin, Version=3.0.0.0")));
        Show("not in the default context", () => Assembly.Load("Plugin, Version=0.1.0.0"));
        using (two.EnterContextualReflection())
        {
            Show("contextual", () => new object?[] { Assembly.Load("Plugin"), Type.GetType("Plugin.Point, Plugin")?.Assembly == second });
            Show("by two names", () => Activator.CreateInstance("Plugin", "Plugin.Square")!.Unwrap());
        }

        Assembly copy = new AssemblyLoadContext("copy").LoadFromAssemblyPath(In("shared", "Contract"));
        Type journal = copy.GetType("Contract.Journal")!;
        journal.GetMethod("Note")!.Invoke(null, ["a copy has its own statics"]);
        Show("a copy of what was compiled", () => new object[] { journal == typeof(Journal), Journal.Entries });
        Show("the default has its own", () => AssemblyLoadContext.Default.LoadFromAssemblyPath(In("shared", "Contract")) == typeof(Shape).Assembly);
    }

    static void WithoutItsLibrary()
    {
        Assembly plugin = Assembly.Load(File.ReadAllBytes(In("one", "Plugin")));
        Show("from bytes", () => new[] { plugin.Location, plugin.ManifestModule.Name, AssemblyLoadContext.GetLoadContext(plugin)!.Name });
        IPlugin worker = Worker(plugin);
        Show("what needs nothing", () => worker.Name);
        Show("what needs it", () => worker.Work(1));
        Show("a type that needs it", () => plugin.GetType("Plugin.Tuned"));
        Show("or else", () => plugin.GetType("Plugin.Tuned", throwOnError: true));
        Show("an attribute that needs it", () => plugin.GetType("Plugin.Square")!.GetCustomAttributes(false));
        Show("exported types", plugin.GetExportedTypes);
        try { plugin.GetTypes(); }
        catch (ReflectionTypeLoadException e)
        {
            Show("all types", () => Text(e));
            Show("those that load", () => e.Types.Select(type => type?.Name ?? "null"));
        }
        Assembly file = Assembly.LoadFile(In("two", "Plugin"));
        Show("a file", () => new object?[] { file == Assembly.LoadFile(In("two", "Plugin")), AssemblyLoadContext.GetLoadContext(file)!.Name });
        Show("its name", () => AssemblyName.GetAssemblyName(In("two", "Helper")));
    }

    static void Callbacks()
    {
        var context = new AssemblyLoadContext("events");
        Assembly plugin = context.LoadFromAssemblyPath(In("two", "Plugin"));
        context.Resolving += (sender, name) => { Console.WriteLine($"  {sender.Name} resolves {name}"); return null; };
        Func<AssemblyLoadContext, AssemblyName, Assembly?> byDefault = (sender, name) => { Console.WriteLine($"  {sender.Name} resolves {name}"); return null; };
        ResolveEventHandler byDomain = (_, e) =>
        {
            Console.WriteLine($"  the domain resolves {e.Name} for {e.RequestingAssembly?.GetName().Name}");
            GC.Collect();
            return e.Name.StartsWith("Helper") ? context.LoadFromAssemblyPath(In("two", "Helper")) : null;
        };
        AssemblyLoadContext.Default.Resolving += byDefault;
        AppDomain.CurrentDomain.AssemblyResolve += byDomain;
        Show("found by the last event", () => Worker(plugin).Work(4));
        Show("found by none", () => context.LoadFromAssemblyName(new("Absent")));
        Show("a type found by none", () => Type.GetType("A, Absent, Version=1.2"));
        Show("too new", () => Assembly.Load("Contract, Version=2.0.0.1"));
        Show("a satellite", () => plugin.GetSatelliteAssembly(new("fr")));
        AssemblyLoadContext.Default.Resolving -= byDefault;
        AppDomain.CurrentDomain.AssemblyResolve -= byDomain;

        Func<AssemblyName, Assembly?>[] answers =
        [
            _ => throw new FormatException("no"),
            _ => throw new InvalidOperationException("no"),
            _ => throw new Exception("no"),
            _ => throw new FileNotFoundException("no"),
            _ => throw new FileLoadException("no"),
            _ => throw new BadImageFormatException("no"),
            _ => typeof(Shape).Assembly,
            _ => new AssemblyLoadContext(null).LoadFromAssemblyPath(In("one", "Helper")),
            _ => new AssemblyLoadContext(null, isCollectible: true).LoadFromAssemblyPath(In("two", "Helper")),
        ];
        foreach (var answer in answers)
        {
            Show("a bad answer", () => new Answering(answer).LoadFromAssemblyName(new("Helper, Version=2.0.0.0")));
            Show("to running code", () => Worker(new Answering(answer).LoadFromAssemblyPath(In("two", "Plugin"))).Work(1));
        }
        foreach (var answer in answers[..4])
        {
            ResolveEventHandler handler = (_, e) => answer(new(e.Name));
            AppDomain.CurrentDomain.AssemblyResolve += handler;
            Show("the domain throws", () => new AssemblyLoadContext(null).LoadFromAssemblyName(new("Helper")));
            AppDomain.CurrentDomain.AssemblyResolve -= handler;
        }
    }

    static void BadFiles()
    {
        byte[] bytes = File.ReadAllBytes(In("one", "Plugin"));
        File.WriteAllText(In(".", "text"), "This is no assembly, though it is long enough to hold the start of one.");
        File.WriteAllBytes(In(".", "empty"), []);
        File.WriteAllBytes(In(".", "cut"), bytes[..700]);
        Directory.CreateDirectory(In(".", "folder"));
        foreach (string name in new[] { "absent", "absent/too", "text", "empty", "cut", "folder" })
        {
            Show(name, () => new AssemblyLoadContext(null).LoadFromAssemblyPath(In("", name)));
        }
        Show("for reference only", () => Assembly.LoadFrom(In("shared", "Surface")));
        Show("relative", () => AssemblyLoadContext.Default.LoadFromAssemblyPath("Plugin.dll"));
        Show("LoadFrom", () => Assembly.LoadFrom(In("", "absent")));
        Show("LoadFile", () => Assembly.LoadFile(In("", "absent")));
        Show("bytes", () => Assembly.Load([1, 2, 3]));
        Show("cut bytes", () => Assembly.Load(bytes[..700]));
        Show("no name", () => Assembly.Load(new AssemblyName()));
        Show("a path for a name", () => Assembly.Load(new AssemblyName { Name = In("one", "Plugin") }));
    }

    static void DependencyLists()
    {
        string list = Path.ChangeExtension(In("one", "Plugin"), "deps.json"), specific = In("one/runtimes/unix/lib", "Helper");
        Directory.CreateDirectory(Path.GetDirectoryName(specific)!);
        Array.ForEach([specific, In("one", "Stray"), Path.Combine(root, "one/runtimes/unix/libfast.so")], path => File.WriteAllText(path, ""));
        string?[] texts =
        [
            null,
            """
            { "runtimeTarget": { "name": "t" }, "libraries": { "Helper/1": { "type": "package", "sha512": "" } },
              "targets": { "t": { "Helper/1": { "runtime": { "lib/net8.0/Helper.dll": {}, "lib/net8.0/Absent.dll": {} } } } } }
            """,
            """
            { "runtimeTarget": { "name": "t" }, "libraries": { "Helper/1": { "type": "package", "sha512": "" } },
              "targets": { "t": { "Helper/1": { "runtime": { "Helper.dll": {} }, "runtimeTargets": {
                "runtimes/win/lib/Helper.dll": { "rid": "win", "assetType": "runtime" },
                "runtimes/unix/lib/Helper.dll": { "rid": "unix", "assetType": "runtime" },
                "runtimes/unix/libfast.so": { "rid": "unix", "assetType": "native" } } } } } }
            """,
        ];
        foreach (string? text in texts)
        {
            if (text is not null)
                File.WriteAllText(list, text, System.Text.Encoding.UTF8);
            var resolver = new AssemblyDependencyResolver(In("one", "Plugin"));
            Show("resolved", () => new[] { "helper", "Stray", "Absent", "Plugin" }.Select(name => resolver.ResolveAssemblyToPath(new(name))).Append(resolver.ResolveUnmanagedDllToPath("fast")));
        }
        File.WriteAllText(list, "{");
        Show("a broken list", () => { try { return new AssemblyDependencyResolver(In("one", "Plugin")); } catch (InvalidOperationException e) { return e.Message.Split("Detailed")[0]; } });
        File.Delete(list);
        Show("no component", () => new AssemblyDependencyResolver(In("one", "Absent")));
    }

    static void Changed()
    {
        Assembly late = new AssemblyLoadContext(null).LoadFromAssemblyPath(In("shared", "Late"));
        foreach (string name in new[] { "Incomplete", "OfWhatIsGone", "OfWhatIsSealed" })
        {
            Show(name, () => late.GetType(name, throwOnError: true));
        }
        foreach (MethodInfo method in late.GetType("Uses")!.GetMethods(BindingFlags.Public | BindingFlags.Static))
        {
            Show(method.Name, () => method.Invoke(null, BindingFlags.DoNotWrapExceptions, null, null, null));
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference UseAndUnload()
    {
        var context = new Folder("two", collectible: true);
        context.Unloading += _ => Console.WriteLine("  unloading");
        Assembly plugin = context.LoadFromAssemblyName(new("Plugin"));
        Type point = plugin.GetType("Plugin.Point")!, list = typeof(List<>).MakeGenericType(point);
        Show("collectible", () => new[] { plugin.IsCollectible, point.IsCollectible, list.IsCollectible, list.GetMethod("Clear")!.IsCollectible, typeof(Shape).IsCollectible });
        Show("work", () => Worker(plugin).Work(5));
        context.Unload();
        Show("afterwards", () => context.LoadFromAssemblyPath(In("shared", "Contract")));
        return new(context, trackResurrection: true);
    }

    static void Unloading()
    {
        WeakReference[] contexts = [UseAndUnload(), UseAndUnload(), UseAndUnload()];
        for (int i = 0; i < 10; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        Show("most are gone", () => contexts.Count(context => context.IsAlive) < 2);
        Show("never", () => { new Folder("one").Unload(); return null; });
    }

    static void Threads()
    {
        var context = new AssemblyLoadContext("threads");
        context.Resolving += (sender, name) => { GC.Collect(); return sender.LoadFromAssemblyPath(In("one", name.Name!)); };
        int total = 0;
        Thread[] threads = [.. Enumerable.Range(1, 8).Select(n => new Thread(() =>
            Interlocked.Add(ref total, Worker(context.LoadFromAssemblyName(new("Plugin"))).Work(n))))];
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());
        Show("threads", () => total);
    }

    static void DefaultContext()
    {
        Assembly plugin = Assembly.LoadFrom(In("one", "Plugin"));
        Show("its library lies beside it", () => Worker(plugin).Work(8));
        Show("now by name", () => Assembly.Load(plugin.FullName!) == plugin);
        Show("and for any context", () => new AssemblyLoadContext(null).LoadFromAssemblyName(plugin.GetName()) == plugin);
        foreach (AssemblyLoadContext context in new[] { new AssemblyLoadContext(null), AssemblyLoadContext.Default })
        {
            string[] names = ["Late", "Late, Version=0.0.0.0"];
            Array.ForEach(names, name => Show("too early", () => context.LoadFromAssemblyName(new(name))));
            context.LoadFromAssemblyPath(In("shared", "Late"));
            Array.ForEach([.. names, "Late, Version=0.0"], name => Show("a miss is remembered", () => context.LoadFromAssemblyName(new(name))));
        }
        Show("another version", () => Assembly.LoadFrom(In("two", "Plugin")));
        Show("references", () => plugin.GetReferencedAssemblies());
    }
}
