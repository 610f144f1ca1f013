using System;
using System.Globalization;
using System.Reflection;

namespace Kiln;

/// <summary>The name of an assembly, or a request for one. Unlike an <see cref="AssemblyName"/>, it needs no data about its culture.</summary>
internal readonly struct Identity(string name, Version? version, string culture, byte[] token)
{
    internal string Name => name;

    internal Version? Version => version;

    /// <summary>Empty for all but satellite assemblies.</summary>
    internal string Culture => culture;

    /// <summary>What a load context tells its assemblies apart by, with no regard to case.</summary>
    internal string Key => culture.Length == 0 ? name : culture + "/" + name;

    /// <summary>From the Assembly row, or an AssemblyRef.</summary>
    internal static Identity Read(nint assembly, int row)
    {
        bool isOwn = row == Tables.AssemblyRow;
        byte[] key = Tables.Blob(assembly, row, isOwn ? "public_key"u8 : "public_key_or_token"u8).ToArray();
        bool isWholeKey = isOwn || ((AssemblyNameFlags)Tables.Number(assembly, row, "flags"u8)).HasFlag(AssemblyNameFlags.PublicKey);
        var version = new Version(
            Tables.Number(assembly, row, "major"u8), Tables.Number(assembly, row, "minor"u8),
            Tables.Number(assembly, row, "build"u8), Tables.Number(assembly, row, "revision"u8));
        return new(
            Tables.String(assembly, row, "name"u8), version, Tables.String(assembly, row, "culture"u8),
            isWholeKey ? AssemblyNameHelpers.ComputePublicKeyToken(key)! : key);
    }

    internal static Identity Of(AssemblyName name) => string.IsNullOrEmpty(name.Name)
        ? throw new ArgumentException(SR.Format_StringZeroLength)
        : new(name.Name, name.Version, name.CultureName ?? "", name.GetPublicKeyToken() ?? []);

    internal AssemblyName ToAssemblyName()
    {
        var result = new AssemblyName { Name = name, Version = version, CultureInfo = CultureInfo.GetCultureInfo(culture) };
        result.SetPublicKeyToken(token);
        return result;
    }

    /// <summary>As CoreCLR's binder writes it, with every part of a version.</summary>
    public override string ToString() => string.Concat(
        AssemblyNameFormatter.ComputeDisplayName(name, null, null, null, 0, 0, null),
        version is null ? "" : $", Version={version.Major}.{version.Minor}.{(ushort)version.Build}.{(ushort)version.Revision}",
        ", Culture=", culture.Length == 0 ? "neutral" : culture,
        ", PublicKeyToken=", token.Length == 0 ? "null" : Convert.ToHexStringLower(token));
}
