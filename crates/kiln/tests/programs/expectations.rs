//! What a program's comments say about the optimised IR of its methods.
//!
//! `// ir-has: TEXT` and `// ir-lacks: TEXT` apply to the method that is declared next, and to each instantiation of it.
//! The method's remarks count as part of its IR.

use anyhow::{Context, Result, ensure};
use regex::Regex;

pub fn check(source: &str, ir: &str) -> Result<()> {
    let (attribute, declaration) = (Regex::new(r"^\s*\[.*?\]")?, Regex::new(r"(\w+)(<[\w, ]+>)?\(")?);
    let mut pending = Vec::new();
    for line in source.lines().map(str::trim) {
        pending.extend(line.strip_prefix("// ir-has: ").map(|text| (true, text)));
        pending.extend(line.strip_prefix("// ir-lacks: ").map(|text| (false, text)));
        let code = attribute.replace(line, "");
        let Some(name) = declaration.captures(&code).filter(|_| !line.starts_with("//") && !pending.is_empty()) else {
            continue;
        };
        let header = Regex::new(&format!(r"^; [^(]*\.{}(<.*>)?\([^()]*\)( \(AsyncStart\))?\n", &name[1]))?;
        let functions: Vec<&str> = ir.split("\n\n").filter(|function| header.is_match(function)).collect();
        functions.first().with_context(|| format!("{} is not in the program; is it NoInlining?", &name[1]))?;
        for (is_wanted, text) in pending.drain(..) {
            for function in &functions {
                let verb = if is_wanted { "has" } else { "lacks" };
                let body = function.split_once('\n').unwrap_or_default().1;
                ensure!(body.contains(text) == is_wanted, "expected that this {verb} `{text}`:\n{function}");
            }
        }
    }
    ensure!(pending.is_empty(), "no method follows {pending:?}");
    Ok(())
}
