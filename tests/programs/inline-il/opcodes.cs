// Inline IL: every opcode and prefix, each compared with what C# or ECMA-335 says it gives.
using System.Runtime.CompilerServices;

unsafe class Program
{
    struct Pair { public int A; public long B; }
    class Base { public int Field; public virtual string Name() => "base"; }
    sealed class Derived : Base { public override string Name() => "derived"; }

    static int counter, checks;

    static void Is<T>(T expected, T actual, [CallerLineNumber] int line = 0)
    {
        checks++;
        if (!EqualityComparer<T>.Default.Equals(expected, actual)) Console.WriteLine($"line {line}: {actual}, not {expected}");
    }

    static void Throws<T>(Action action, [CallerLineNumber] int line = 0) where T : Exception
    {
        try { action(); Is("an exception", "none", line); }
        catch (T) { checks++; }
    }

    static void Constants()
    {
        Is(0, il<int>(ldc.i4_0));
        Is(1, il<int>(ldc.i4_1));
        Is(2, il<int>(ldc.i4_2));
        Is(3, il<int>(ldc.i4_3));
        Is(4, il<int>(ldc.i4_4));
        Is(5, il<int>(ldc.i4_5));
        Is(6, il<int>(ldc.i4_6));
        Is(7, il<int>(ldc.i4_7));
        Is(8, il<int>(ldc.i4_8));
        Is(-1, il<int>(ldc.i4.m1));
        Is(-128, il<int>(ldc.i4.s, -128));
        Is(0xFFFF0000, il<uint>(ldc.i4, 0xFFFF0000));
        Is(long.MinValue, il<long>(ldc.i8, long.MinValue));
        Is(0.1f, il<float>(ldc.r4, 0.1));
        Is(double.NaN, il<double>(ldc.r8, double.NaN));
        Is("téxt\0", il<string>(ldstr, "téxt" + "\0"));
        Is(null, il<string?>(ldnull));
        il(nop);
        il(@break);
    }

    static void Variables(int a, int b, int c, int d)
    {
        int w, x, y, z;
        il(ldarg_0); il(stloc_3);
        il(ldarg_1); il(stloc_2);
        il(ldarg_2); il(stloc_1);
        il(ldarg_3); il(stloc_0);
        Is((d, c, b, a), (w, x, y, z));
        Is((w, x, y, z), (il<int>(ldloc_0), il<int>(ldloc_1), il<int>(ldloc_2), il<int>(ldloc_3)));
        il(ldarg, a); il(ldarg.s, b); il(starg, a); il(starg.s, b);
        Is((2, 1), (a, b));
        il(ldloc, w); il(ldloc.s, x); il(stloc, w); il(stloc.s, x);
        Is((3, 4), (w, x));
        il(ldarga, c); il(ldarga.s, d); il(cpobj, int);
        il(ldloca, y); il(ldloca.s, z); il(cpobj, int);
        Is((4, 1), (c, y));
        il(ldc.i4_1); il(ldc.i4_2); il(dup); il(pop); il(pop);
        Is(1, il<int>(nop));
    }

