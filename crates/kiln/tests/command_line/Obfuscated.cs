// The test replaces each name like Renamed00, in the assembly and its PDB. The other names mean something to C++.
using System;
using System.Runtime.CompilerServices;

namespace Renamed00
{
    enum Renamed01 { Renamed02, Renamed03, NULL, EOF }

    struct Renamed02
    {
        public int Renamed04, errno, template;
        public long Renamed05;
        public string Renamed06;
    }

    interface Renamed03<Renamed07> { Renamed07 Renamed01(); }

    class Renamed04 : Renamed03<int>
    {
        public static int Renamed05, stdin, __LINE__;
        [ThreadStatic] public static string Renamed02;
        public virtual int Renamed01() => 1;
    }

    class Renamed07 : Renamed04
    {
        public override int Renamed01() => 2;
    }

    class Renamed08<Renamed03> : Exception { }

    class kiln<auto> { public struct Object { public auto @this; } }

    static class std
    {
        [MethodImpl(MethodImplOptions.NoInlining)] static int Renamed04(int Renamed02, int typename) => Renamed02 - typename;
        [MethodImpl(MethodImplOptions.NoInlining)] static string Renamed05(int Renamed04, int Renamed05) => "same but for its result";
        [MethodImpl(MethodImplOptions.NoInlining)] static void Renamed02<T>() => throw new Renamed08<T>();
        [MethodImpl(MethodImplOptions.NoInlining)] static void Renamed06() => Renamed02<Renamed02>();
        [MethodImpl(MethodImplOptions.NoInlining)] static int memcpy(int asm, int unix) => asm * unix;
        [MethodImpl(MethodImplOptions.NoInlining)] static int main(int t, int v0) => t + v0;

        static void Main()
        {
            var Renamed03 = new Renamed02 { Renamed04 = 1, Renamed05 = 2, Renamed06 = "*/ \\\n\" ??/ \0 %s \u2028", errno = 3, template = 4 };
            Console.WriteLine(Renamed03.Renamed04 + " " + Renamed03.Renamed05 + Renamed03.Renamed06 + Renamed03.errno + Renamed03.template);
            Console.WriteLine(Renamed04(7, 2) + Renamed05(1, 2) + memcpy(2, 3) + main(4, 5));
            (Renamed00.Renamed04.Renamed02, Renamed00.Renamed04.stdin) = ("static", ++Renamed00.Renamed04.__LINE__);
            Console.WriteLine(Renamed00.Renamed04.Renamed02 + Renamed00.Renamed04.stdin + Renamed00.Renamed04.Renamed05);
            object[] Renamed07 =
            {
                Renamed03, Renamed01.Renamed02, Renamed01.Renamed03, Renamed01.NULL, new Renamed04(), new Renamed07(),
                new kiln<Renamed01>.Object { @this = Renamed01.EOF }, new Renamed08<Renamed07>[0],
            };
            foreach (object delete in Renamed07)
            {
                Type type = delete.GetType();
                Console.WriteLine(delete + " | " + type.Name + " | " + type.Namespace + " | " + type + " | " + (delete as Renamed03<int>)?.Renamed01());
            }
            Console.WriteLine(typeof(Renamed07).FullName);
            try
            {
                Renamed06();
            }
            catch (Exception Renamed01)
            {
                Console.WriteLine(Renamed01);
            }
        }
    }
}
