//! `dotnet publish` with the NuGet package, from the local feed that `KILN_FEED` names.

use crate::{EXPORTS, Folder, LIBRARY, files_below, succeeds};
use kiln_toolchain::setting;
use std::fs;
use std::process::Command;

const PACKAGE: &str = concat!("<PackageReference Include='Kiln.Build' Version='", env!("CARGO_PKG_VERSION"), "' />");

/// `dotnet` cannot take `--output` in a folder with a comma.
const OUTPUT: &str = "-property:PublishDir=../out/";

fn project(kind: &str, items: &str) -> String {
    format!(
        "<Project Sdk='Microsoft.NET.Sdk'><PropertyGroup><OutputType>{kind}</OutputType><ImplicitUsings>enable\
         </ImplicitUsings><TargetFramework>net10.0</TargetFramework></PropertyGroup><ItemGroup>{items}</ItemGroup></Project>"
    )
}

fn strings(value: &str) -> String {
    format!("<root><data name='Word'><value>{value}</value></data></root>")
}

fn folder_with_feeds() -> Folder {
    let feed = setting("KILN_FEED").expect("`cargo xtask shipping` sets KILN_FEED");
    let sources = format!("<clear /><add key='kiln' value='{}' /><add key='own' value='feed' />", feed.display());
    let configuration = format!("<configuration><packageSources>{sources}</packageSources></configuration>");
    Folder::with(&[("nuget.config", &configuration), ("feed/empty", "")])
}

fn dotnet(folder: &Folder, arguments: &[&str]) -> Command {
    let mut dotnet = folder.dotnet(arguments);
    dotnet.arg("-nodeReuse:false").env("NUGET_PACKAGES", folder.path("packages"));
    dotnet
}

#[test]
#[ignore = "cargo xtask shipping"]
fn publishing_gives_the_executable_and_the_content() {
    let folder = folder_with_feeds();
    folder.write("Greeter/Greeter.csproj", project("Library", ""));
    folder.write("Greeter/Greeter.cs", LIBRARY);
    succeeds(&mut dotnet(&folder, &["pack", "Greeter", "-property:PackageOutputPath=../feed"]));
    folder.write("Sums/Sums.csproj", project("Library", ""));
    folder.write("Sums/Sums.cs", "public static class Sums { public static int Twice(int x) => 2 * x; }");
    let references =
        "<PackageReference Include='Greeter' Version='1.0.0' /><ProjectReference Include='../Sums/Sums.csproj' />";
    let content = "<Content Include='data.txt' CopyToPublishDirectory='Always' />";
    const APP: &str = "my $HOME `app`";
    folder.write(&format!("{APP}/app.csproj"), project("Exe", &format!("{PACKAGE}{references}{content}")));
    let program = r#"
        var words = new System.Resources.ResourceManager("app.Words", typeof(Program).Assembly);
        Console.Write($"{Greeter.Text()} {Sums.Twice(21)} {words.GetString("Word")} {words.GetString("Word", new("fr"))} ");
        Console.Write(File.ReadAllText(Path.Combine(AppContext.BaseDirectory, "data.txt")));"#;
    for (name, text) in [
        ("Program.cs", program),
        ("Words.resx", &strings("yes")),
        ("Words.fr.resx", &strings("oui")),
        ("data.txt", "data"),
    ] {
        folder.write(&format!("{APP}/{name}"), text);
    }

    // What a publish without kiln left is replaced.
    succeeds(&mut dotnet(&folder, &["publish", APP, OUTPUT, "-property:PublishKiln=false"]));
    assert!(folder.path("out/app.dll").exists());
    succeeds(&mut dotnet(&folder, &["publish", APP, OUTPUT]));
    assert_eq!(files_below(&folder.path("out")), ["app", "data.txt"]);
    assert_eq!(succeeds(Command::new(folder.path("out/app")).env_clear()), "héllo 42 yes oui data");
}

#[test]
#[ignore = "cargo xtask shipping"]
fn msbuild_reads_kilns_errors() {
    let folder = folder_with_feeds();
    folder.write("app/app.csproj", project("Exe", &format!("{PACKAGE}<KilnArgument Include='--closed' />")));
    folder.write("app/Program.cs", "\nConsole.Write(Type.GetType(args[0])!.GetMethods().Length);");
    let errors = |options: &[&str]| {
        let mut publish = dotnet(&folder, &["publish", "app", "-flp:errorsonly;logfile=errors.txt"]);
        assert!(!publish.args(options).output().unwrap().status.success());
        fs::read_to_string(folder.path("errors.txt")).unwrap()
    };
    let refusal = errors(&[]);
    assert!(
        refusal.contains(&format!("{}(2): error KILN0001: --closed", folder.path("app/Program.cs").display())),
        "{refusal}"
    );
    let refusal = errors(&["--runtime", "win-x64", "-property:UseAppHost=false"]);
    assert!(refusal.contains("error KILN0003: kiln builds for linux-x64 and linux-arm64"), "{refusal}");
}

#[test]
#[ignore = "cargo xtask shipping"]
fn a_library_project_gives_a_shared_library() {
    let folder = folder_with_feeds();
    folder.write("sums/sums.csproj", project("Library", PACKAGE));
    folder.write("sums/Exports.cs", EXPORTS);
    succeeds(&mut dotnet(&folder, &["publish", "sums", "-c", "Debug", "--runtime", "linux-x64", OUTPUT]));
    assert_eq!(files_below(&folder.path("out")), ["libsums.h", "libsums.so"]);
}
