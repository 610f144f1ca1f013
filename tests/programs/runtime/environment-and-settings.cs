// Environment variables, AppContext, facts about the process, and leaving through Environment.Exit.
using System.Runtime.InteropServices;

static void Show(string label, object? value) => Console.WriteLine(label + ": " + (value ?? "null"));
static string? Get(string name) => Environment.GetEnvironmentVariable(name);

Show("missing", Get("KILN_TEST_UNSET") ?? Get("") ?? Get("PATH="));
Show("inherited", Get("PATH") is { Length: > 0 } path && path.Equals(Environment.GetEnvironmentVariables()["PATH"]));
Environment.SetEnvironmentVariable("KILN_TEST_ü", "a=é\0cut");
Environment.SetEnvironmentVariable("KILN_TEST_EMPTY", "");
Environment.SetEnvironmentVariable("PATH", null);
Show("set", Environment.ExpandEnvironmentVariables("%KILN_TEST_ü%|%KILN_TEST_EMPTY%|%PATH%"));
var all = Environment.GetEnvironmentVariables();
Show("listed", $"{all["KILN_TEST_ü"]} {all.Contains("KILN_TEST_EMPTY")} {all.Contains("PATH")}");

static string Switch(string name) => $"{AppContext.TryGetSwitch(name, out bool enabled)}/{enabled}";
Show("no switch", Switch("Test.Switch"));
AppContext.SetData("Test.Switch", " TRUE ");
Show("switch from data", Switch("Test.Switch"));
AppContext.SetSwitch("Test.Switch", false);
Show("switch overrides data", Switch("Test.Switch") + AppContext.GetData("Test.Switch"));
AppContext.SetData("Test.Boxed", true);
Show("only text is a switch", Switch("Test.Boxed"));

Show("base directory", Directory.Exists(AppContext.BaseDirectory) && AppContext.BaseDirectory.EndsWith('/'));
Show("name", AppDomain.CurrentDomain.FriendlyName);
Show("arguments", $"{args.Length} {Environment.GetCommandLineArgs().Length} {File.Exists(Environment.ProcessPath)}");
Show("machine", $"{Environment.ProcessorCount} {Environment.SystemPageSize} {Environment.MachineName} {Environment.UserName}");
Show("system", $"{Environment.OSVersion} {RuntimeInformation.OSArchitecture} {RuntimeInformation.OSDescription}");
Show("clocks", $"{Environment.TickCount64 > 0} {DateTime.UtcNow.Year > 2020} {Environment.CpuUsage.TotalTime > TimeSpan.Zero}");
Show("random", Guid.NewGuid() != Guid.NewGuid() && new Random().NextInt64() != new Random().NextInt64());
Marshal.SetLastPInvokeError(2);
Show("last error", Marshal.GetLastPInvokeErrorMessage());

AppDomain.CurrentDomain.ProcessExit += (_, _) => Show("exiting with", Environment.ExitCode++);
new Thread(() => Thread.Sleep(Timeout.Infinite)).Start();
try { Environment.Exit(20); }
finally { Show("finally", "ran"); }
