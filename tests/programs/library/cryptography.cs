// Hashes, ciphers, signatures and certificates, through the system's OpenSSL.
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

byte[] message = "attack at dawn"u8.ToArray(), key = SHA256.HashData("key"u8), nonce = new byte[12], tag = new byte[16];
static void Show(string label, byte[] bytes) => Console.WriteLine($"{label}: {Convert.ToHexString(bytes)}");

Show("MD5", MD5.HashData(message));
using (var hash = IncrementalHash.CreateHash(HashAlgorithmName.SHA384))
{
    hash.AppendData(message, 0, 6);
    hash.AppendData(message, 6, message.Length - 6);
    Show("SHA-384", hash.GetHashAndReset());
}
Show("HMAC", HMACSHA256.HashData(key, message));
Show("PBKDF2", Rfc2898DeriveBytes.Pbkdf2("password", key, 100, HashAlgorithmName.SHA1, 16));
Console.WriteLine(RandomNumberGenerator.GetBytes(32).Distinct().Count() > 4);

using Aes aes = Aes.Create();
aes.Key = key;
Show("CBC", aes.EncryptCbc(message, new byte[16]));
using var gcm = new AesGcm(key, tag.Length);
var hidden = new byte[message.Length];
gcm.Encrypt(nonce, message, hidden, tag);
Show("GCM", [.. hidden, .. tag]);
tag[0]++;
try { gcm.Decrypt(nonce, hidden, tag, new byte[hidden.Length]); } catch (CryptographicException e) { Console.WriteLine(e.GetType().Name); }

using RSA rsa = RSA.Create(2048), publicHalf = RSA.Create();
publicHalf.ImportFromPem(rsa.ExportSubjectPublicKeyInfoPem());
byte[] signature = rsa.SignData(message, HashAlgorithmName.SHA256, RSASignaturePadding.Pss);
Console.WriteLine($"RSA: {publicHalf.VerifyData(message, signature, HashAlgorithmName.SHA256, RSASignaturePadding.Pss)} {publicHalf.VerifyData(key, signature, HashAlgorithmName.SHA256, RSASignaturePadding.Pss)}");
using ECDiffieHellman alice = ECDiffieHellman.Create(), bob = ECDiffieHellman.Create();
Console.WriteLine($"ECDH: {alice.DeriveKeyMaterial(bob.PublicKey).SequenceEqual(bob.DeriveKeyMaterial(alice.PublicKey))}");

using ECDsa curve = ECDsa.Create(ECCurve.NamedCurves.nistP256);
using X509Certificate2 made = new CertificateRequest("CN=kiln, O=tests", curve, HashAlgorithmName.SHA256).CreateSelfSigned(DateTimeOffset.UnixEpoch, DateTimeOffset.UnixEpoch.AddYears(200));
using X509Certificate2 loaded = X509CertificateLoader.LoadPkcs12(made.ExportPkcs12(Pkcs12ExportPbeParameters.Default, "secret"), "secret");
using var chain = new X509Chain { ChainPolicy = { RevocationMode = X509RevocationMode.NoCheck, DisableCertificateDownloads = true } };
Console.WriteLine($"{loaded.Subject} {loaded.HasPrivateKey} {loaded.NotAfter.ToUniversalTime().Year} {chain.Build(loaded)} {chain.ChainStatus.Single().Status}");
