//! What the executable carries for the page. `npm run build` in `page/` makes the files in `assets/`.

use crate::protocol::File;

macro_rules! examples {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../samples/explorer/", $name)))),*] };
}

/// The content type and content of the file at `path`.
pub fn asset(path: &str) -> Option<(&'static str, &'static str)> {
    Some(match path {
        "" => ("text/html; charset=utf-8", include_str!("../assets/index.html")),
        "main.js" => ("text/javascript; charset=utf-8", include_str!("../assets/main.js")),
        "style.css" => ("text/css; charset=utf-8", include_str!("../assets/style.css")),
        "licences.txt" => ("text/plain; charset=utf-8", include_str!("../assets/licences.txt")),
        _ => return None,
    })
}

/// The first line of each is a comment that starts with its title and a colon.
pub fn examples() -> Vec<File> {
    let all = examples![
        "iterators.cs",
        "async.cs",
        "csharp6.cs",
        "exception-filters.cs",
        "generic-virtual-methods.cs",
        "inline-il.cs"
    ];
    all.map(|(name, text)| File { name: name.into(), text: text.into() }).into()
}
