using System;
using System.Runtime.CompilerServices;
using Kiln.Text;

namespace Kiln
{
    public static partial class Helpers
    {
        /// <summary><c>ToString()</c> of an enum whose type is known, which needs no box when the value has a name.</summary>
        public static string EnumToString<T>(T value) => EnumNames<T>.Of(value) ?? EnumFormatting.ToString(Unsafe.As<Enum>(value)!);
    }
}

namespace Kiln.Text
{
    internal static unsafe class EnumNames<T>
    {
        private static Enum.EnumInfo<ulong>? members;

        /// <summary>Null when the value has no name, or is a set of flags.</summary>
        internal static string? Of(T value)
        {
            Enum.EnumInfo<ulong> info = members ??= EnumOverlay.GetEnumInfo<ulong>(Descriptor.AsType(Intrinsics.DescriptorOf<T>()), true);
            ulong bits = 0;
            Unsafe.As<ulong, T>(ref bits) = value;
            return info.HasFlagsAttribute ? null : Enum.GetNameInlined(info, bits);
        }
    }
}
