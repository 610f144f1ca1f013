using System;

namespace Kiln;

/// <summary>
/// Each public static method of this class replaces the target's method of the same name, generic arity and signature.
/// An instance method takes <c>this</c> as its first parameter. A missing target is a build error.
/// </summary>
[AttributeUsage(AttributeTargets.Class)]
public sealed class ReplacesAttribute : Attribute
{
    public ReplacesAttribute(Type target) { }

    /// <param name="typeName">A full name, such as <c>System.Outer+Inner</c>.</param>
    /// <param name="assemblyName">The simple name of the assembly that defines it.</param>
    public ReplacesAttribute(string typeName, string assemblyName) { }

    /// <summary>A target class loses its own instance fields, and every method not replaced or kept is refused.</summary>
    public bool Whole { get; set; }

    /// <summary>The names of the methods that keep their IL despite <see cref="Whole"/>.</summary>
    public string[]? Keeps { get; set; }

    /// <summary>The instance fields that a target class keeps. Using any other is refused.</summary>
    public string[]? Fields { get; set; }
}

/// <summary>Gives the target's name where C# cannot spell it, such as <c>.cctor</c>.</summary>
[AttributeUsage(AttributeTargets.Method)]
public sealed class NamedAttribute : Attribute
{
    public NamedAttribute(string name) { }
}

/// <summary>
/// The method runs before the target's own IL, and ends the call by returning true. It takes the target's arguments, and
/// then an <c>out</c> parameter for the result if there is one. It never throws, so stack traces are the library's.
/// </summary>
[AttributeUsage(AttributeTargets.Method)]
public sealed class ShortCutAttribute : Attribute;

/// <summary>Every access to the target's field of this name goes through the reference that this method returns.</summary>
[AttributeUsage(AttributeTargets.Method)]
public sealed class FieldAttribute : Attribute;

/// <summary>Calling the target is a build error in the user's code, and ends the program when a library does it.</summary>
[AttributeUsage(AttributeTargets.Method)]
public sealed class RefusedAttribute : Attribute
{
    public RefusedAttribute(string reason) { }
}

/// <summary>Refuses methods of a core library type by name, as <see cref="RefusedAttribute"/> does; all of them if none is named.</summary>
[AttributeUsage(AttributeTargets.Assembly, AllowMultiple = true)]
public sealed class RefusesAttribute : Attribute
{
    public RefusesAttribute(string typeName, string reason, params string[] methodNames) { }
}

/// <summary>Reaching the target makes the program open. There it keeps its own body, or has another replacement.</summary>
[AttributeUsage(AttributeTargets.Method | AttributeTargets.Assembly, AllowMultiple = true)]
public sealed class OpensAttribute : Attribute
{
    public OpensAttribute(string reason) { }

    /// <summary>For the methods of a core library type by name; all of them if none is named.</summary>
    public OpensAttribute(string typeName, string reason, params string[] methodNames) { }
}

/// <summary>
/// Tells the compiler what a library makes through reflection. Each method is a pattern: for the first whose parameter
/// fits a type of data, its body is compiled, or without one its result's type.
/// </summary>
[AttributeUsage(AttributeTargets.Class)]
public sealed class ExpectsAttribute : Attribute
{
    /// <summary>For all data, in every open program.</summary>
    public ExpectsAttribute() { }

    /// <summary>For the data that is given to an assembly, in a program that creates this type of it.</summary>
    public ExpectsAttribute(string typeName, string assemblyName) { }
}

/// <summary>The pattern fits only a type of the user's, and its other parameters the first five of a public constructor.</summary>
[AttributeUsage(AttributeTargets.Method)]
public sealed class ByConstructorAttribute : Attribute;

/// <summary>The class or method replaces its target only in an open program.</summary>
[AttributeUsage(AttributeTargets.Class | AttributeTargets.Method)]
public sealed class WhenOpenAttribute : Attribute;

/// <summary>The class or method replaces its target only in a closed program.</summary>
[AttributeUsage(AttributeTargets.Class | AttributeTargets.Method)]
public sealed class WhenClosedAttribute : Attribute;

/// <summary>
/// Calls a C function without leaving managed mode. By default it receives the <see cref="ThreadContext"/> first and
/// may collect or block. It never throws.
/// </summary>
[AttributeUsage(AttributeTargets.Method)]
public sealed class RuntimeImportAttribute : Attribute
{
    public RuntimeImportAttribute(string symbol) { }

    /// <summary>It takes no thread context, has no effects and never collects.</summary>
    public bool Pure { get; set; }

    /// <summary>It takes no thread context and never collects, but may touch memory.</summary>
    public bool Leaf { get; set; }
}
