//! Finds methods and types by the names that a person types.

use crate::Set;
use crate::names::unqualified;
use anyhow::{Error, anyhow};
use kiln_decompile::is_compiler_made;
use kiln_types::{Method, Ty};

const MOST_SUGGESTIONS: usize = 5;
const LEAST_SIMILARITY: f64 = 0.5;
/// How much worse than the best suggestion another may be.
const SIMILARITY_RANGE: f64 = 0.15;

/// A dotted name whose start may be left out, and perhaps the types of parameters.
pub(crate) struct Query<'a> {
    text: &'a str,
    path: String,
    parameters: Option<String>,
}

impl<'a> Query<'a> {
    pub fn new(text: &'a str) -> Self {
        let (path, parameters) = text.split_once('(').map_or((text, None), |(path, rest)| (path, Some(rest)));
        Self {
            text,
            path: without_type_arguments(&path.trim().replace("::", ".").replace(['+', '/'], ".")),
            parameters: parameters.map(|rest| unqualified(rest.trim_end().trim_end_matches(')'))),
        }
    }

    /// The definitions among the types' methods that have this name.
    pub fn methods(&self, types: &[Ty]) -> Vec<Method> {
        let methods = types.iter().flat_map(|&ty| self.named_in(ty));
        methods.filter(|&method| self.parameters.as_ref().is_none_or(|wanted| *wanted == parameters(method))).collect()
    }

    pub fn types(&self, types: &[Ty]) -> Vec<Ty> {
        types.iter().copied().filter(|&ty| self.parameters.is_none() && self.ends(&path_of(ty))).collect()
    }

    /// The error for a name that matches nothing, with the nearest names of the types' methods.
    pub fn unknown(&self, what: &str, types: &[Ty]) -> Error {
        let overloads: Set<String> = types.iter().flat_map(|&ty| self.named_in(ty)).map(spelled_in_full).collect();
        let suggestions = if overloads.is_empty() { self.nearest(types) } else { overloads };
        let list: String = suggestions.iter().map(|name| format!("\n  {name}")).collect();
        let advice = if list.is_empty() { ". Write it as Type.Name." } else { ". Did you mean:" };
        anyhow!("no {what} is named {}{advice}{list}", self.text)
    }

    fn named_in(&self, ty: Ty) -> Vec<Method> {
        let last = self.path.rsplit('.').next().unwrap_or_default();
        let is_named = |&method: &Method| {
            spellings(method).iter().any(|name| name.ends_with(last) && self.ends(&format!("{}.{name}", path_of(ty))))
        };
        ty.methods().iter().copied().filter(is_named).collect()
    }

    fn ends(&self, path: &str) -> bool {
        path.strip_suffix(&self.path).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }

    fn nearest(&self, types: &[Ty]) -> Set<String> {
        let (wanted, parts) = (self.path.to_lowercase(), self.path.split('.').count());
        let similarity = |path: &str| {
            let start = path.rmatch_indices('.').nth(parts - 1).map_or(0, |(dot, _)| dot + 1);
            strsim::normalized_damerau_levenshtein(&wanted, &path[start..].to_lowercase())
        };
        // Comparing with every method of the class library takes seconds, so the type must be alike too.
        let owner = wanted.rsplit('.').nth(1);
        let is_plausible = |ty: &&Ty| {
            let is_alike = |owner| strsim::jaro_winkler(owner, &ty.name().to_lowercase()) > 0.8;
            !is_compiler_made(ty.name()) && (types.len() < 1000 || owner.is_none_or(is_alike))
        };
        let mut scored = Vec::new();
        for &ty in types.iter().filter(is_plausible) {
            let paths = ty.methods().iter().map(|&method| source_name(method)).filter(|path| !path.contains('<'));
            scored.extend(paths.map(|path| (similarity(&path), path)).filter(|(score, _)| *score >= LEAST_SIMILARITY));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let least = scored.first().map_or(0.0, |(best, _)| best - SIMILARITY_RANGE);
        let distinct: Set<String> =
            scored.into_iter().filter(|(score, _)| *score >= least).map(|(_, path)| path).collect();
        distinct.into_iter().take(MOST_SUGGESTIONS).collect()
    }
}

/// As `Type.Name`.
pub(crate) fn source_name(method: Method) -> String {
    format!("{}.{}", path_of(method.owner()), spellings(method).pop().unwrap_or_default())
}

/// The method's name in metadata, and then what the source calls it, if that differs.
fn spellings(method: Method) -> Vec<String> {
    let name = without_type_arguments(method.name());
    let in_source = match name.as_str() {
        "<Main>$" => Some("Main"),
        ".ctor" => method.owner().name().split('`').next(),
        ".cctor" => None,
        local if is_compiler_made(local) => local.rsplit_once(">g__").and_then(|(_, rest)| rest.split('|').next()),
        // An explicit implementation is named after its interface.
        other => other.rsplit('.').next().map(|last| last.trim_start_matches("get_").trim_start_matches("set_")),
    };
    let in_source = in_source.filter(|other| *other != name).map(String::from);
    [name].into_iter().chain(in_source).collect()
}

fn path_of(ty: Ty) -> String {
    let name = without_type_arguments(ty.name());
    match (ty.declaring_type(), ty.namespace()) {
        (Some(outer), _) => format!("{}.{name}", path_of(outer)),
        (None, "") => name,
        (None, namespace) => format!("{namespace}.{name}"),
    }
}

fn parameter_list(method: Method) -> String {
    let types = method.signature().map(|signature| &signature.parameters[..]).unwrap_or_default();
    types.iter().map(|ty| unqualified(&ty.to_string())).collect::<Vec<_>>().join(", ")
}

fn parameters(method: Method) -> String {
    parameter_list(method).replace(' ', "")
}

fn spelled_in_full(method: Method) -> String {
    format!("{}.{}({})", path_of(method.owner()), method.name(), parameter_list(method))
}

/// Drops `<T>` and `` `1 `` after a name. The brackets that start a compiler-made name stay.
fn without_type_arguments(path: &str) -> String {
    let (mut out, mut depth, mut is_in_arity) = (String::new(), 0, false);
    for letter in path.chars() {
        is_in_arity = letter == '`' || is_in_arity && letter.is_ascii_digit();
        match letter {
            '<' if depth > 0 || out.ends_with(|last: char| last.is_alphanumeric() || last == '_') => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ if depth > 0 || is_in_arity => {}
            _ => out.push(letter),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_agree() {
        for text in ["A.Map<K, List<V>>.Entry.Find<T>", "A.Map`2+Entry.Find", "A.Map`2/Entry::Find"] {
            assert_eq!(Query::new(text).path, "A.Map.Entry.Find");
        }
        assert_eq!(Query::new("Program.<<Main>$>d__0.MoveNext").path, "Program.<<Main>$>d__0.MoveNext");
        assert_eq!(Query::new("F(System.Int32, string[])").parameters.as_deref(), Some("int,string[]"));
    }
}
