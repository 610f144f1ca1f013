//! Asks CoreCLR about every type of an assembly, and expects the same answers.

use std::collections::HashMap;
use std::ffi::OsStr;

use kiln_types::{Assembly, Context, Method, Resolved, Result, Target, Ty};

use crate::fixtures::{DOTNET, ORACLE, library, load, universe};

#[test]
fn layouts_match() {
    check_fixture("Layouts");
}

#[test]
fn calls_run_the_same_methods() {
    check_fixture("Dispatch");
}

#[test]
fn the_core_library_matches() {
    let corelib = universe(Target::X64).corelib();
    check(corelib, "maps", corelib.name().as_ref());
}

fn check_fixture(name: &str) {
    let path = library(name, &[]);
    check(load(&path), "calls", path.as_ref());
}

fn check(assembly: Assembly, mode: &str, location: &OsStr) {
    let output = DOTNET.command().arg(&*ORACLE).arg(mode).arg(location).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut facts = Facts { assembly, types: Vec::new(), numbers: HashMap::new(), targets: Vec::new() };
    let mut differences = Vec::new();
    for line in str::from_utf8(&output.stdout).unwrap().lines() {
        let parts: Vec<_> = line.split('\t').collect();
        match parts[..] {
            ["type", name] => facts.add_type(name),
            ["targets", numbers] => facts.targets = numbers.split(' ').map(|number| facts.ty(number)).collect(),
            [kind, ty, ref subjects @ .., expected] => {
                let ty = facts.ty(ty);
                let actual = facts.answer(kind, ty, subjects, expected).unwrap_or_else(|error| error.to_string());
                if actual != expected {
                    let subject = subjects.first().filter(|subject| subject.contains(' ')).map(|it| facts.method(it));
                    differences.push(format!("{kind} of {ty} {subjects:?} {subject:?}: {actual}, not {expected}"));
                }
            }
            _ => panic!("the oracle printed {line}"),
        }
    }
    assert!(!facts.targets.is_empty(), "the oracle did not finish");
    assert!(differences.is_empty(), "{} differences:\n{}", differences.len(), differences.join("\n"));
}

struct Facts {
    assembly: Assembly,
    types: Vec<Ty>,
    numbers: HashMap<Ty, usize>,
    /// What each type is cast to.
    targets: Vec<Ty>,
}

impl Facts {
    fn add_type(&mut self, name: &str) {
        let ty = self.assembly.resolve_type_name(name).unwrap();
        assert!(name.ends_with(ty.assembly().display_name()), "{name} is in {}", ty.assembly().display_name());
        assert_eq!(self.numbers.insert(ty, self.types.len()), None, "{name} is another type too");
        self.types.push(ty);
    }

    fn ty(&self, number: &str) -> Ty {
        self.types[number.parse::<usize>().unwrap()]
    }

    fn method(&self, text: &str) -> Method {
        let (token, owner) = text.split_once(" of ").unwrap();
        let owner = self.ty(owner);
        owner.assembly().resolve_method(token.parse().unwrap(), Context::EMPTY).unwrap().with_owner(owner)
    }

    fn numbers(&self, types: &[Ty]) -> String {
        let number = |ty: &Ty| self.numbers.get(ty).map_or_else(|| ty.to_string(), usize::to_string);
        types.iter().map(number).collect::<Vec<_>>().join(" ")
    }

    fn answer(&self, kind: &str, ty: Ty, subjects: &[&str], expected: &str) -> Result<String> {
        Ok(match kind {
            "interfaces" => self.numbers(ty.interfaces()?),
            "offset" => {
                let field = ty.fields().iter().find(|field| field.token().to_string() == subjects[0]);
                field.unwrap().offset()?.to_string()
            }
            "object size" => ty.layout()?.size.to_string(),
            "size" => ty.value_size()?.to_string(),
            "alignment" => ty.value_alignment()?.to_string(),
            "references" => (!ty.layout()?.reference_offsets.is_empty() || ty.layout()?.has_byrefs).to_string(),
            "bitwise" => ty.is_bitwise_comparable()?.to_string(),
            "dispatch" | "call" => match ty.resolve_virtual(self.method(subjects[0]))? {
                Resolved::Method(method) if expected.contains(" of ") => {
                    format!("{} of {}", method.token(), self.numbers(&[method.owner()]))
                }
                Resolved::Method(method) => method.token().to_string(),
                Resolved::Abstract => "abstract".to_owned(),
                Resolved::Ambiguous => "ambiguous".to_owned(),
            },
            "casts" => {
                let mut targets = Vec::new();
                for &target in &self.targets {
                    targets.extend(ty.can_cast_to(target)?.then_some(target));
                }
                self.numbers(&targets)
            }
            _ => panic!("the oracle printed a fact of kind {kind}"),
        })
    }
}
