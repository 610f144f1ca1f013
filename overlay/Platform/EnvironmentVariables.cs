using System;
using System.Collections;

namespace Kiln;

/// <summary>As on CoreCLR, changes are kept apart from the native environment, which is not safe to change.</summary>
[Replaces(typeof(Environment))]
public static unsafe class EnvironmentVariables
{
    private static NamedValue? s_changes;

    public static string? GetEnvironmentVariableCore(string variable)
    {
        string name = BeforeZero(variable);
        if (NamedValue.Find(s_changes, name) is NamedValue change)
            return (string?)change.Value;
        if (name.Length == 0)
            return null;
        for (byte** entry = NativeEnvironment(); entry != null && *entry != null; entry++)
        {
            // Most entries are ruled out by their first letter, without decoding.
            if ((name[0] == **entry || !char.IsAscii(name[0])) && Split(*entry, out string? value) == name)
                return value;
        }
        return null;
    }

    public static string? GetEnvironmentVariableCore_NoArrayPool(string variable) => GetEnvironmentVariableCore(variable);

    public static void SetEnvironmentVariableCore(string variable, string? value) =>
        NamedValue.Set(ref s_changes, BeforeZero(variable), value is null ? null : BeforeZero(value));

    public static IDictionary GetEnvironmentVariables()
    {
        var variables = new Hashtable();
        for (byte** entry = NativeEnvironment(); entry != null && *entry != null; entry++)
        {
            string name = Split(*entry, out string? value);
            if (name.Length > 0 && value is not null)
                variables[name] ??= value;
        }
        for (NamedValue? change = s_changes; change is not null; change = change.Next)
        {
            if (change.Value is object value)
                variables[change.Name] = value;
            else
                variables.Remove(change.Name);
        }
        return variables;
    }

    private static string Split(byte* entry, out string? value)
    {
        string text = Utf8Text.Decode(entry);
        int equals = PlainText.IndexOf(text, '=');
        value = equals < text.Length ? PlainText.Part(text, equals + 1, text.Length) : null;
        return PlainText.Part(text, 0, equals);
    }

    private static string BeforeZero(string text) => PlainText.Part(text, 0, PlainText.IndexOf(text, '\0'));

    [RuntimeImport("kiln_environment", Leaf = true)]
    private static extern byte** NativeEnvironment();
}
