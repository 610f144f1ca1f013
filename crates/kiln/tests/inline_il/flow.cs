// Mistakes that C#'s own flow analysis finds, since it sees what the instructions do.
class Flow
{
    static void Unassigned()
    {
        int unset;
        il(ldloc, unset); // error: CS0165
        il(pop);
    }

    static int FallsOff(int n) // error: CS0161
    {
        il(ldarg, n);
        il(brtrue, end);
        return 0;
    end:
        il(nop);
    }

    static void ReadOnly(int[] items)
    {
        foreach (int item in items)
        {
            il(ldc.i4_0);
            il(stloc, item); // error: CS1656
        }
        il(rethrow); // error: CS0156
    }
}
