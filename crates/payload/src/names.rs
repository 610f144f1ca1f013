//! Types and methods as words, which refer to each other by position. Position 0 names nothing.

use kiln_types::{Assembly, Context, Method, Result, Signature, Ty, TyKind, Universe};
use rustc_hash::FxHashMap;

const DEFINITION: u32 = 0;
const INSTANCE: u32 = 1;
const VECTOR: u32 = 2;
const MULTI_ARRAY: u32 = 3;
const POINTER: u32 = 4;
const BY_REF: u32 = 5;
const FUNCTION_POINTER: u32 = 6;
const TYPE_PARAMETER: u32 = 7;
const PLACEHOLDER: u32 = 8;

pub struct NameWriter {
    assemblies: FxHashMap<Assembly, u32>,
    positions: FxHashMap<Ty, u32>,
    pub words: Vec<u32>,
}

impl NameWriter {
    /// `assemblies` must include those of all that is written.
    pub fn new(assemblies: impl IntoIterator<Item = Assembly>) -> Self {
        Self { assemblies: assemblies.into_iter().zip(0..).collect(), positions: FxHashMap::default(), words: vec![0] }
    }

    pub fn ty(&mut self, ty: Ty) -> u32 {
        if let Some(&position) = self.positions.get(&ty) {
            return position;
        }
        let (head, parts) = match ty.kind() {
            TyKind::Named if ty.is_definition() => {
                (vec![DEFINITION, self.assemblies[&ty.assembly()], ty.token()], vec![])
            }
            TyKind::Named => (vec![INSTANCE], [&[ty.definition()], ty.arguments()].concat()),
            TyKind::Array(element) => (vec![VECTOR], vec![element]),
            TyKind::MultiArray(element, rank) => (vec![MULTI_ARRAY, rank.into()], vec![element]),
            TyKind::Pointer(element) => (vec![POINTER], vec![element]),
            TyKind::ByRef(element) => (vec![BY_REF], vec![element]),
            TyKind::FunctionPointer(signature) => {
                let convention = [signature.has_this, signature.unmanaged, signature.vararg].map(u32::from);
                let head = [&[FUNCTION_POINTER][..], &convention, &[signature.parameters.len() as u32]].concat();
                (head, [&[signature.result], &signature.parameters[..]].concat())
            }
            TyKind::Parameter { position, of_method } => match ty.parameter_owner().filter(|_| !of_method) {
                Some(owner) => (vec![TYPE_PARAMETER, position], vec![owner]),
                None => (vec![PLACEHOLDER, position, of_method.into()], vec![]),
            },
        };
        let position = self.append(&head, &parts);
        *self.positions.entry(ty).or_insert(position)
    }

    /// Gives 0 for a method that no assembly defines.
    pub fn method(&mut self, method: Method) -> u32 {
        match method.token() {
            0 => 0,
            token => self.append(&[token], &[&[method.owner()], method.arguments()].concat()),
        }
    }

    fn append(&mut self, head: &[u32], parts: &[Ty]) -> u32 {
        let parts: Vec<u32> = parts.iter().map(|&part| self.ty(part)).collect();
        let position = self.words.len() as u32;
        self.words.extend(head.iter().chain(&parts));
        position
    }
}

pub struct NameReader<'a> {
    pub universe: &'static Universe,
    pub words: &'a [u32],
    /// The simple name of the assembly with a number.
    pub assembly_name: &'a dyn Fn(u32) -> &'a str,
}

impl NameReader<'_> {
    pub fn ty(&self, position: u32) -> Result<Ty> {
        Ok(match self.words[position as usize..] {
            [DEFINITION, assembly, token, ..] => {
                self.universe.assembly((self.assembly_name)(assembly))?.resolve_type(token, Context::EMPTY)?
            }
            [INSTANCE, definition, ref arguments @ ..] => {
                let definition = self.ty(definition)?;
                definition.instantiate(&self.types(&arguments[..definition.arguments().len()])?)?
            }
            [VECTOR, element, ..] => self.ty(element)?.array(),
            [MULTI_ARRAY, rank, element, ..] => self.ty(element)?.multi_array(rank as u8),
            [POINTER, element, ..] => self.ty(element)?.pointer(),
            [BY_REF, element, ..] => self.ty(element)?.by_ref(),
            [FUNCTION_POINTER, has_this, unmanaged, vararg, count, result, ref parameters @ ..] => {
                let [has_this, unmanaged, vararg] = [has_this, unmanaged, vararg].map(|flag| flag != 0);
                let (result, parameters) = (self.ty(result)?, self.types(&parameters[..count as usize])?);
                self.universe.function_pointer(Signature { has_this, unmanaged, vararg, result, parameters })
            }
            [TYPE_PARAMETER, position, owner, ..] => self.ty(owner)?.arguments()[position as usize],
            [PLACEHOLDER, position, of_method, ..] => self.universe.placeholder(position, of_method != 0),
            _ => unreachable!("no type starts at word {position}"),
        })
    }

    pub fn method(&self, position: u32) -> Result<Method> {
        let [token, owner, ref arguments @ ..] = self.words[position as usize..] else {
            unreachable!("no method starts at word {position}")
        };
        let generic = self.ty(owner)?.method_with_token(token)?;
        generic.instantiate(&self.types(&arguments[..generic.generic_arity()])?)
    }

    fn types(&self, positions: &[u32]) -> Result<Vec<Ty>> {
        positions.iter().map(|&position| self.ty(position)).collect()
    }
}
