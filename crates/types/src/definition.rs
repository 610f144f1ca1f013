//! What a TypeDef row and its satellite tables say. A generic type shares this with its instantiations.

use std::sync::OnceLock;

use kiln_metadata::signature::{self, Type};
use kiln_metadata::{Table, Token, flags, rows};

use crate::dispatch::{DispatchCache, OverrideRows};
use crate::intern::{Instances, cached, hash_text, leak};
use crate::method::MethodRow;
use crate::universe::CORELIB;
use crate::{Assembly, Primitive, Result, Ty, TypeError};

/// How many types may enclose one another.
pub(crate) const ENCLOSING_LIMIT: usize = 512;

pub(crate) struct TypeDefinition {
    pub assembly: Assembly,
    pub token: Token,
    pub row: rows::TypeDef<'static>,
    pub declaring: Option<Ty>,
    pub category: Category,
    pub variances: Box<[Variance]>,
    pub fields: Box<[(Token, rows::Field<'static>)]>,
    /// Most types that are loaded are never asked for a method.
    methods: OnceLock<Box<[MethodRow]>>,
    pub instances: Instances<Ty>,
    pub overrides: OverrideRows,
    pub dispatch: DispatchCache,
    pub is_byref_like: OnceLock<bool>,
    pub kept_fields: OnceLock<Vec<String>>,
    /// Indexes of `methods`, sorted by name and then by position.
    methods_by_name: OnceLock<Box<[usize]>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Category {
    Class,
    Interface,
    Delegate,
    Struct,
    Primitive(Primitive),
    Enum(Primitive),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Variance {
    Invariant,
    Covariant,
    Contravariant,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LayoutKind {
    Automatic,
    Sequential,
    Explicit,
}

pub(crate) struct DeclaredLayout {
    /// The largest alignment that a field gets.
    pub packing: u32,
    /// 0 when none is declared.
    pub size: u32,
}

impl Assembly {
    pub(crate) fn type_definition(self, token: Token) -> Result<Ty> {
        self.type_definition_within(token, ENCLOSING_LIMIT)
    }

    pub(crate) fn type_definition_within(self, token: Token, levels: usize) -> Result<Ty> {
        self.check_complete(token)?;
        let define = || self.define(token, self.declaring_definition(token, levels)?);
        self.0.tokens.type_definitions.get_or_load(token, define)
    }

    pub(crate) fn declaring_definition(self, token: Token, levels: usize) -> Result<Option<Ty>> {
        let levels = levels.checked_sub(1).ok_or_else(|| self.malformed(format_args!("{token} encloses itself")))?;
        let enclosing = self.read(|image| image.enclosing_type(token))?;
        enclosing.map(|outer| self.enclosing_definition(outer, levels)).transpose()
    }

    fn define(self, token: Token, declaring: Option<Ty>) -> Result<Ty> {
        let row: rows::TypeDef = self.row(token)?;
        let fields = self.read(|image| image.fields(token))?.map(|field| Ok((field, self.row(field)?)));
        let fields: Box<[_]> = fields.collect::<Result<_>>()?;
        self.read(|image| image.methods(token).map(drop))?;
        let parameters = self.metadata().generic_params(token).map(|parameter| self.row(parameter));
        let parameters: Vec<rows::GenericParam> = parameters.collect::<Result<_>>()?;
        let definition = TypeDefinition {
            category: self.category(&row, &fields)?,
            variances: parameters.iter().map(variance).collect(),
            fields,
            methods: OnceLock::new(),
            overrides: self.override_rows(token)?,
            ..TypeDefinition::hollow(self, token, row, declaring)
        };
        let hash = definition.name_hash();
        Ok(Ty::new_definition(leak(definition), hash))
    }

    /// A class with nothing but a name, which no token leads to.
    pub(crate) fn hollow_class(self, token: Token, row: rows::TypeDef<'static>, declaring: Option<Ty>) -> Ty {
        let definition = TypeDefinition::hollow(self, token, rows::TypeDef { extends: Token(0), ..row }, declaring);
        let hash = !definition.name_hash();
        Ty::new_definition(leak(definition), hash)
    }

    /// Decided by the base class's name, so that it loads nothing and cannot fail later.
    fn category(self, row: &rows::TypeDef, fields: &[(Token, rows::Field)]) -> Result<Category> {
        if row.flags & flags::type_def::INTERFACE != 0 {
            return Ok(Category::Interface);
        }
        let is_core = self.name() == CORELIB;
        let system_name = Some(row.name).filter(|_| is_core && row.namespace == "System");
        let may_extend_core = row.extends.is(Table::TypeRef) || (is_core && row.extends.is(Table::TypeDef));
        if row.extends.is_null() || !may_extend_core || system_name == Some("Enum") {
            return Ok(Category::Class);
        }
        Ok(match self.type_name(row.extends)? {
            ("System", "ValueType") => Primitive::NAMED
                .iter()
                .find(|&&(_, name)| Some(name) == system_name)
                .map_or(Category::Struct, |&(primitive, _)| Category::Primitive(primitive)),
            ("System", "Enum") => Category::Enum(self.underlying_type(row, fields)?),
            ("System", "MulticastDelegate") => Category::Delegate,
            _ => Category::Class,
        })
    }

    fn underlying_type(self, row: &rows::TypeDef, fields: &[(Token, rows::Field)]) -> Result<Primitive> {
        let value = fields.iter().find(|(_, field)| field.flags & flags::field::STATIC == 0);
        let ty = value.map(|(_, field)| self.read(|_| signature::field(field.signature))).transpose()?;
        let primitive = match ty {
            Some(Type::Element(element)) => Primitive::from_element(element),
            _ => None,
        };
        primitive.ok_or_else(|| TypeError::invalid(row.name, "an enum needs an instance field of a primitive type"))
    }
}

fn variance(parameter: &rows::GenericParam) -> Variance {
    match parameter.flags & (flags::generic_param::COVARIANT | flags::generic_param::CONTRAVARIANT) {
        flags::generic_param::COVARIANT => Variance::Covariant,
        flags::generic_param::CONTRAVARIANT => Variance::Contravariant,
        _ => Variance::Invariant,
    }
}

impl TypeDefinition {
    fn hollow(assembly: Assembly, token: Token, row: rows::TypeDef<'static>, declaring: Option<Ty>) -> Self {
        Self {
            assembly,
            token,
            row,
            declaring,
            category: Category::Class,
            variances: Box::default(),
            fields: Box::default(),
            methods: OnceLock::from(Box::default()),
            instances: Instances::default(),
            dispatch: DispatchCache::default(),
            is_byref_like: OnceLock::new(),
            kept_fields: OnceLock::new(),
            methods_by_name: OnceLock::new(),
            overrides: Box::default(),
        }
    }

    fn name_hash(&self) -> u64 {
        let scope = self.declaring.map_or(self.assembly.stable_hash(), Ty::stable_hash);
        hash_text(hash_text(scope, self.row.namespace), self.row.name)
    }

    /// A row that is damaged is left out; what refers to it by token then fails.
    pub fn methods(&self) -> &[MethodRow] {
        self.methods.get_or_init(|| {
            let tokens = self.assembly.metadata().methods(self.token).into_iter().flatten();
            tokens.filter_map(|token| Some(MethodRow::new(token, self.assembly.row(token).ok()?))).collect()
        })
    }

    /// Indexes of `methods`, in declaration order.
    pub fn overloads(&self, name: &str) -> &[usize] {
        let methods = self.methods();
        let name_of = |&index: &usize| methods[index].row.name;
        let sorted = self.methods_by_name.get_or_init(|| {
            let mut indexes: Box<[usize]> = (0..methods.len()).collect();
            indexes.sort_by_key(name_of);
            indexes
        });
        named(sorted, name, name_of)
    }
}

/// The run of `sorted` that has `name`.
pub(crate) fn named<'a, T>(sorted: &'a [T], name: &str, name_of: impl Fn(&T) -> &'static str) -> &'a [T] {
    let rest = &sorted[sorted.partition_point(|item| name_of(item) < name)..];
    &rest[..rest.iter().take_while(|item| name_of(item) == name).count()]
}

/// What a definition declares. Types that have no definition declare nothing.
impl Ty {
    pub(crate) fn declared_base(self) -> Result<Option<Ty>> {
        let extends = self.type_definition().and_then(|definition| definition.row.extends.non_null());
        let extends = extends.filter(|_| !self.is_interface());
        extends.map(|token| self.assembly().resolve_complete_type(token, self.context())).transpose()
    }

    pub(crate) fn declared_interfaces(self) -> Result<&'static [Ty]> {
        let Some(&TypeDefinition { assembly, token, .. }) = self.type_definition() else { return Ok(&[]) };
        let load = |row: kiln_metadata::Result<rows::InterfaceImpl>| {
            let token = row.map_err(|error| assembly.malformed(error))?.interface;
            match assembly.resolve_complete_type(token, self.context())? {
                interface if interface.is_interface() => Ok(interface),
                other => Err(TypeError::invalid(self, format_args!("'{other}' is not an interface"))),
            }
        };
        cached(&self.0.declared_interfaces, || assembly.metadata().interface_impls(token).map(load).collect())
            .map(|interfaces| &**interfaces)
    }

    pub(crate) fn layout_kind(self) -> LayoutKind {
        match self.attributes_flags() & flags::type_def::LAYOUT_MASK {
            flags::type_def::SEQUENTIAL_LAYOUT => LayoutKind::Sequential,
            flags::type_def::EXPLICIT_LAYOUT => LayoutKind::Explicit,
            _ => LayoutKind::Automatic,
        }
    }

    pub(crate) fn declared_layout(self) -> Result<DeclaredLayout> {
        let row = self.assembly().read(|image| image.class_layout(Token(self.token())))?;
        let (packing, size) = row.map_or((0, 0), |row| (u32::from(row.packing_size), row.class_size));
        match packing {
            0 => Ok(DeclaredLayout { packing: u32::MAX, size }),
            1..=128 if packing.is_power_of_two() => Ok(DeclaredLayout { packing, size }),
            _ => Err(TypeError::invalid(self, format_args!("{packing} is not a valid packing size"))),
        }
    }
}
