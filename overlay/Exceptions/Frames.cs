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
        while (IsManaged(frame->ReturnAddress))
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
        FrameNames* names = Intrinsics.FrameNames();
        FrameName* nearest = null;
        for (FrameName* name = names->Frames; name < names->Frames + names->Count; name++)
        {
            if ((nuint)name->Code < returnAddress && (nearest == null || name->Code > nearest->Code))
            {
                nearest = name;
            }
        }
        return nearest;
    }

    internal static string Text(uint offset) => Utf8Text.Decode(Intrinsics.FrameNames()->Text + offset);

    private static bool IsManaged(nuint returnAddress)
    {
        FrameNames* names = Intrinsics.FrameNames();
        return returnAddress > (nuint)names->CodeStart && returnAddress <= (nuint)names->CodeEnd;
    }
}
