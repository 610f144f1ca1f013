using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>Writes a method's body as a file holds it, always in the fat format (ECMA-335 II.25.4).</summary>
internal static class MethodBodies
{
    private const int FatHeader = 0x3003, MoreSections = 0x08, InitLocals = 0x10, FatClauses = 0x41;
    private const int HeaderSize = 3 * sizeof(int);

    /// <param name="clauses">A whole section, or nothing.</param>
    internal static byte[] Encode(ReadOnlySpan<byte> code, int maxStack, bool initLocals, int localsToken, ReadOnlySpan<byte> clauses)
    {
        int flags = FatHeader | (clauses.IsEmpty ? 0 : MoreSections) | (initLocals ? InitLocals : 0);
        int clausesOffset = HeaderSize + (code.Length + 3 & ~3);
        byte[] body = new byte[clausesOffset + clauses.Length];
        MemoryMarshal.AsBytes<int>([flags | Math.Min(maxStack, ushort.MaxValue) << 16, code.Length, localsToken]).CopyTo(body);
        code.CopyTo(body.AsSpan(HeaderSize));
        clauses.CopyTo(body.AsSpan(clausesOffset));
        return body;
    }

    internal static byte[] Clauses(ReadOnlySpan<ExceptionHandler> handlers)
    {
        var clauses = new Resolver.CORINFO_EH_CLAUSE[handlers.Length];
        for (int i = 0; i < clauses.Length; i++)
        {
            ExceptionHandler handler = handlers[i];
            clauses[i] = new()
            {
                Flags = (int)handler.m_kind,
                TryOffset = handler.m_tryStartOffset,
                TryLength = handler.m_tryEndOffset - handler.m_tryStartOffset,
                HandlerOffset = handler.m_handlerStartOffset,
                HandlerLength = handler.m_handlerEndOffset - handler.m_handlerStartOffset,
                ClassTokenOrFilterOffset = handler.m_kind == ExceptionHandlingClauseOptions.Filter ? handler.m_filterOffset : handler.m_exceptionClass,
            };
        }
        return Clauses(clauses);
    }

    /// <summary>The struct has the layout of a fat clause.</summary>
    internal static byte[] Clauses(ReadOnlySpan<Resolver.CORINFO_EH_CLAUSE> clauses)
    {
        ReadOnlySpan<byte> bytes = MemoryMarshal.AsBytes(clauses);
        return clauses.IsEmpty ? [] : [.. BitConverter.GetBytes(FatClauses | sizeof(int) + bytes.Length << 8), .. bytes];
    }
}