    static void Arithmetic(int a, int b, int large)
    {
        il(ldarg, a); il(ldarg, b); Is(a + b, il<int>(add));
        il(ldarg, a); il(ldarg, b); Is(a - b, il<int>(sub));
        il(ldarg, a); il(ldarg, b); Is(a * b, il<int>(mul));
        il(ldarg, a); il(ldarg, b); Is(a / b, il<int>(div));
        il(ldarg, a); il(ldarg, b); Is((int)((uint)a / b), il<int>(div.un));
        il(ldarg, a); il(ldarg, b); Is(a % b, il<int>(rem));
        il(ldarg, a); il(ldarg, b); Is((int)((uint)a % b), il<int>(rem.un));
        il(ldarg, a); il(ldarg, b); Is(a & b, il<int>(and));
        il(ldarg, a); il(ldarg, b); Is(a | b, il<int>(or));
        il(ldarg, a); il(ldarg, b); Is(a ^ b, il<int>(xor));
        il(ldarg, a); il(ldarg, b); Is(a << b, il<int>(shl));
        il(ldarg, a); il(ldarg, b); Is(a >> b, il<int>(shr));
        il(ldarg, a); il(ldarg, b); Is(a >>> b, il<int>(shr.un));
        il(ldarg, a); il(ldarg, b); Is(a + b, il<int>(add.ovf));
        il(ldarg, a); il(ldarg, b); Is(a - b, il<int>(sub.ovf));
        il(ldarg, a); il(ldarg, b); Is(a * b, il<int>(mul.ovf));
        il(ldarg, a); il(ldarg, b); Is(a + b, il<int>(add.ovf.un));
        il(ldarg, a); il(ldarg, b); Is(a - b, il<int>(sub.ovf.un));
        il(ldarg, a); il(ldarg, b); Is(0, il<int>(ceq));
        il(ldarg, a); il(ldarg, b); Is(0, il<int>(cgt));
        il(ldarg, a); il(ldarg, b); Is(1, il<int>(cgt.un));
        il(ldarg, a); il(ldarg, b); Is(1, il<int>(clt));
        il(ldarg, a); il(ldarg, b); Is(0, il<int>(clt.un));
        il(ldarg, large); il(ldc.i4_2); Is(-2, il<int>(mul.ovf.un));
        il(ldarg, a); Is(-a, il<int>(neg));
        il(ldarg, a); Is(~a, il<int>(not));
        il(ldc.r8, 2.5); Is(2.5, il<double>(ckfinite));
        Throws<ArithmeticException>(() => { il(ldc.r8, double.PositiveInfinity); il(ckfinite); il(pop); });
        Throws<OverflowException>(() => { il(ldarg, large); il(ldarg, b); il(add.ovf); il(pop); });
        Throws<OverflowException>(() => { il(ldarg, a); il(ldarg, large); il(sub.ovf); il(pop); });
        Throws<OverflowException>(() => { il(ldarg, large); il(ldarg, b); il(mul.ovf); il(pop); });
        Throws<OverflowException>(() => { il(ldarg, a); il(ldarg, large); il(add.ovf.un); il(pop); });
        Throws<OverflowException>(() => { il(ldarg, b); il(ldarg, a); il(sub.ovf.un); il(pop); });
        Throws<OverflowException>(() => { il(ldarg, a); il(ldarg, b); il(mul.ovf.un); il(pop); });
    }

    static void Conversions(long wide, int small, int negative)
    {
        il(ldarg, wide); Is((sbyte)wide, il<sbyte>(conv.i1));
        il(ldarg, wide); Is((byte)wide, il<byte>(conv.u1));
        il(ldarg, wide); Is((short)wide, il<short>(conv.i2));
        il(ldarg, wide); Is((ushort)wide, il<ushort>(conv.u2));
        il(ldarg, wide); Is((int)wide, il<int>(conv.i4));
        il(ldarg, wide); Is((uint)wide, il<uint>(conv.u4));
        il(ldarg, wide); Is((long)wide, il<long>(conv.i8));
        il(ldarg, wide); Is((ulong)wide, il<ulong>(conv.u8));
        il(ldarg, wide); Is((nint)wide, il<nint>(conv.i));
        il(ldarg, wide); Is((nuint)wide, il<nuint>(conv.u));
        il(ldarg, wide); Is((float)wide, il<float>(conv.r4));
        il(ldarg, wide); Is((double)wide, il<double>(conv.r8));
        il(ldarg, negative); Is((double)(uint)negative, il<double>(conv.r.un));
        il(ldarg, small); il(conv.ovf.i1); Is((sbyte)small, il<sbyte>(conv.ovf.i1.un));
        il(ldarg, small); il(conv.ovf.u1); Is((byte)small, il<byte>(conv.ovf.u1.un));
        il(ldarg, small); il(conv.ovf.i2); Is((short)small, il<short>(conv.ovf.i2.un));
        il(ldarg, small); il(conv.ovf.u2); Is((ushort)small, il<ushort>(conv.ovf.u2.un));
        il(ldarg, small); il(conv.ovf.i4); Is((int)small, il<int>(conv.ovf.i4.un));
        il(ldarg, small); il(conv.ovf.u4); Is((uint)small, il<uint>(conv.ovf.u4.un));
        il(ldarg, small); il(conv.ovf.i8); Is((long)small, il<long>(conv.ovf.i8.un));
        il(ldarg, small); il(conv.ovf.u8); Is((ulong)small, il<ulong>(conv.ovf.u8.un));
        il(ldarg, small); il(conv.ovf.i); Is((nint)small, il<nint>(conv.ovf.i.un));
        il(ldarg, small); il(conv.ovf.u); Is((nuint)small, il<nuint>(conv.ovf.u.un));
        Throws<OverflowException>(() => { il(ldarg, wide); il(conv.ovf.i1); il(pop); });
        Throws<OverflowException>(() => { il(ldarg, wide); il(conv.ovf.u2); il(pop); });
        Throws<OverflowException>(() => { il(ldarg, wide); il(conv.ovf.i4); il(pop); });
        Throws<OverflowException>(() => { il(ldarg, wide); il(conv.ovf.u8); il(pop); });
        Throws<OverflowException>(() => { il(ldarg, wide); il(conv.ovf.u); il(pop); });
        Throws<OverflowException>(() => { il(ldarg, wide); il(conv.ovf.u1.un); il(pop); });
        Throws<OverflowException>(() => { il(ldarg, wide); il(conv.ovf.i2.un); il(pop); });
        Throws<OverflowException>(() => { il(ldarg, wide); il(conv.ovf.i8.un); il(pop); });
        Throws<OverflowException>(() => { il(ldarg, wide); il(conv.ovf.i.un); il(pop); });
    }

