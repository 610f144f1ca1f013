// TLS on a loopback port of its own: a certificate that is trusted and one that is not, HTTPS with compression, a web socket, and GSSAPI.
using System.IO.Compression;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Net.WebSockets;
using System.Security.Authentication;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;

var names = new SubjectAlternativeNameBuilder();
names.AddIpAddress(IPAddress.Loopback);
var request = new CertificateRequest("CN=kiln", ECDsa.Create(ECCurve.NamedCurves.nistP256), HashAlgorithmName.SHA256) { CertificateExtensions = { names.Build() } };
using X509Certificate2 certificate = request.CreateSelfSigned(DateTimeOffset.UtcNow.AddDays(-1), DateTimeOffset.UtcNow.AddDays(1));
using var listener = new TcpListener(IPAddress.Loopback, 0);
listener.Start();
var site = (IPEndPoint)listener.LocalEndpoint;

async Task<SslStream> Accept()
{
    var stream = new SslStream((await listener.AcceptTcpClientAsync()).GetStream());
    await stream.AuthenticateAsServerAsync(new SslServerAuthenticationOptions
    {
        ServerCertificateContext = SslStreamCertificateContext.Create(certificate, null, offline: true),
        ApplicationProtocols = [SslApplicationProtocol.Http11],
    });
    return stream;
}

SslClientAuthenticationOptions Trusting(params X509Certificate2[] roots)
{
    var policy = new X509ChainPolicy { TrustMode = X509ChainTrustMode.CustomRootTrust, RevocationMode = X509RevocationMode.NoCheck, DisableCertificateDownloads = true };
    policy.CustomTrustStore.AddRange(roots);
    return new() { TargetHost = "127.0.0.1", CertificateChainPolicy = policy, ApplicationProtocols = [SslApplicationProtocol.Http11] };
}

async Task<SslStream> Connect(SslClientAuthenticationOptions options)
{
    var client = new TcpClient();
    await client.ConnectAsync(site);
    var stream = new SslStream(client.GetStream());
    try { await stream.AuthenticateAsClientAsync(options); } catch { stream.Dispose(); throw; }
    return stream;
}

Task<SslStream> accepting = Accept();
using (SslStream near = await Connect(Trusting(certificate)), far = await accepting)
{
    Console.WriteLine($"{near.SslProtocol} {near.NegotiatedApplicationProtocol} {near.RemoteCertificate!.Subject}");
    using WebSocket sender = WebSocket.CreateFromStream(near, new() { DangerousDeflateOptions = new() });
    using WebSocket receiver = WebSocket.CreateFromStream(far, new() { IsServer = true, DangerousDeflateOptions = new() });
    await sender.SendAsync("over a web socket"u8.ToArray(), WebSocketMessageType.Text, true, default);
    var buffer = new byte[64];
    Console.WriteLine(Encoding.UTF8.GetString(buffer, 0, (await receiver.ReceiveAsync(buffer, default)).Count));
}

accepting = Accept();
try { await Connect(Trusting()); } catch (AuthenticationException e) { Console.WriteLine(e.Message); }
await ((Task)accepting).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);

Task serving = Task.Run(async () =>
{
    await using SslStream stream = await Accept();
    var reader = new StreamReader(stream);
    string first = (await reader.ReadLineAsync())!;
    while (await reader.ReadLineAsync() is not "") { }
    await stream.WriteAsync("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nConnection: close\r\n\r\n"u8.ToArray());
    await using (var body = new GZipStream(stream, CompressionMode.Compress, leaveOpen: true))
        await body.WriteAsync(Encoding.UTF8.GetBytes("you said " + first));
    await stream.ShutdownAsync();
});
using var http = new HttpClient(new SocketsHttpHandler { UseProxy = false, AutomaticDecompression = DecompressionMethods.All, SslOptions = Trusting(certificate) });
Console.WriteLine(await http.GetStringAsync($"https://{site}/page"));
await serving;

// The server side asks no other machine.
using var negotiation = new NegotiateAuthentication(new NegotiateAuthenticationServerOptions());
negotiation.GetOutgoingBlob([1, 2, 3], out NegotiateAuthenticationStatusCode status);
Console.WriteLine(status);
