//! The C++ names of everything at file scope: a readable stem, and a few letters of a hash of the full identity.

use crate::text::words;
use kiln_ir::{FunctionId, Role, StaticObject, Type};
use kiln_types::{Field, Method, Ty, TyKind};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

const LONGEST_STEM: usize = 72;
const HASH_LETTERS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Symbol {
    Function(FunctionId),
    Struct(Ty),
    Descriptor(Ty),
    Object(StaticObject),
    Initializer(Ty),
    /// The set of the ids of the types that can be cast to this one.
    Instances(Ty),
    /// A variable, or the offset of a thread-static one.
    Static(Field),
    Slot(Method),
    /// The type as a debugger shows it, with the layout of this storage.
    Shown(Ty, Type),
    Literal(&'static [u16]),
    /// A C function, with a hash of the signature by which it is called.
    Native(&'static str, u64),
}

#[derive(Default)]
pub struct Names {
    given: RefCell<FxHashMap<Symbol, Rc<str>>>,
    taken: RefCell<FxHashSet<Rc<str>>>,
}

impl Names {
    pub fn of(&self, symbol: Symbol) -> Rc<str> {
        self.given.borrow_mut().entry(symbol).or_insert_with(|| self.choose(symbol)).clone()
    }

    pub fn into_symbols(self) -> FxHashMap<String, Symbol> {
        self.given.into_inner().into_iter().map(|(symbol, name)| (name.to_string(), symbol)).collect()
    }

    fn choose(&self, symbol: Symbol) -> Rc<str> {
        let mut stem = words(&stem_of(symbol));
        stem.truncate(LONGEST_STEM);
        let mut name = format!("{}_", stem.trim_end_matches('_'));
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            name.insert(0, 'n');
        }
        let mut hash = stable_hash(symbol);
        for letters in 1.. {
            name.extend(char::from_digit((hash % 36) as u32, 36));
            hash /= 36;
            if letters >= HASH_LETTERS && self.taken.borrow_mut().insert(name.as_str().into()) {
                break;
            }
        }
        name.into()
    }
}

/// Types and members hash by their names, so this is the same in every run and program.
pub fn stable_hash(item: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    item.hash(&mut hasher);
    hasher.finish()
}

fn stem_of(symbol: Symbol) -> String {
    match symbol {
        Symbol::Function(FunctionId { method, role }) => match role {
            Role::Body | Role::Copy(_) => method_stem(method),
            Role::NullReceiver => format!("{} on_null", method_stem(method)),
            Role::Filter(_) => format!("{} filter", method_stem(method)),
            Role::Unboxing => format!("unbox {}", method_stem(method)),
            Role::IgnoringTarget => format!("delegate {}", method_stem(method)),
            Role::Multicast => format!("multicast {}", method_stem(method)),
            Role::AsyncStart => format!("{} start", method_stem(method)),
            Role::AsyncStep => format!("{} step", method_stem(method)),
            Role::NativeEntry => format!("entry {}", method_stem(method)),
            Role::ForMethod(target) => format!("invoke {}", method_stem(target)),
            Role::ForField(field) => format!("{} {} {}", method.name(), type_stem(field.owner()), field.name()),
            Role::ForType(ty) => format!("{} {}", type_stem(ty), method.name()),
        },
        Symbol::Struct(ty) | Symbol::Shown(ty, _) => type_stem(ty),
        Symbol::Descriptor(ty) => format!("type {}", type_stem(ty)),
        Symbol::Object(object) => format!("the {}", type_stem(object.class())),
        Symbol::Initializer(ty) => format!("init {}", type_stem(ty)),
        Symbol::Instances(ty) => format!("instances {}", type_stem(ty)),
        Symbol::Static(field) => format!("{} {}", type_stem(field.owner()), field.name()),
        Symbol::Slot(method) => format!("slot {}", method_stem(method)),
        Symbol::Literal(text) => format!("text {}", String::from_utf16_lossy(&text[..text.len().min(24)])),
        Symbol::Native(name, _) => format!("native {name}"),
    }
}

fn method_stem(method: Method) -> String {
    // An explicit implementation is named after its interface in full.
    let name = method.name().rsplit('.').next().unwrap_or_default();
    with_arguments(format!("{} {name}", type_stem(method.owner())), method.arguments())
}

fn type_stem(ty: Ty) -> String {
    let plain_name = |ty: Ty| ty.name().split('`').next().unwrap_or_default();
    match (ty.kind(), ty.element()) {
        (TyKind::Array(_) | TyKind::MultiArray(..), Some(element)) => format!("{} array", type_stem(element)),
        (_, Some(element)) => format!("{} pointer", type_stem(element)),
        _ => {
            with_arguments(format!("{} {}", ty.declaring_type().map_or("", plain_name), plain_name(ty)), ty.arguments())
        }
    }
}

fn with_arguments(mut stem: String, arguments: &[Ty]) -> String {
    for &argument in arguments {
        if stem.len() < LONGEST_STEM {
            stem = format!("{stem} {}", type_stem(argument));
        }
    }
    stem
}
