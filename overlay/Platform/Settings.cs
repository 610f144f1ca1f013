using System;
using System.IO;

namespace Kiln;

/// <summary>What the program sets comes first, then the options that its runtimeconfig.json had when it was built.</summary>
[Replaces(typeof(AppContext))]
public static class Settings
{
    private static NamedValue? s_data;
    private static NamedValue? s_switches;

    public static object? GetData(string name)
    {
        ArgumentNullException.ThrowIfNull(name);
        if (NamedValue.Find(s_data, name) is NamedValue data)
            return data.Value;
        return name switch
        {
            "APP_CONTEXT_BASE_DIRECTORY" => GetBaseDirectoryCore(),
            "RUNTIME_IDENTIFIER" => "linux-" + ProcessorKind.Name,
            _ => RuntimeOption(name),
        };
    }

    public static void SetData(string name, object? data)
    {
        ArgumentNullException.ThrowIfNull(name);
        NamedValue.Set(ref s_data, name, data);
    }

    public static bool TryGetSwitch(string switchName, out bool isEnabled)
    {
        ArgumentException.ThrowIfNullOrEmpty(switchName);
        NamedValue? setting = NamedValue.Find(s_switches, switchName) ?? NamedValue.Find(s_data, switchName);
        return bool.TryParse(setting is null ? RuntimeOption(switchName) : setting.Value as string, out isEnabled);
    }

    public static void SetSwitch(string switchName, bool isEnabled)
    {
        ArgumentException.ThrowIfNullOrEmpty(switchName);
        NamedValue.Set(ref s_switches, switchName, isEnabled ? "true" : "false");
    }

    public static string GetBaseDirectoryCore() =>
        Environment.ProcessPath is string path ? path[..(path.LastIndexOf(Path.DirectorySeparatorChar) + 1)] : "";

    private static string? RuntimeOption(string name)
    {
        string options = Intrinsics.RuntimeOptions();
        for (int start = 0; start < options.Length;)
        {
            int nameEnd = PlainText.IndexOf(options, '\0', start);
            int valueEnd = PlainText.IndexOf(options, '\0', nameEnd + 1);
            if (PlainText.Part(options, start, nameEnd) == name)
                return PlainText.Part(options, nameEnd + 1, valueEnd);
            start = valueEnd + 1;
        }
        return null;
    }
}

/// <summary>The same results, without the comparison that also knows cultures.</summary>
[Replaces(typeof(bool))]
public static class BooleanNames
{
    public static bool IsTrueStringIgnoreCase(ReadOnlySpan<char> value) => PlainText.EqualsIgnoringCase(value, "true");

    public static bool IsFalseStringIgnoreCase(ReadOnlySpan<char> value) => PlainText.EqualsIgnoringCase(value, "false");
}
