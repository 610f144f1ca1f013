// What an open program leaves to the interpreter in the class library still works: XML over HTTP, and objects in a DataSet.
using System.Data;
using System.Net;
using System.Net.Sockets;
using System.Text;
using System.Xml;

using var listener = new TcpListener(IPAddress.Loopback, 0);
listener.Start();
var server = new Thread(() =>
{
    using TcpClient client = listener.AcceptTcpClient();
    using var request = new StreamReader(client.GetStream());
    Console.WriteLine(request.ReadLine());
    while (request.ReadLine() is { Length: > 0 }) { }
    const string Body = "<stock><item>bolt</item><item>nut</item></stock>";
    client.GetStream().Write(Encoding.ASCII.GetBytes($"HTTP/1.1 200 OK\r\nContent-Length: {Body.Length}\r\n\r\n{Body}"));
});
server.Start();
using (var reader = XmlReader.Create($"http://127.0.0.1:{((IPEndPoint)listener.LocalEndpoint).Port}/stock.xml"))
{
    while (reader.ReadToFollowing("item")) Console.WriteLine(reader.ReadElementContentAsString() + reader.NodeType);
}
server.Join();

var table = new DataTable("values");
table.Columns.Add("value", typeof(object));
table.Rows.Add(new Guid(1, 2, 3, new byte[8]));
table.Rows.Add(2.5m);
var text = new StringWriter();
table.WriteXml(text);
Console.WriteLine(text);
DataTable copy = table.Clone();
copy.ReadXml(new StringReader(text.ToString()));
foreach (DataRow row in copy.Rows) Console.WriteLine($"{row[0].GetType().Name} {row[0]}");
