#pragma warning disable CS0169
using System.Runtime.InteropServices;

class Market : Grocer { public override string Buy() => ""; }
class Silent : IMute;
class Derived : Sealed;
[StructLayout(LayoutKind.Explicit)] struct Union { [FieldOffset(0)] Inner inner; [FieldOffset(4)] int number; }

class Base { public virtual void M(int x) { } public virtual void M(Deleted x) { } }
class User : Base
{
    static Deleted? Unused { get; set; }
    int number;

    public override void M(Deleted x) { }
    public override void M(int x)
    {
        Changed<int>.Raised([]);
        Changed<int>.Removed(Changed<int>.Gone);
    }
}
