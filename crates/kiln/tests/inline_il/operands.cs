// Mistakes that binding finds. Each must be reported at its line, with the text of its comment.
abstract class Operands
{
    struct Pair { public int A; }
    class Hidden { static void Secret() { } }
    int field;
    const int Constant = 1;
    protected abstract void Abstract();
    static void Generic<T>() { }
    static void Takes(int n) { }

    void Opcodes()
    {
        il(ldarg_9); // error: there is no opcode 'ldarg_9'; the nearest is 'ldarg_0'
        il(calvirt, Takes); // error: the nearest is 'callvirt'
        il(SizeOf, int); // error: the nearest is '@sizeof'
        il(); // error: the opcode is missing
        il(add, 1); // error: add takes no operand
        il(ldloc); // error: ldloc takes a local variable, but has no operand
        _ = il<Missing>(ldnull); // error: 'Missing' is not a type that is known here
    }

    void Variables(int parameter, ref int reference)
    {
        int local = 0;
        il(ldloc, Pair); // error: ldloc takes a local variable, but 'Pair' is a type
        il(ldloc, parameter); // error: 'parameter' is a parameter
        il(ldarg, local); // error: ldarg takes a parameter, but 'local' is a local variable
        il(stloc, field); // error: 'field' is a field
        il(ldloc, nothing); // error: 'nothing' is not known here
        il(ldarg_3); // error: there is no argument 3
        il(ldarga, reference); // error: 'reference' is a reference already
        il(starg, this); // error: 'this' cannot be assigned
        il(ldc.i4, local); // error: ldc.i4 takes an integer constant, but 'local' is a local variable
        il(ldc.i4.s, 128); // error: from -128 to 127
        il(ldc.i4, 1.5); // error: an integer constant
        il(ldstr, 1); // error: a string constant
    }

    void Members()
    {
        il(box, field); // error: box takes a type, but 'field' is a field
        il(box, Span<int>); // error: is a ref struct
        il(@sizeof, typeof(List<>)); // error: only ldtoken takes it
        il(ldsfld, field); // error: for 'field' use ldfld
        il(ldsfld, Constant); // error: 'Constant' is a constant
        il(call, Console.WriteLine); // error: overloads; choose one with a sample call
        il(call, Takes("text")); // error: do not pick one method
        il(call, Generic); // error: needs its type arguments
        il(call, Hidden.Secret); // error: is not accessible here
        il(call, Abstract); // error: is abstract
        il(callvirt, Takes); // error: callvirt takes an instance method
        il(newobj, Takes); // error: newobj takes a constructor
        il(newobj, new Pair()); // error: initobj zeroes a struct
        il(calli, int); // error: calli takes a function pointer type
        il(jmp, Takes); // error: jmp needs a method with the signature of this one
    }

    void Control()
    {
        il(br, nowhere); // error: no label 'nowhere' is in scope here
        il(brtrue, 5); // error: brtrue takes a label
        _ = il<int>(br, end); // error: it must be a statement of its own
        il(endfinally); // error: endfinally belongs in a finally block
        il(endfilter); // error: C# ends it with endfilter itself
        il(arglist); // error: a method that takes __arglist
        il(tail); // error: tail cannot precede nop
        il(nop);
        il(unaligned, 3); // error: 1, 2 or 4
        il(@volatile); // error: @volatile is a prefix
    end:
        il(ldind.i4);
    }
}
