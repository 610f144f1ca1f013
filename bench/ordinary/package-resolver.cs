// Library: package manifests are read from JSON, versions are chosen for each project, and a lock file is written.
using System.Text.Json.Nodes;

record Requirement(string Name, Version Least)
{
    public bool Allows(Version version) => version.Major == Least.Major && version >= Least;
}

record Release(string Name, Version Version, List<Requirement> Needs)
{
    public static Release Parse(string manifest)
    {
        var root = JsonNode.Parse(manifest)!;
        var needs = root["dependencies"]!.AsObject().Select(entry => new Requirement(entry.Key, Version.Parse(entry.Value!.GetValue<string>().TrimStart('^'))));
        return new Release((string)root["name"]!, Version.Parse((string)root["version"]!), [.. needs]);
    }
}

class Registry(IEnumerable<Release> releases)
{
    readonly ILookup<string, Release> byName = releases.ToLookup(release => release.Name, StringComparer.OrdinalIgnoreCase);

    /// <summary>Each release comes after those that it needs.</summary>
    public List<Release> Resolve(Release project)
    {
        var (chosen, order) = (new HashSet<(string Name, int Major)>(), new List<Release>());
        void Visit(Release release)
        {
            foreach (var need in release.Needs)
            {
                if (!chosen.Add((need.Name, need.Least.Major))) continue;
                if (byName[need.Name].Where(candidate => need.Allows(candidate.Version)).MaxBy(candidate => candidate.Version) is { } best) Visit(best);
            }
            order.Add(release);
        }

        Visit(project);
        return order;
    }
}

static class Program
{
    static int Main(string[] args) => Harness.Run(args, Setup);

    static Func<long> Setup(int seed)
    {
        var rng = new Rng(seed);
        string[] names = [.. Enumerable.Range(0, 400).Select(at => $"{rng.Word(3, 8)}.{rng.Word(3, 8)}{at}")];
        string Manifest(int package, string version)
        {
            var needs = Enumerable.Range(0, package == 0 ? 0 : rng.Next(1, 6))
                .Select(_ => names[rng.Next(package)])
                .Distinct()
                .Select(name => $"\"{name}\": \"^{rng.Next(1, 3)}.{rng.Next(3)}.0\"");
            return $$"""{ "name": "{{names[package]}}", "version": "{{version}}", "licence": "MIT", "dependencies": { {{string.Join(", ", needs)}} } }""";
        }

        var manifests = (
            from package in Enumerable.Range(0, names.Length)
            from release in Enumerable.Range(0, 8)
            select Manifest(package, $"{1 + release / 4}.{release % 4}.{rng.Next(20)}")).ToList();
        var projects = Enumerable.Range(0, 150).Select(_ => Manifest(names.Length - 1, "0.1.0")).ToList();
        return () =>
        {
            var (registry, checksum) = (new Registry(manifests.Select(Release.Parse)), new Checksum());
            foreach (string project in projects)
            {
                var packages = new JsonObject();
                foreach (var (at, release) in registry.Resolve(Release.Parse(project)).Index())
                {
                    packages[$"{release.Name}@{release.Version}"] = new JsonObject
                    {
                        ["order"] = at,
                        ["path"] = Path.Combine("packages", release.Name, release.Version.ToString()),
                    };
                }
                checksum.AddText(packages.ToJsonString());
            }
            return checksum.Value;
        };
    }
}
