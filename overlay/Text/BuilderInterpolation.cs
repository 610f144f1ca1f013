using System.Globalization;
using System.Runtime.CompilerServices;
using System.Text;
using Appender = System.Text.StringBuilder.AppendInterpolatedStringHandler;

namespace Kiln.Text;

/// <summary>Lets a <see cref="StringBuilder"/> take the short cuts for numbers, into the room that it has left.</summary>
[Replaces(typeof(Appender))]
public static class BuilderInterpolation
{
    [ShortCut]
    public static bool AppendFormatted<T>(ref Appender self, T value) => AppendFormatted(ref self, value, null);

    [ShortCut]
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool AppendFormatted<T>(ref Appender self, T value, string? format)
    {
        if (!ShortCuts.Has<T>() || typeof(T).IsEnum || self._hasCustomFormatter || self._provider is not (null or CultureInfo))
        {
            return false;
        }
        var room = new DefaultInterpolatedStringHandler { _chars = self._stringBuilder.RemainingCurrentChunk, _provider = self._provider };
        bool isWritten = ShortCuts.TryAppend(ref room, value, Specifier.Of(format));
        self._stringBuilder.m_ChunkLength += room._pos;
        return isWritten;
    }
}