    /// <summary>A bit for each branch that is not taken.</summary>
    static int Branches(int a, int b)
    {
        int skipped = 0;
        il(ldarg, a); il(ldarg, b); il(beq, l0); skipped |= 1 << 0; l0:
        il(ldarg, a); il(ldarg, b); il(bne.un, l1); skipped |= 1 << 1; l1:
        il(ldarg, a); il(ldarg, b); il(bge, l2); skipped |= 1 << 2; l2:
        il(ldarg, a); il(ldarg, b); il(bge.un, l3); skipped |= 1 << 3; l3:
        il(ldarg, a); il(ldarg, b); il(bgt, l4); skipped |= 1 << 4; l4:
        il(ldarg, a); il(ldarg, b); il(bgt.un, l5); skipped |= 1 << 5; l5:
        il(ldarg, a); il(ldarg, b); il(ble, l6); skipped |= 1 << 6; l6:
        il(ldarg, a); il(ldarg, b); il(ble.un, l7); skipped |= 1 << 7; l7:
        il(ldarg, a); il(ldarg, b); il(blt, l8); skipped |= 1 << 8; l8:
        il(ldarg, a); il(ldarg, b); il(blt.un, l9); skipped |= 1 << 9; l9:
        il(ldarg, a); il(brtrue, l10); skipped |= 1 << 10; l10:
        il(ldarg, a); il(brfalse, l11); skipped |= 1 << 11; l11:
        il(ldarg, a); il(ldarg, b); il(beq.s, l12); skipped |= 1 << 12; l12:
        il(ldarg, a); il(ldarg, b); il(bne.un.s, l13); skipped |= 1 << 13; l13:
        il(ldarg, a); il(ldarg, b); il(bge.s, l14); skipped |= 1 << 14; l14:
        il(ldarg, a); il(ldarg, b); il(bge.un.s, l15); skipped |= 1 << 15; l15:
        il(ldarg, a); il(ldarg, b); il(bgt.s, l16); skipped |= 1 << 16; l16:
        il(ldarg, a); il(ldarg, b); il(bgt.un.s, l17); skipped |= 1 << 17; l17:
        il(ldarg, a); il(ldarg, b); il(ble.s, l18); skipped |= 1 << 18; l18:
        il(ldarg, a); il(ldarg, b); il(ble.un.s, l19); skipped |= 1 << 19; l19:
        il(ldarg, a); il(ldarg, b); il(blt.s, l20); skipped |= 1 << 20; l20:
        il(ldarg, a); il(ldarg, b); il(blt.un.s, l21); skipped |= 1 << 21; l21:
        il(ldarg, a); il(brtrue.s, l22); skipped |= 1 << 22; l22:
        il(ldarg, a); il(brfalse.s, l23); skipped |= 1 << 23; l23:
        return skipped;
    }

    static void Branches()
    {
        foreach ((int a, int b) in new[] { (0, 0), (-1, 1), (1, -1), (2, 3) })
        {
            (uint x, uint y) = ((uint)a, (uint)b);
            bool[] taken = [a == b, a != b, a >= b, x >= y, a > b, x > y, a <= b, x <= y, a < b, x < y, a != 0, a == 0];
            int skipped = 0;
            for (int bit = 0; bit < 24; bit++) skipped |= taken[bit % 12] ? 0 : 1 << bit;
            Is(skipped, Branches(a, b));
        }
        Is("other zero one zero other", $"{Switch(-1)} {Switch(0)} {Switch(1)} {Switch(2)} {Switch(3)}");
    }

    static string Switch(int n)
    {
        il(ldarg, n); il(@switch, zero, one, zero);
        il(ldstr, "other"); il(br, done);
    zero:
        il(ldstr, "zero"); il(br.s, done);
    one:
        il(ldstr, "one");
    done:
        il(ret);
    }

