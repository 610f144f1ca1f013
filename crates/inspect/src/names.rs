//! Names as a C# programmer would write them.

use kiln_cpp::Symbol;
use kiln_ir::{FunctionId, Role};
use kiln_types::Ty;
use rustc_hash::FxHashSet;
use std::fmt::Display;

const KEYWORDS: [(&str, &str); 18] = [
    ("Boolean", "bool"),
    ("Byte", "byte"),
    ("SByte", "sbyte"),
    ("Char", "char"),
    ("Int16", "short"),
    ("UInt16", "ushort"),
    ("Int32", "int"),
    ("UInt32", "uint"),
    ("Int64", "long"),
    ("UInt64", "ulong"),
    ("IntPtr", "nint"),
    ("UIntPtr", "nuint"),
    ("Single", "float"),
    ("Double", "double"),
    ("Decimal", "decimal"),
    ("String", "string"),
    ("Object", "object"),
    ("Void", "void"),
];

const LONGEST_LITERAL: usize = 60;

/// Leaves the class library's namespaces out of names.
pub(crate) struct Names {
    namespaces: FxHashSet<&'static str>,
}

impl Names {
    pub fn new(library_types: impl Iterator<Item = Ty>) -> Self {
        let namespaces = library_types.map(|ty| outermost(ty).namespace());
        Self { namespaces: namespaces.filter(|namespace| namespace.starts_with("System")).collect() }
    }

    /// Any text, with the names in it shortened.
    pub fn short(&self, text: impl Display) -> String {
        rewrite_paths(&text.to_string(), |path| match path.split_once(".System.") {
            // An explicit implementation has its interface's full name in its own.
            Some((owner, rest)) => format!("{}.{}", self.short_path(owner), self.short_path(&format!("System.{rest}"))),
            None => self.short_path(path),
        })
    }

    fn short_path(&self, path: &str) -> String {
        let mut cuts = path.rmatch_indices('.').map(|(dot, _)| (&path[..dot], &path[dot + 1..]));
        match cuts.find(|(namespace, _)| self.namespaces.contains(namespace)) {
            Some(("System", rest)) => {
                let (ty, member) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
                format!("{}{member}", keyword(ty))
            }
            Some((_, rest)) => rest.into(),
            None => path.into(),
        }
    }

    pub fn function(&self, id: FunctionId) -> String {
        let role = match id.role {
            Role::NullReceiver => "for a null receiver",
            Role::Filter(_) => "exception filter",
            Role::Unboxing => "on a box",
            Role::IgnoringTarget => "through a delegate",
            Role::Multicast => "for several delegates",
            Role::NativeEntry => "entry from native code",
            Role::AsyncStart => "up to its first suspension",
            Role::AsyncStep => "one step",
            _ => return self.short(id),
        };
        format!("{} ({role})", self.short(id.method))
    }

    /// `None` for what has no better name than its C++ one.
    pub fn symbol(&self, symbol: Symbol) -> Option<String> {
        Some(match symbol {
            Symbol::Function(id) => self.function(id),
            Symbol::Descriptor(ty) => format!("typeof({})", self.short(ty)),
            Symbol::Object(object) => format!("static {}", self.short(object.class())),
            Symbol::Initializer(ty) => format!("initializer of {}", self.short(ty)),
            Symbol::Static(field) => self.short(field),
            Symbol::Literal(text) => {
                let start = String::from_utf16_lossy(&text[..text.len().min(LONGEST_LITERAL)]);
                format!("{start:?}{}", if text.len() > LONGEST_LITERAL { "..." } else { "" })
            }
            _ => return None,
        })
    }
}

/// The text without spaces, and with only the last part of each dotted name: a form in which spellings can be compared.
pub(crate) fn unqualified(text: &str) -> String {
    rewrite_paths(text, |path| keyword(path.rsplit('.').next().unwrap_or(path)).into()).replace(' ', "")
}

fn outermost(ty: Ty) -> Ty {
    std::iter::successors(Some(ty), |ty| ty.declaring_type()).last().unwrap_or(ty)
}

/// The first few items with commas between them, and how many more there are.
pub(crate) fn listed(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

fn keyword(name: &str) -> &str {
    KEYWORDS.iter().find(|(ty, _)| *ty == name).map_or(name, |(_, keyword)| keyword)
}

fn rewrite_paths(mut text: &str, rewrite: impl Fn(&str) -> String) -> String {
    let is_in_path = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.');
    let mut out = String::new();
    while let Some(start) = text.find(is_in_path) {
        let end = text[start..].find(|letter| !is_in_path(letter)).map_or(text.len(), |length| start + length);
        out = out + &text[..start] + &rewrite(&text[start..end]);
        text = &text[end..];
    }
    out + text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_class_librarys_namespaces_are_left_out() {
        let names = Names { namespaces: ["System", "System.Collections.Generic"].into_iter().collect() };
        assert_eq!(
            names.short("System.Collections.Generic.List<Shop.Int32>.Enumerator..ctor(System.Int32[], System.Guid)"),
            "List<Shop.Int32>.Enumerator..ctor(int[], Guid)"
        );
        assert_eq!(names.short("it is passed to System.String.Concat"), "it is passed to string.Concat");
        assert_eq!(names.short("Shop.Cart.System.IDisposable.Dispose()"), "Shop.Cart.IDisposable.Dispose()");
        assert_eq!(unqualified("System.Func<System.Int32, Shop.Order>, long"), "Func<int,Order>,long");
    }
}
