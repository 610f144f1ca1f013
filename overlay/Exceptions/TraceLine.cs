using System;
using System.Reflection;

namespace Kiln;

/// <summary>One frame of a trace.</summary>
internal unsafe struct TraceLine
{
    internal bool EndsEarlierThrow;
    private FrameMethod name;

    /// <summary>Null where only the function is known.</summary>
    private CallSite* site;

    /// <summary>Leads to the method of the outermost frame; 0 where its name does.</summary>
    private readonly nuint returnAddress;

    internal TraceLine(FrameMethod name, nuint returnAddress) => (this.name, this.returnAddress) = (name, returnAddress);

    internal TraceLine(CallSite* site, nuint returnAddress)
    {
        this.returnAddress = returnAddress;
        MoveTo(site);
    }

    /// <summary>Whether traces have the frame. One that they leave out has no names.</summary>
    internal readonly bool IsListed => name.MethodName != null;

    /// <summary>How many handlers the frame has in the thread's chain.</summary>
    internal readonly int Clauses => site == null ? 0 : site->Clauses;

    /// <summary>Only for an open program.</summary>
    internal readonly MethodBase? Method => FrameMethods.Of(name, IsInlined ? 0 : returnAddress);

    internal readonly string TypeName => Utf8Text.Decode(name.TypeName);

    internal readonly string MethodName => Utf8Text.Decode(name.MethodName);

    internal readonly string AssemblyName => Utf8Text.Decode(name.AssemblyName);

    internal readonly int ILOffset => site == null ? -1 : site->IlOffset;

    /// <summary>Null without a PDB, and then the line and the column are 0.</summary>
    internal readonly string? FileName => *name.FileName == 0 ? null : Utf8Text.Decode(name.FileName);

    internal readonly int Line => site == null ? 0 : (int)site->Line;

    internal readonly int Column => site == null ? 0 : site->Column;

    private readonly bool IsInlined => site != null && site->CallerDistance != 0;

    /// <summary>Becomes the frame that this one was inlined into, if there is one.</summary>
    internal bool MoveToCaller()
    {
        if (!IsInlined)
        {
            return false;
        }
        MoveTo(site - site->CallerDistance);
        return true;
    }

    private void MoveTo(CallSite* next)
    {
        site = next;
        name = next == null || next->Method == null ? default : *next->Method;
    }

    /// <summary>CoreCLR's format, with no final line break. The last frame is shown even if it is hidden.</summary>
    internal static string Format(TraceLine[] lines, bool withFiles = true)
    {
        var parts = new string?[lines.Length];
        string prefix = "   at ";
        for (int i = 0; i < lines.Length; i++)
        {
            if (lines[i].name.IsHidden == 0 || i == lines.Length - 1)
            {
                (parts[i], prefix) = (lines[i].Format(prefix, withFiles), "\n   at ");
            }
        }
        return string.Concat(parts);
    }

    private readonly string Format(string prefix, bool withFile)
    {
        string text = string.Concat(prefix, TypeName, *name.TypeName == 0 ? "" : ".", MethodName);
        text = string.Concat(text, "(", Utf8Text.Decode(name.Parameters), ")");
        if (withFile && FileName is { } file)
        {
            text = string.Concat(text + " in ", file, ":line ", Digits((uint)Line));
        }
        return EndsEarlierThrow && name.IsAsync == 0 ? text + "\n" + SR.Exception_EndStackTraceFromPreviousThrow : text;
    }

    /// <summary>As <see cref="Format(string, bool)"/>, to standard error and without the heap.</summary>
    internal readonly void Print()
    {
        if (!IsListed)
        {
            return;
        }
        StackOverflow.Print("   at "u8);
        StackOverflow.Print(name.TypeName);
        StackOverflow.Print("."u8);
        StackOverflow.Print(name.MethodName);
        StackOverflow.Print("("u8);
        StackOverflow.Print(name.Parameters);
        StackOverflow.Print(")"u8);
        if (*name.FileName != 0)
        {
            StackOverflow.Print(" in "u8);
            StackOverflow.Print(name.FileName);
            StackOverflow.Print(":line "u8);
            StackOverflow.Print((uint)Line);
        }
        StackOverflow.Print("\n"u8);
    }

    /// <summary>Every program can print a trace, so this avoids the library's much larger formatting.</summary>
    private static string Digits(uint number)
    {
        string last = char.ToString((char)('0' + number % 10));
        return number < 10 ? last : Digits(number / 10) + last;
    }
}
