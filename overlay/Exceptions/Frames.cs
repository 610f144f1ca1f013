using System.Runtime.CompilerServices;

namespace Kiln;

#pragma warning disable CS0649 // Only ever seen through pointers into the stack.

/// <summary>What a frame pointer points to.</summary>
internal unsafe struct FrameRecord
{
    internal FrameRecord* Caller;
    internal nuint ReturnAddress;
}

/// <summary>Walks and names the stack, which grows downwards. Only managed code is sure to keep frame pointers.</summary>
internal static unsafe class Frames
{
    private static FrameName*[]? byAddress;

    /// <summary>Moves past the frames that lie below <paramref name="limit"/>, and counts them.</summary>
    internal static int Pass(ref FrameRecord* frame, void* limit)
    {
        int count = 0;
        for (; frame < limit && !(Intrinsics.IsArm64 && Holds(frame, limit)); frame = frame->Caller)
        {
            count++;
        }
        return count;
    }

    /// <summary>Whether a variable above a record is in that record's own frame, as g++ has it on ARM64.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool Holds(FrameRecord* frame, void* variable)
    {
        Handler own;
        bool isLast = frame->Caller <= frame || frame->Caller > variable;
        return isLast && &own > Intrinsics.FrameAddress() && !(Intrinsics.IsOpen && Vm.OwnsFrame(frame->ReturnAddress));
    }

    /// <summary>Copies the return addresses of that many frames, and moves past them.</summary>
    internal static nuint[] ReturnAddresses(ref FrameRecord* frame, int count)
    {
        var addresses = new nuint[count];
        for (int i = 0; i < addresses.Length; i++, frame = frame->Caller)
        {
            addresses[i] = frame->ReturnAddress;
        }
        return addresses;
    }

    /// <summary>How many frames there are before one returns to native code.</summary>
    internal static int CountManaged(FrameRecord* frame)
    {
        int count = 0;
        for (; IsManaged(frame->ReturnAddress) || (Intrinsics.IsOpen && Vm.OwnsFrame(frame->ReturnAddress)); frame = frame->Caller)
        {
            count++;
        }
        return count;
    }

    /// <summary>The visible callers of <paramref name="frame"/>.</summary>
    internal static TraceLine[] Callers(FrameRecord* frame) =>
        TraceSegment.Lines(new TraceSegment(null, ReturnAddresses(ref frame, CountManaged(frame))));

    internal static FrameName* NameOf(nuint returnAddress)
    {
        if (!IsManaged(returnAddress))
        {
            return null;
        }

        // A call that never returns can end its function, so the address may be the start of the next one.
        if (StackOverflow.HasHappened)
        {
            return LastBefore(returnAddress);
        }
        FrameName*[] sorted = byAddress ??= SortedByAddress();
        int low = 0;
        for (int high = sorted.Length; low < high;)
        {
            int middle = (low + high) / 2;
            (low, high) = (nuint)sorted[middle]->Code < returnAddress ? (middle + 1, high) : (low, middle);
        }
        return low == 0 ? null : sorted[low - 1];
    }

    private static FrameName* LastBefore(nuint address)
    {
        FrameNames* names = Intrinsics.FrameNames();
        FrameName* last = null;
        for (FrameName* name = names->Frames; name < names->Frames + names->Count; name++)
        {
            last = (nuint)name->Code < address && (last == null || name->Code > last->Code) ? name : last;
        }
        return last;
    }

    /// <summary>The frame of the compiled function that a return address lies in, without what was inlined.</summary>
    internal static TraceLine FunctionAt(nuint returnAddress)
    {
        FrameName* function = NameOf(returnAddress);
        return function != null && function->MethodName != 0 ? new(Spelled(function), returnAddress) : default;
    }

    /// <summary>The innermost frame that a return address stands for, which traces may leave out.</summary>
    internal static TraceLine InnermostAt(nuint returnAddress)
    {
        if (Intrinsics.IsOpen && Vm.OwnsFrame(returnAddress))
        {
            return new(Vm.SiteOfFrame(returnAddress), returnAddress);
        }
        CallSite* site = SiteOf(returnAddress, NameOf(returnAddress));
        return site == null ? FunctionAt(returnAddress) : new(site, 0);
    }

    /// <summary>The innermost frame at a return address that traces have, if there is one.</summary>
    internal static TraceLine? ListedAt(nuint returnAddress)
    {
        TraceLine line = InnermostAt(returnAddress);
        while (!line.IsListed)
        {
            if (!line.MoveToCaller())
            {
                return null;
            }
        }
        return line;
    }

    /// <summary>The site of the first mark after the call, if that is still in <paramref name="function"/>.</summary>
    private static CallSite* SiteOf(nuint returnAddress, FrameName* function)
    {
        FrameNames* names = Intrinsics.FrameNames();
        CallMark* low = names->MarksStart;
        for (CallMark* high = names->MarksEnd; low < high;)
        {
            CallMark* middle = low + (high - low) / 2;
            if (CodeOf(middle) < returnAddress)
            {
                low = middle + 1;
            }
            else
            {
                high = middle;
            }
        }
        bool isOwn = low < names->MarksEnd && NameOf(CodeOf(low)) == function;
        return isOwn ? (CallSite*)((byte*)&low->SiteOffset + low->SiteOffset) : null;
    }

    private static nuint CodeOf(CallMark* mark) => (nuint)((byte*)&mark->CodeOffset + mark->CodeOffset);

    private static FrameMethod Spelled(FrameName* name)
    {
        byte* text = Intrinsics.FrameNames()->Text;
        return new()
        {
            TypeName = text + name->TypeName,
            MethodName = text + name->MethodName,
            Parameters = text + name->Parameters,
            AssemblyName = text + name->AssemblyName,
            FileName = text,
            IsAsync = name->IsAsync,
            IsHidden = name->IsHidden,
        };
    }

    /// <summary>The simple name of the assembly whose code a return address lies in, unless that is the overlay.</summary>
    internal static string? AssemblyOf(nuint returnAddress)
    {
        if (ListedAt(returnAddress) is { } line)
        {
            return line.AssemblyName;
        }
        if (Intrinsics.IsOpen && Vm.OwnsFrame(returnAddress))
        {
            return Vm.AssemblyOfFrame(returnAddress);
        }
        FrameName* name = NameOf(returnAddress);
        return name != null && name->AssemblyName != 0 ? Text(name->AssemblyName) : null;
    }

    private static string Text(uint offset) => Utf8Text.Decode(Intrinsics.FrameNames()->Text + offset);

    /// <summary>Only the linker knows the order. Shell's sort is the smallest that is quick enough, and every program carries it.</summary>
    private static FrameName*[] SortedByAddress()
    {
        FrameNames* names = Intrinsics.FrameNames();
        var sorted = new FrameName*[names->Count];
        for (int i = 0; i < sorted.Length; i++)
        {
            sorted[i] = names->Frames + i;
        }
        for (int gap = sorted.Length; gap > 1;)
        {
            gap = (gap + 1) / 3 | 1;
            for (int i = gap; i < sorted.Length; i++)
            {
                FrameName* moved = sorted[i];
                int place = i;
                for (; place >= gap && sorted[place - gap]->Code > moved->Code; place -= gap)
                {
                    sorted[place] = sorted[place - gap];
                }
                sorted[place] = moved;
            }
        }
        return sorted;
    }

    internal static bool IsManaged(nuint returnAddress)
    {
        FrameNames* names = Intrinsics.FrameNames();
        return returnAddress > (nuint)names->CodeStart && returnAddress <= (nuint)names->CodeEnd;
    }
}
