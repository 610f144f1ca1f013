// refused: the signed forms of System.Runtime.Intrinsics.X86.X86Base.DivRem
#pragma warning disable SYSLIB5004
using System.Runtime.Intrinsics.X86;

Console.WriteLine(X86Base.DivRem(7u, 0, args.Length + 1));
