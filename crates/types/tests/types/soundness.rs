//! The rules for loading a type reject nothing that real compilers have made.

use kiln_types::Ty;

use crate::fixtures::{DOTNET, load};

#[test]
fn every_type_of_large_libraries_is_sound() {
    let framework = ["System.Linq", "System.Collections.Immutable", "System.Text.Json", "System.Net.Http"];
    let others = ["FSharp/FSharp.Core.dll", "Roslyn/bincore/Microsoft.CodeAnalysis.dll", "Newtonsoft.Json.dll"];
    let files = framework.map(|name| DOTNET.framework_assembly(name));
    for file in files.into_iter().chain(others.map(|file| DOTNET.sdk_dir.join(file))) {
        let types = load(&file).types();
        assert!(types.len() > 100, "{}", file.display());
        let flaws: Vec<_> = types.into_iter().filter_map(|ty: Ty| ty.check_soundness(&|_| true).err()).collect();
        assert_eq!(flaws, []);
    }
}