    static void Memory(long bits)
    {
        long cell = bits;
        il(ldloca, cell); Is((sbyte)bits, il<sbyte>(ldind.i1));
        il(ldloca, cell); Is((byte)bits, il<byte>(ldind.u1));
        il(ldloca, cell); Is((short)bits, il<short>(ldind.i2));
        il(ldloca, cell); Is((ushort)bits, il<ushort>(ldind.u2));
        il(ldloca, cell); Is((int)bits, il<int>(ldind.i4));
        il(ldloca, cell); Is((uint)bits, il<uint>(ldind.u4));
        il(ldloca, cell); Is((long)bits, il<long>(ldind.i8));
        il(ldloca, cell); Is((nint)bits, il<nint>(ldind.i));
        il(ldloca, cell); il(ldc.i4_0); il(stind.i1); Is(bits & ~0xFFL, cell);
        il(ldloca, cell); il(ldc.i4_0); il(stind.i2); Is(bits & ~0xFFFFL, cell);
        il(ldloca, cell); il(ldc.i4_0); il(stind.i4); Is(bits & ~0xFFFFFFFFL, cell);
        il(ldloca, cell); il(ldc.i8, 8); il(stind.i8); Is(8, cell);
        il(ldloca, cell); il(ldc.i4.m1); il(conv.i); il(stind.i); Is(-1, cell);
        il(ldloca, cell); il(ldc.r4, 1.5); il(stind.r4); il(ldloca, cell); Is(1.5f, il<float>(ldind.r4));
        il(ldloca, cell); il(ldc.r8, 2.5); il(stind.r8); il(ldloca, cell); Is(2.5, il<double>(ldind.r8));
        string text;
        il(ldloca, text); il(ldstr, "held"); il(stind.@ref); il(ldloca, text); Is("held", il<string>(ldind.@ref));

        Pair pair = new() { A = 1, B = 2 }, copy;
        il(ldloca, copy); il(ldloca, pair); il(ldobj, Pair); il(stobj, Pair); Is(2, copy.B);
        il(ldloca, copy); il(initobj, Pair); Is(0, copy.B);
        il(ldloca, copy); il(ldloca, pair); il(@sizeof, Pair); il(cpblk); Is(2, copy.B);
        il(ldc.i4.s, 16); il(localloc);
        byte* block = il<byte*>(nop);
        Is(0, block[15]);
        il(ldloc, block); il(ldc.i4_7); il(ldc.i4_3); il(initblk);
        il(ldloc, block); il(ldc.i4_1); il(add);
        il(unaligned, 1);
        il(@volatile);
        Is(0x707, il<int>(ldind.i4));

        il(ldloca, pair); il(mkrefany, Pair);
        TypedReference reference;
        il(stloc, reference);
        il(ldloc, reference); il(refanytype); Is(typeof(Pair), il<Type>(call, Type.GetTypeFromHandle));
        il(ldloc, reference); il(refanyval, Pair); Is(1, il<int>(ldfld, Pair.A));
    }

    static void Arrays()
    {
        il(ldc.i4_2); il(newarr, sbyte); il(dup); il(ldc.i4_1); il(ldc.i4.m1); il(stelem.i1); il(ldc.i4_1); Is(-1, il<sbyte>(ldelem.i1));
        il(ldc.i4_2); il(newarr, short); il(dup); il(ldc.i4_1); il(ldc.i4.m1); il(stelem.i2); il(ldc.i4_1); Is(-1, il<short>(ldelem.i2));
        il(ldc.i4_2); il(newarr, int); il(dup); il(ldc.i4_1); il(ldc.i4.m1); il(stelem.i4); il(ldc.i4_1); Is(-1, il<int>(ldelem.i4));
        il(ldc.i4_2); il(newarr, long); il(dup); il(ldc.i4_1); il(ldc.i8, -1); il(stelem.i8); il(ldc.i4_1); Is(-1, il<long>(ldelem.i8));
        il(ldc.i4_2); il(newarr, nint); il(dup); il(ldc.i4_1); il(ldc.i4.m1); il(stelem.i); il(ldc.i4_1); Is(-1, il<nint>(ldelem.i));
        il(ldc.i4_2); il(newarr, float); il(dup); il(ldc.i4_1); il(ldc.r4, 0.5); il(stelem.r4); il(ldc.i4_1); Is(0.5f, il<float>(ldelem.r4));
        il(ldc.i4_2); il(newarr, double); il(dup); il(ldc.i4_1); il(ldc.r8, 0.5); il(stelem.r8); il(ldc.i4_1); Is(0.5, il<double>(ldelem.r8));
        il(ldc.i4_2); il(newarr, string); il(dup); il(ldc.i4_1); il(ldstr, "s"); il(stelem.@ref); il(ldc.i4_1); Is("s", il<string>(ldelem.@ref));
        (byte[] bytes, ushort[] shorts, uint[] words, Pair[] pairs) = ([255], [65535], [uint.MaxValue], [new() { B = 5 }, default]);
        il(ldloc, bytes); il(ldc.i4_0); Is(255, il<int>(ldelem.u1));
        il(ldloc, shorts); il(ldc.i4_0); Is(65535, il<int>(ldelem.u2));
        il(ldloc, words); il(ldc.i4_0); Is(uint.MaxValue, il<uint>(ldelem.u4));
        il(ldloc, pairs); il(ldc.i4_1); il(ldloc, pairs); il(ldc.i4_0); il(ldelem, Pair); il(stelem, Pair);
        il(ldloc, pairs); il(ldc.i4_1); il(ldelema, Pair); Is(5, il<long>(ldfld, Pair.B));
        il(ldloc, pairs);
        Is(2, il<int>(ldlen));
        object[] names = new[] { "covariant" };
        il(ldloc, names); il(ldc.i4_0);
        il(@readonly);
        il(ldelema, object); Is("covariant", il<string>(ldind.@ref));
        il(ldloc, names); il(ldc.i4_0);
        il(no, 2);
        Is("covariant", il<string>(ldelem.@ref));
        Throws<ArrayTypeMismatchException>(() => { il(ldloc, names); il(ldc.i4_0); il(ldelema, object); il(pop); });
    }

