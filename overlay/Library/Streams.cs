using System;
using System.IO;

namespace Kiln;

/// <summary>Two delegates call the same method exactly when they have the same function.</summary>
[Replaces(typeof(Stream))]
public static class StreamOverlay
{
    private delegate IAsyncResult Begin(byte[] buffer, int offset, int count, AsyncCallback? callback, object? state);

    public static bool HasOverriddenBeginEndRead(Stream self) =>
        Differ<Begin>(self.BeginRead, PlainStream.Instance.BeginRead)
        || Differ<Func<IAsyncResult, int>>(self.EndRead, PlainStream.Instance.EndRead);

    public static bool HasOverriddenBeginEndWrite(Stream self) =>
        Differ<Begin>(self.BeginWrite, PlainStream.Instance.BeginWrite)
        || Differ<Action<IAsyncResult>>(self.EndWrite, PlainStream.Instance.EndWrite);

    private static bool Differ<T>(T first, T second) where T : Delegate => first._methodPtr != second._methodPtr;

    /// <summary>Overrides only what it must, and is never read or written.</summary>
    private sealed class PlainStream : Stream
    {
        internal static readonly Stream Instance = new PlainStream();

        public override bool CanRead => false;
        public override bool CanSeek => false;
        public override bool CanWrite => false;
        public override long Length => 0;
        public override long Position { get => 0; set { } }
        public override void Flush() { }
        public override int Read(byte[] buffer, int offset, int count) => 0;
        public override long Seek(long offset, SeekOrigin origin) => 0;
        public override void SetLength(long value) { }
        public override void Write(byte[] buffer, int offset, int count) { }
    }
}
