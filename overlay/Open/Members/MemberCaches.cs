using System;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>A type object's fields. Descriptors are read-only, so the loader keeps them in a record beside each.</summary>
[WhenOpen, Replaces(typeof(RuntimeType))]
public static unsafe class TypeObjectFields
{
    [Field, Named("m_cache")]
    public static ref nint Cache(RuntimeType self) => ref Vm.RecordOf(Descriptor.Of(self))[0];

    [Field, Named("m_handle")]
    public static ref nint Handle(RuntimeType self) => ref Vm.RecordOf(Descriptor.Of(self))[1];
}

/// <summary>The handles that hold each type's cache of members. Types are never unloaded, so they are strong.</summary>
[WhenOpen, Replaces(typeof(RuntimeTypeHandle))]
public static class MemberCaches
{
    public static nint GetGCHandle(ref RuntimeTypeHandle self, GCHandleType kind) => GCHandle.InternalAlloc(null, GCHandleType.Normal);

    public static nint FreeGCHandle(ref RuntimeTypeHandle self, nint handle)
    {
        GCHandle.InternalFree(handle);
        return 0;
    }
}
