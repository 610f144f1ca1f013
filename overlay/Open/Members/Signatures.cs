using System;
using System.Reflection;

namespace Kiln;

[WhenOpen, Replaces(typeof(Signature))]
public static unsafe class Signatures
{
    private const int KindMask = 0x0F, VariableArguments = 0x05;

    public static void Init(Signature self, void* blob, int length, RuntimeFieldHandleInternal field, RuntimeMethodHandleInternal method)
    {
        self._pMethod = method;
        self._sig = !method.IsNullHandle() ? Loader.MethodBlob(method.Value, &length) : field.Value != 0 ? Loader.FieldBlob(field.Value, &length) : blob;
        self._csig = length;
        if (self._returnTypeORfieldType is not null)
        {
            return;
        }
        if (field.Value != 0)
        {
            self._returnTypeORfieldType = Answers.Type(Loader.FieldType(field.Value));
            return;
        }

        Loader.Blob own = BlobOf(self);
        ReadOnlySpan<nint> types = Answers.Words(method.IsNullHandle() ? Loader.BlobTypes(&own) : Loader.MethodSignature(method.Value));
        self._returnTypeORfieldType = Descriptor.AsType((Descriptor*)types[0]);
        self._arguments = Answers.Types<RuntimeType>(types[1..]);

        // An array's methods have no blob. The bits for `this` are the same in a blob's header as in the enum.
        int header = length == 0 ? (int)CallingConventions.HasThis : *(byte*)self._sig;
        CallingConventions convention = (header & KindMask) == VariableArguments ? CallingConventions.VarArgs : CallingConventions.Standard;
        self._managedCallingConventionAndArgIteratorFlags = (int)convention | header & (int)(CallingConventions.HasThis | CallingConventions.ExplicitThis);
    }

    public static bool AreEqual(Signature first, Signature second)
    {
        Loader.Blob ours = BlobOf(first), theirs = BlobOf(second);
        return Answers.Number(Loader.BlobsMatch(&ours, &theirs)) != 0;
    }

    public static int GetParameterOffset(Signature self, int index)
    {
        Loader.Blob blob = BlobOf(self);
        return Loader.BlobPart(&blob, index);
    }

    public static int GetTypeParameterOffset(Signature self, int place, int index)
    {
        Loader.Blob blob = BlobOf(self);
        return Loader.BlobChild(&blob, place, index);
    }

    public static SignatureCallingConvention GetCallingConventionFromFunctionPointerAtOffset(Signature self, int place)
    {
        Loader.Blob blob = BlobOf(self);
        return (SignatureCallingConvention)Loader.BlobConvention(&blob, place);
    }

    public static Type[] GetCustomModifiersAtOffset(Signature self, int place, bool required)
    {
        Loader.Blob blob = BlobOf(self);
        return Answers.Types(Loader.BlobModifiers(&blob, self._pMethod.Value, place, required));
    }

    private static Loader.Blob BlobOf(Signature signature) => new(signature._sig, signature._csig, Descriptor.Of(signature._declaringType));
}
