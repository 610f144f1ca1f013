// TCP, UDP and Unix sockets on the loopback interface: blocking and asynchronous calls, options, errors, names and interfaces.
using System.IO.Pipes;
using System.Net;
using System.Net.NetworkInformation;
using System.Net.Sockets;

static void Show(string label, Func<object?> compute)
{
    try { Console.WriteLine($"{label}: {compute()}"); }
    catch (SocketException e) { Console.WriteLine($"{label}: {e.SocketErrorCode}"); }
}

static Socket Bound(SocketType type)
{
    var socket = new Socket(AddressFamily.InterNetwork, type, type == SocketType.Stream ? ProtocolType.Tcp : ProtocolType.Udp);
    socket.Bind(new IPEndPoint(IPAddress.Loopback, 0));
    return socket;
}

using Socket listener = Bound(SocketType.Stream), client = Bound(SocketType.Stream);
Show("refused", () => { using Socket early = Bound(SocketType.Stream); early.Connect(listener.LocalEndPoint!); return null; });
listener.Listen();
Task<Socket> accepting = listener.AcceptAsync();
await client.ConnectAsync(listener.LocalEndPoint!);
using Socket server = await accepting;
Show("ends", () => $"{server.RemoteEndPoint!.Equals(client.LocalEndPoint)} {((IPEndPoint)server.LocalEndPoint!).Address}");
Show("in use", () => { using var other = new Socket(AddressFamily.InterNetwork, SocketType.Stream, 0); other.Bind(listener.LocalEndPoint!); return null; });

(client.NoDelay, client.LingerState, client.ReceiveTimeout, client.Ttl, client.DontFragment) = (true, new(true, 3), 20, 9, true);
client.SetSocketOption(SocketOptionLevel.Tcp, SocketOptionName.TcpKeepAliveTime, 77);
client.SetSocketOption(SocketOptionLevel.Socket, SocketOptionName.ReuseAddress, true);
Show("options", () => $"{client.NoDelay} {client.LingerState!.LingerTime} {client.ReceiveTimeout} {client.Ttl} {client.DontFragment} {client.ExclusiveAddressUse}");
Show("keep alive", () => client.GetSocketOption(SocketOptionLevel.Tcp, SocketOptionName.TcpKeepAliveTime));
Show("unknown option", () => client.GetSocketOption(SocketOptionLevel.Socket, SocketOptionName.UseLoopback));
Show("from a handle", () => new Socket(new SafeSocketHandle(client.Handle, false)) is var same ? $"{same.AddressFamily} {same.SocketType} {same.ProtocolType} {same.Connected}" : null);

var buffer = new byte[1 << 16];
Show("timeout", () => client.Receive(buffer));
server.Send([new ArraySegment<byte>([1, 2]), new ArraySegment<byte>([3])]);
List<Socket> readable = [client, server];
Socket.Select(readable, null, null, -1);
Show("gathered", () => $"{readable.Single() == client} {client.Available} {client.Receive(buffer, SocketFlags.Peek)} {client.Receive(buffer)} {buffer[2]}");

string path = Path.GetTempFileName();
File.WriteAllBytes(path, Enumerable.Range(0, 3_000_000).Select(i => (byte)(i * 7)).ToArray());
Task sending = server.SendFileAsync(path).AsTask().ContinueWith(_ => server.Shutdown(SocketShutdown.Send));
long total = 0;
for (int count; (count = await client.ReceiveAsync(buffer)) > 0;)
    total += buffer.Take(count).Sum(value => value);
await sending;
File.Delete(path);
Show("file", () => total);
using (var patience = new CancellationTokenSource(10))
{
    try { await server.ReceiveAsync(buffer, patience.Token); } catch (OperationCanceledException) { Console.WriteLine("cancelled"); }
}

using Socket from = Bound(SocketType.Dgram), to = Bound(SocketType.Dgram);
Task<SocketReceiveMessageFromResult> receiving = to.ReceiveMessageFromAsync(new byte[2], new IPEndPoint(IPAddress.Any, 0));
from.SendTo([1, 2, 3], to.LocalEndPoint!);
SocketReceiveMessageFromResult message = await receiving;
Show("datagram", () => $"{message.ReceivedBytes} {message.SocketFlags} {message.RemoteEndPoint.Equals(from.LocalEndPoint)} {message.PacketInformation.Address} {message.PacketInformation.Interface}");
Show("bad protocol", () => new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Spx));
Show("address bytes", () => new IPEndPoint(IPAddress.Parse("fe80::1%3"), 80).Serialize() is var bytes ? $"{bytes} {new IPEndPoint(0, 0).Create(bytes)}" : null);

// Under load idle workers look for events. Those must still arrive when the workers then block, waiting for them.
using Socket busy = Bound(SocketType.Stream);
busy.Listen();
int[] echoed = await Task.WhenAll(Enumerable.Range(0, 8).Select(async _ =>
{
    using var near = new Socket(SocketType.Stream, ProtocolType.Tcp);
    near.Connect(busy.LocalEndPoint!);
    using Socket far = busy.Accept();
    Task echoing = Task.Run(async () =>
    {
        for (var one = new byte[1]; await far.ReceiveAsync(one) > 0;) await far.SendAsync(one);
    });
    int sum = 0;
    var answer = new byte[1];
    for (int turn = 1; turn <= 200; turn++)
    {
        await near.SendAsync(new[] { (byte)turn });
        Task<int> arrival = near.ReceiveAsync(answer);
        sum += (turn % 50 == 0 ? arrival.Result : await arrival) * answer[0];
    }
    near.Shutdown(SocketShutdown.Send);
    await echoing;
    return sum;
}));
Show("under load", () => string.Join(" ", echoed));

string name = "kiln-test-" + Environment.ProcessId;
using (var pipe = new NamedPipeServerStream(name, PipeDirection.InOut, 1, PipeTransmissionMode.Byte, PipeOptions.CurrentUserOnly))
using (var other = new NamedPipeClientStream(name))
{
    await Task.WhenAll(pipe.WaitForConnectionAsync(), other.ConnectAsync());
    other.WriteByte(42);
    Show("named pipe", () => $"{pipe.ReadByte()} {pipe.GetImpersonationUserName() == Environment.UserName}");
}

Show("localhost", () => string.Join(" ", Dns.GetHostAddresses("localhost", AddressFamily.InterNetwork).Distinct()));
Show("its name", () => Dns.GetHostEntry(IPAddress.Loopback).HostName);
NetworkInterface loopback = NetworkInterface.GetAllNetworkInterfaces().Single(one => one.NetworkInterfaceType == NetworkInterfaceType.Loopback);
UnicastIPAddressInformation address = loopback.GetIPProperties().UnicastAddresses.First();
Show("interface", () => $"{loopback.Name} {loopback.OperationalStatus} {loopback.GetIPProperties().GetIPv4Properties().Mtu} {address.Address}/{address.PrefixLength}");
Show("listening", () => IPGlobalProperties.GetIPGlobalProperties().GetActiveTcpListeners().Contains(listener.LocalEndPoint));
NetworkChange.NetworkAddressChanged += (_, _) => { };
