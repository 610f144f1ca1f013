//! Reads the files in `grammar/`.
//!
//! ```text
//! feature loops              a flag that each case has or lacks at random
//! rule int = Id(1)           `= TEXT` is what shrinking may put in its place; a rule may be continued elsewhere
//!   3 loops -inner: TEXT     an alternative: its weight, the flags that it needs or must not have, and its template
//!    | MORE                  the template's next line
//! function body              a rule whose text gets the `local` and `after` of each name that it mentions
//! local i0, after i0         the declaration of a variable, and its last use
//! member Node                what the case declares once it mentions that name
//! ```
//!
//! | In a template | Stands for |
//! |---|---|
//! | `#rule` | One of the rule's alternatives |
//! | `#rule<+flag, -flag, other=TEXT>` | Likewise, with flags changed, and with one more alternative for `other` |
//! | `$rule` | Likewise, but the same text each time in this template |
//! | `name%` | The name, with a number that no other template has |

use regex::Regex;
use std::collections::HashMap;
use std::sync::LazyLock;

const FILES: [&str; 6] = [
    include_str!("../grammar/core.txt"),
    include_str!("../grammar/numbers.txt"),
    include_str!("../grammar/loops.txt"),
    include_str!("../grammar/objects.txt"),
    include_str!("../grammar/machines.txt"),
    include_str!("../grammar/il.txt"),
];

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(Grammar::read);

pub static HOLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"#([a-z]+(?:-[a-z]+)*)(?:<([-+a-z][^>]*)>)?"));
pub static SHARED_HOLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$([a-z]+(?:-[a-z]+)*)"));
pub static NUMBERED_NAME: LazyLock<Regex> = LazyLock::new(|| pattern("([A-Za-z])%"));

#[derive(Default)]
pub struct Grammar {
    pub features: Vec<&'static str>,
    pub rules: HashMap<&'static str, Rule>,
    /// In the order of the files, in which a local may use those before it.
    pub definitions: Vec<(Place, Rule)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Local,
    After,
    Member,
}

#[derive(Default)]
pub struct Rule {
    pub name: &'static str,
    pub simplest: Option<&'static str>,
    pub is_function: bool,
    pub alternatives: Vec<Alternative>,
}

pub struct Alternative {
    pub weight: f64,
    pub conditions: Vec<&'static str>,
    pub template: String,
    /// The rules that the template names.
    pub holes: Vec<&'static str>,
}

impl Grammar {
    fn read() -> Self {
        let mut grammar = Self::default();
        let lines = FILES.iter().flat_map(|file| file.lines());
        let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !line.trim_start().starts_with("//")).collect();
        for section in lines.chunk_by(|_, next| next.starts_with(' ')) {
            let (heading, simplest) = match section[0].split_once(" =") {
                Some((heading, simplest)) => (heading, Some(simplest.trim())),
                None => (section[0], None),
            };
            let (kind, name) = heading.split_once(' ').unwrap_or_else(|| panic!("`{heading}` has no name"));
            let mut define = |place| {
                grammar.definitions.push((place, Rule::default()));
                grammar.definitions.len() - 1
            };
            let definition = match kind {
                "local" => Some(define(Place::Local)),
                "after" => Some(define(Place::After)),
                "member" => Some(define(Place::Member)),
                "rule" | "function" => None,
                "feature" => {
                    grammar.features.push(name);
                    continue;
                }
                _ => panic!("`{heading}` starts no known kind of section"),
            };
            let rule = match definition {
                Some(index) => &mut grammar.definitions[index].1,
                None => grammar.rules.entry(name).or_default(),
            };
            (rule.name, rule.simplest) = (name, rule.simplest.or(simplest));
            rule.is_function |= kind == "function";
            rule.alternatives.extend(section[1..].chunk_by(|_, next| continued(next).is_some()).map(Alternative::read));
        }
        grammar
    }

    pub fn rule(&self, name: &str) -> &Rule {
        self.rules.get(name).unwrap_or_else(|| panic!("the grammar has no rule `{name}`"))
    }
}

impl Alternative {
    fn read(lines: &[&'static str]) -> Self {
        let (head, first) = lines[0].split_once(':').unwrap_or_else(|| panic!("`{}` has no colon", lines[0]));
        let mut words = head.split_whitespace();
        let weight =
            words.next().and_then(|word| word.parse().ok()).unwrap_or_else(|| panic!("`{head}` has no weight"));
        let lines: Vec<_> =
            [first.trim()].into_iter().chain(lines[1..].iter().copied().filter_map(continued)).collect();
        let holes = lines.iter().flat_map(|line| HOLE.captures_iter(line).chain(SHARED_HOLE.captures_iter(line)));
        let holes = holes.filter_map(|hole| Some(hole.get(1)?.as_str())).collect();
        Self { weight, conditions: words.collect(), template: lines.join("\n"), holes }
    }
}

fn continued(line: &str) -> Option<&str> {
    line.strip_prefix("   | ")
}

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_is_used_and_each_condition_can_hold() {
        let rules = || GRAMMAR.rules.values().chain(GRAMMAR.definitions.iter().map(|definition| &definition.1));
        let alternatives: Vec<_> = rules().flat_map(|rule| &rule.alternatives).collect();
        let named: Vec<_> = alternatives.iter().flat_map(|it| &it.holes).map(|name| GRAMMAR.rule(name).name).collect();
        for name in GRAMMAR.rules.keys() {
            assert!(named.contains(name) || *name == "case", "nothing uses `{name}`");
        }
        for flag in alternatives.iter().flat_map(|it| &it.conditions).map(|flag| flag.trim_start_matches('-')) {
            let is_set = FILES.iter().any(|file| file.contains(&format!("+{flag}")));
            assert!(is_set || GRAMMAR.features.contains(&flag), "nothing sets `{flag}`");
        }
    }
}
