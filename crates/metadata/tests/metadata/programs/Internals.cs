// Compiles only against a publicized System.Private.CoreLib.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

class Internals : System.IO.MemoryStream
{
    ~Internals() { }

    public override void Dispose(bool disposing) => _position = 0;

    static unsafe uint InternalType(object value) => RuntimeHelpers.GetMethodTable(value)->BaseSize;

    static void ReadOnlyField(ref Span<int> span, string text) => span._length = text._stringLength;

    static void BackingField(Progress<int> progress) => progress.ProgressChanged?.Invoke(null, 1);

    static void Event(Progress<int> progress, EventHandler<int> handler) => progress.add_ProgressChanged += handler;

    static T Next<T>(T number) where T : System.Numerics.INumber<T> => number + T.One;

    static int ExplicitImplementation() => Next(1);
}

class InternalVirtual : EqualityComparer<int>
{
    public override bool Equals(int left, int right) => left == right;
    public override int GetHashCode(int value) => value;
    public override int IndexOf(int[] array, int value, int start, int count) => -1;
}
