using System;

namespace Kiln;

// What emitted code throws in place of running, since no compiler has checked it.
public static partial class Helpers
{
    public static void ThrowTypeAccess(string message) => throw new TypeAccessException(message);

    public static void ThrowMethodAccess(string message) => throw new MethodAccessException(message);

    public static void ThrowFieldAccess(string message) => throw new FieldAccessException(message);
}