    static void Objects()
    {
        Base item = il<Base>(newobj, new Derived());
        il(ldloc, item); il(ldc.i4_3); il(stfld, Base.Field); Is(3, item.Field);
        il(ldloc, item); il(ldflda, Base.Field); Is(3, il<int>(ldind.i4));
        il(ldc.i4_4); il(stsfld, counter); Is(4, il<int>(ldsfld, counter));
        il(ldsflda, counter); Is(4, il<int>(ldind.i4));
        il(ldloc, item); Is(item, il<Base>(castclass, Derived));
        il(ldloc, item); Is(null, il<string?>(isinst, string));
        Throws<InvalidCastException>(() => { il(ldloc, item); il(castclass, string); il(pop); });
        il(ldc.i4_5); il(box, DayOfWeek);
        object day = il<object>(dup);
        Is(DayOfWeek.Friday, day);
        Is(5, il<int>(unbox.any, int));
        il(ldloc, day); il(unbox, DayOfWeek); Is(5, il<int>(ldind.i4));
        il(ldtoken, List<int>); Is(typeof(List<int>), il<Type>(call, Type.GetTypeFromHandle));

        il(ldloc, item); Is("base", il<string>(call, Base.Name));
        il(ldloc, item); Is("derived", il<string>(callvirt, Base.Name));
        il(ldloc, item); il(dup); il(ldvirtftn, Base.Name); Is("derived", il<string>(calli, Base.Name));
        il(ldc.i4_1); il(ldftn, Switch); Is("one", il<string>(calli, delegate*<int, string>));
        Is("zero one 7", $"{Jump(0)} {Tail(1)} {Text(7)}");
        Throws<InvalidProgramException>(() => Varargs(__arglist(1)));
    }

    static string Jump(int n) { il(jmp, Switch); }

    static string Tail(int n) { il(ldarg, n); il(tail); il(call, Switch); il(ret); }

    static string Text<T>(T value) { il(ldarga, value); il(constrained, T); return il<string>(callvirt, object.ToString); }

    static void Varargs(__arglist) { il(arglist); il(pop); }

    static void Exceptions(bool leaves)
    {
        string path = "";
        try
        {
            try { il(newobj, new FormatException()); il(@throw); }
            catch (FormatException) { path += "caught "; il(rethrow); }
            finally
            {
                path += "finally ";
                if (leaves) { il(ldnull); il(endfinally); }
                path += "skipped ";
            }
        }
        catch (FormatException) when (il<bool>(ldarg, leaves)) { path += "again "; il(ldnull); il(leave, first); }
    first:
        try { il(leave.s, second); }
        finally { path += "left"; }
    second:
        Is("caught finally again left", path);
    }

    static void Main()
    {
        void Group(string name, Action run) { checks = 0; run(); Console.WriteLine($"{name}: {checks} checks"); }
        Group("constants", Constants);
        Group("variables", () => Variables(1, 2, 3, 4));
        Group("arithmetic", () => Arithmetic(-22, 5, int.MaxValue));
        Group("conversions", () => Conversions(unchecked((long)0x8182838485868788), 100, -3));
        Group("branches", Branches);
        Group("memory", () => Memory(unchecked((long)0x8182838485868788)));
        Group("arrays", Arrays);
        Group("objects", Objects);
        Group("exceptions", () => Exceptions(true));
    }
}
