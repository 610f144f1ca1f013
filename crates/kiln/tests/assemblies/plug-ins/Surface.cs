// A reference assembly, which cannot run.
[assembly: System.Runtime.CompilerServices.ReferenceAssembly]
