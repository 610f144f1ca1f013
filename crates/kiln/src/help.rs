//! The examples that end each command's `--help`.

pub const KILN: &str = "\
Examples:
  kiln run hello.cs              Build a C# file and run it
  kiln build app -o server       Build the project in the folder app
  kiln help build                Show a command's options

Environment:
  CXX, DOTNET_ROOT               The C++ compiler, and the folder of the .NET 10 SDK
  KILN_CACHE, KILN_CACHE_SIZE    The cache's folder [~/.cache/kiln] and limit [10GB]
  NO_COLOR                       Print no colours";

pub const BUILD: &str = "\
Examples:
  kiln build main.cs parser.cs                 Writes ./main
  kiln build app.csproj --dev --timings        A quick build for debugging
  kiln build app.dll -r plugin.dll -o server   An assembly and a library
  kiln build app --pgo -- input.txt            Run it once, and optimise for that
  kiln build app --launcher distcc --jobs 32   Compile the C++ on other machines";

pub const RUN: &str = "\
Examples:
  kiln run hello.cs
  kiln run app --dev -- --port 8080   Arguments after -- go to the program";

pub const EMIT: &str = "\
Example:
  kiln emit app -o native
  cmake -S native -B native/build && cmake --build native/build --parallel";

pub const WEAVE: &str = "\
Example:
  kiln weave Bits.cs -o Bits.dll";

pub const SHOW: &str = "\
Examples:
  kiln show app.cs --method Cart.Total --as csharp
  kiln show app.cs --method 'Cart.Add(Item, int)' --as asm";

pub const EXPLAIN: &str = "\
Example:
  kiln explain app.cs --method Cart.Total";

pub const SIZE: &str = "\
Examples:
  kiln size app.cs --json > before.json
  kiln size app.cs --diff before.json";

pub const WHY: &str = "\
Examples:
  kiln why app.cs DateTimeFormatInfo
  kiln why app.cs open";

pub const EXPLORE: &str = "\
Examples:
  kiln explore
  kiln explore app.cs --port 8080";

pub const COMPLETIONS: &str = "\
Examples:
  kiln completions bash > ~/.local/share/bash-completion/completions/kiln
  kiln completions fish > ~/.config/fish/completions/kiln.fish";
