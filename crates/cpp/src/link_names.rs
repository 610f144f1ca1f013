//! The symbols of functions, which gdb, perf and `nm -C` show as C# names such as `Shop.Order.Total`.
//!
//! Each is a name of the Itanium C++ ABI that has dots in it. What keeps overloads apart is its discriminator, which
//! demanglers do not print. Assemblers take no brackets, so type arguments are spelled as those of a template.

use crate::names::{Symbol, stable_hash};
use kiln_ir::{FunctionId, Role};
use kiln_types::{Method, Ty, TyKind};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

/// Demanglers read a number up to 2^31, and one of a single digit is spelled differently.
const DISCRIMINATORS: Range<u64> = 10..1_000_000_000;
/// Type arguments can double with each level, so those past this length are left out.
const LONGEST_ARGUMENTS: usize = 96;

#[derive(Default)]
pub struct LinkNames {
    given: RefCell<FxHashMap<FunctionId, Rc<str>>>,
    taken: RefCell<FxHashMap<Rc<str>, FunctionId>>,
}

impl LinkNames {
    pub fn of(&self, id: FunctionId) -> Rc<str> {
        self.given.borrow_mut().entry(id).or_insert_with(|| self.choose(id)).clone()
    }

    pub fn into_symbols(self) -> impl Iterator<Item = (String, Symbol)> {
        self.taken.into_inner().into_iter().map(|(name, id)| (name.to_string(), Symbol::Function(id)))
    }

    fn choose(&self, id: FunctionId) -> Rc<str> {
        let (path, mut arguments) = (counted(&path_of(id)), String::new());
        spell_arguments(&mut arguments, &type_arguments(id));
        let mut taken = self.taken.borrow_mut();
        let first = DISCRIMINATORS.start + stable_hash(id) % DISCRIMINATORS.end;
        let mut names = (first..).map(|number| Rc::from(format!("_ZL{path}__{number}_{arguments}")));
        let name = names.find(|name| !taken.contains_key(name)).expect("there are fewer functions than numbers");
        taken.insert(Rc::clone(&name), id);
        name
    }
}

fn path_of(FunctionId { method, role }: FunctionId) -> String {
    let path = method_path(method);
    match role {
        Role::Body | Role::Copy(_) | Role::NullReceiver | Role::AsyncStart | Role::AsyncStep | Role::ForType(_) => path,
        Role::Filter(_) => path + ".filter",
        Role::Unboxing | Role::IgnoringTarget | Role::Multicast | Role::NativeEntry => path + ".stub",
        Role::ForMethod(target) => method_path(target) + ".invoke",
        Role::ForField(field) => format!("{}.{}.{}", type_path(field.owner()), field.name(), method.name()),
    }
}

fn type_arguments(FunctionId { method, role }: FunctionId) -> Vec<Ty> {
    let receiver = if let Role::ForType(ty) = role { Some(ty) } else { None };
    method.owner().arguments().iter().chain(method.arguments()).copied().chain(receiver).collect()
}

fn method_path(method: Method) -> String {
    format!("{}.{}", type_path(method.owner()), source_name(method.name()))
}

/// A closure's class is left out, and a state machine is named after its method.
fn type_path(ty: Ty) -> String {
    let outer = ty.declaring_type().map_or_else(|| ty.namespace().into(), type_path);
    let own = if ty.name().starts_with("<>c") { String::new() } else { short_name(ty) };
    if outer.is_empty() || own.is_empty() { outer + &own } else { format!("{outer}.{own}") }
}

fn short_name(ty: Ty) -> String {
    match (ty.kind(), ty.element()) {
        (TyKind::Array(_) | TyKind::MultiArray(..), Some(element)) => short_name(element) + "Array",
        (_, Some(element)) => short_name(element) + "Pointer",
        _ => source_name(ty.name().split('`').next().unwrap_or_default()),
    }
}

/// `Main.lambda_0_1` for `<Main>b__0_1`, `Main.Sum` for `<Main>g__Sum|0_2`, and `Main` for `<Main>d__0`.
fn source_name(name: &str) -> String {
    match name.strip_prefix('<').and_then(|name| name.rsplit_once('>')) {
        Some(("", rest)) => rest.into(),
        Some((outer, rest)) => match rest.split_once("__") {
            Some(("b", number)) => format!("{}.lambda_{number}", source_name(outer)),
            Some(("g", local)) => format!("{}.{}", source_name(outer), local.split('|').next().unwrap_or(local)),
            _ => source_name(outer),
        },
        // An explicit implementation is named after its interface in full.
        None => name.rsplit('.').next().unwrap_or(name).into(),
    }
}

fn spell_arguments(out: &mut String, arguments: &[Ty]) {
    if !arguments.is_empty() && out.len() < LONGEST_ARGUMENTS {
        out.push('I');
        for (index, &argument) in arguments.iter().enumerate() {
            if index == 0 || out.len() < LONGEST_ARGUMENTS {
                *out += &counted(&short_name(argument));
                spell_arguments(out, argument.arguments());
            }
        }
        out.push('E');
    }
}

/// A name with its length before it, and nothing in it that an assembler would take for more than a name.
fn counted(name: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || letter == '.';
    let mut name: String = name.chars().map(|letter| if is_plain(letter) { letter } else { '_' }).collect();
    if name.starts_with(|first: char| first.is_ascii_digit()) || name.is_empty() {
        name.insert(0, '_');
    }
    format!("{}{name}", name.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn made_up_names_lead_back_to_their_source() {
        let names = ["<Main>b__0_1", "<<Main>$>g__Sum|0_2", "<<Run>b__1>d", "System.IDisposable.Dispose", ".ctor"];
        assert_eq!(names.map(source_name), ["Main.lambda_0_1", "Main.Sum", "Run.lambda_1", "Dispose", "ctor"]);
    }

    #[test]
    fn a_name_stays_one_symbol() {
        assert_eq!(["a \"b\"\n; c", "1st", "", "Größe"].map(counted), ["9a__b____c", "4_1st", "1_", "7Größe"]);
    }
}
