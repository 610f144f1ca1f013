// Child processes with their streams and exit codes, anonymous pipes, mapped files, a file watcher and named mutexes.
using System.ComponentModel;
using System.Diagnostics;
using System.IO.MemoryMappedFiles;
using System.IO.Pipes;

static void Show(string label, Func<object?> compute)
{
    try { Console.WriteLine($"{label}: {compute()}"); }
    catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name} {(e as Win32Exception)?.NativeErrorCode}"); }
}

static Process Shell(string script) => Process.Start(new ProcessStartInfo("/bin/sh", ["-c", script])
{
    RedirectStandardInput = true, RedirectStandardOutput = true, RedirectStandardError = true,
    WorkingDirectory = "/usr", Environment = { ["GREETING"] = "héllo" },
})!;

using (Process child = Shell("read line; echo \"$GREETING $line from $PWD\"; echo oops >&2; exit 7"))
{
    child.StandardInput.WriteLine("world");
    Show("output", () => child.StandardOutput.ReadLine() + "|" + child.StandardError.ReadLine());
    child.WaitForExit();
    Show("exit code", () => child.ExitCode);
}
using (Process child = Shell("read line"))
{
    child.PriorityClass = ProcessPriorityClass.Idle;
    Show("running", () => $"{child.WaitForExit(10)} {child.PriorityClass} {child.ProcessorAffinity != 0} {(DateTime.Now - child.StartTime).Duration().TotalMinutes < 5}");
    child.Kill();
    await child.WaitForExitAsync();
    Show("killed", () => child.ExitCode);
}
Show("no program", () => Process.Start("/no/such/program"));
Show("no folder", () => Process.Start(new ProcessStartInfo("/bin/true") { WorkingDirectory = "/no/such/folder" }));
Show("many", () => Enumerable.Range(0, 8).Select(code => Shell($"exit {code}")).ToList().Sum(child => { child.WaitForExit(); return child.ExitCode; }));

using (var writer = new AnonymousPipeServerStream(PipeDirection.Out))
using (var reader = new AnonymousPipeClientStream(PipeDirection.In, writer.ClientSafePipeHandle))
{
    var bytes = new byte[3];
    Task reading = reader.ReadExactlyAsync(bytes).AsTask();
    writer.Write([1, 2, 3]);
    await reading;
    Show("pipe", () => $"{Convert.ToHexString(bytes)} {writer.OutBufferSize > 0}");
}

DirectoryInfo folder = Directory.CreateTempSubdirectory();
using (var watcher = new FileSystemWatcher(folder.FullName))
{
    var created = new TaskCompletionSource<string?>(TaskCreationOptions.RunContinuationsAsynchronously);
    watcher.Created += (_, change) => created.TrySetResult(change.Name);
    watcher.EnableRaisingEvents = true;
    string path = Path.Join(folder.FullName, "mapped");
    using (var file = MemoryMappedFile.CreateFromFile(path, FileMode.CreateNew, null, 8))
    using (MemoryMappedViewAccessor view = file.CreateViewAccessor())
        view.Write(2, 0x01020304);
    Console.WriteLine($"watched: {await created.Task} {Convert.ToHexString(File.ReadAllBytes(path))}");
}
folder.Delete(recursive: true);

static T OnThread<T>(Func<T> work) { T result = default!; var thread = new Thread(() => result = work()); thread.Start(); thread.Join(); return result; }

string name = "kiln-test-" + Environment.ProcessId;
Show("not there", () => Mutex.TryOpenExisting(name, out _));
using (var first = new Mutex(true, name, out bool isFirstNew))
using (var second = new Mutex(true, name, out bool isSecondNew))
{
    Show("created", () => $"{isFirstNew} {isSecondNew}");
    Show("held", () => $"{OnThread(() => second.WaitOne(10))} {second.WaitOne(0)}");
    first.ReleaseMutex();
    first.ReleaseMutex();
    Show("not held", () => { first.ReleaseMutex(); return null; });
    Show("taken", () => OnThread(() => second.WaitOne()));
    Show("abandoned", () => first.WaitOne());
    first.ReleaseMutex();
    Show("with others", () => WaitHandle.WaitAny([first, new ManualResetEvent(true)]));
    Show("other scopes", () => $"{Mutex.TryOpenExisting(@"Global\" + name, out _)} {Mutex.TryOpenExisting(name, new NamedWaitHandleOptions(), out _)}");
}
Show("gone", () => Mutex.OpenExisting(name));
Show("bad name", () => new Mutex(false, "a/b"));
Show("long name", () => new Mutex(false, new string('n', 300)));
