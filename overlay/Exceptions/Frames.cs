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

    /// <summary>Copies the return address of each frame below <paramref name="limit"/>, and moves past those frames.</summary>
    internal static nuint[] ReturnAddresses(ref FrameRecord* frame, void* limit)
    {
        int count = 0;
        for (FrameRecord* next = frame; next < limit; next = next->Caller)
        {
            count++;
        }
        var addresses = new nuint[count];
        for (int i = 0; i < addresses.Length; i++, frame = frame->Caller)
        {
            addresses[i] = frame->ReturnAddress;
        }
        return addresses;
    }

    /// <summary>The first frame that returns to native code.</summary>
    internal static FrameRecord* EndOfManagedCode(FrameRecord* frame)
    {
        while (IsManaged(frame->ReturnAddress) || (Intrinsics.IsOpen && Vm.OwnsFrame(frame->ReturnAddress)))
        {
            frame = frame->Caller;
        }
        return frame;
    }

    /// <summary>The visible callers of <paramref name="frame"/>.</summary>
    internal static TraceLine[] Callers(FrameRecord* frame) =>
        TraceSegment.Lines(new TraceSegment(null, ReturnAddresses(ref frame, EndOfManagedCode(frame))));

    internal static FrameName* NameOf(nuint returnAddress)
    {
        if (!IsManaged(returnAddress))
        {
            return null;
        }

        // A call that never returns can end its function, so the address may be the start of the next one.
        FrameName*[] sorted = byAddress ??= SortedByAddress();
        int low = 0;
        for (int high = sorted.Length; low < high;)
        {
            int middle = (low + high) / 2;
            (low, high) = (nuint)sorted[middle]->Code < returnAddress ? (middle + 1, high) : (low, middle);
        }
        return low == 0 ? null : sorted[low - 1];
    }

    /// <summary>The innermost inlined method that made the call, if one did.</summary>
    internal static InlinedFrame* InlinedAt(nuint returnAddress)
    {
        FrameNames* names = Intrinsics.FrameNames();
        InlineMark* before = null, after = null;
        for (InlineMark* mark = names->MarksStart; mark < names->MarksEnd; mark++)
        {
            // Where one call ends, the next can begin.
            bool isOpening = mark->FollowsCall == 0;
            nuint code = CodeOf(mark);
            if (code < returnAddress)
            {
                before = before == null || code > CodeOf(before) || (code == CodeOf(before) && isOpening) ? mark : before;
            }
            else
            {
                after = after == null || code < CodeOf(after) || (code == CodeOf(after) && !isOpening) ? mark : after;
            }
        }
        bool isBetween = before != null && after != null && before->FollowsCall == 0 && after->FollowsCall != 0;
        return isBetween && FrameOf(before) == FrameOf(after) ? FrameOf(before) : null;
    }

    private static nuint CodeOf(InlineMark* mark) => (nuint)((byte*)&mark->CodeOffset + mark->CodeOffset);

    private static InlinedFrame* FrameOf(InlineMark* mark) => (InlinedFrame*)((byte*)&mark->FrameOffset + mark->FrameOffset);

    internal static InlinedFrame Spelled(FrameName* name)
    {
        byte* text = Intrinsics.FrameNames()->Text;
        return new()
        {
            TypeName = text + name->TypeName,
            MethodName = text + name->MethodName,
            Parameters = text + name->Parameters,
            IsAsync = name->IsAsync,
        };
    }

    /// <summary>The function that a return address lies in, unless traces hide it.</summary>
    internal static InlinedFrame? Shown(nuint returnAddress)
    {
        if (Intrinsics.IsOpen && Vm.OwnsFrame(returnAddress))
        {
            InlinedFrame* interpreted = Vm.NameOfFrame(returnAddress);
            return interpreted == null ? null : *interpreted;
        }
        FrameName* name = NameOf(returnAddress);
        return name != null && name->MethodName != 0 ? Spelled(name) : null;
    }

    /// <summary>The simple name of the assembly whose code a return address lies in, unless that is the overlay.</summary>
    internal static string? AssemblyOf(nuint returnAddress)
    {
        if (Intrinsics.IsOpen && Vm.OwnsFrame(returnAddress))
        {
            return Vm.AssemblyOfFrame(returnAddress);
        }
        FrameName* name = NameOf(returnAddress);
        return name != null && name->AssemblyName != 0 ? Text(name->AssemblyName) : null;
    }

    internal static string Text(uint offset) => Utf8Text.Decode(Intrinsics.FrameNames()->Text + offset);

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

    private static bool IsManaged(nuint returnAddress)
    {
        FrameNames* names = Intrinsics.FrameNames();
        return returnAddress > (nuint)names->CodeStart && returnAddress <= (nuint)names->CodeEnd;
    }
}
