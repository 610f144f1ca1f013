//! The handle of a field, and finding a type's fields.

use std::sync::OnceLock;

use kiln_metadata::{Token, flags, rows, signature};

use crate::intern::{cached, handle, hash_number, hash_text, leak};
use crate::signature::Decoder;
use crate::{Attribute, Result, Ty, TypeError, Universe};

handle! {
    /// A field of one exact type.
    Field(FieldData)
}

pub(crate) struct FieldData {
    hash: u64,
    owner: Ty,
    /// Among the owner's fields.
    index: usize,
    token: Token,
    row: &'static rows::Field<'static>,
    ty: OnceLock<Ty>,
}

impl Universe {
    /// Leaves those instance fields of `class` that are not kept out of its layout and of those derived from it. Call
    /// it once for a class, before any of them is laid out.
    pub fn keep_only_fields(&self, class: Ty, kept: Vec<String>) {
        if let Some(definition) = class.type_definition() {
            definition.kept_fields.get_or_init(|| kept);
        }
    }
}

impl Ty {
    /// Declared fields, static ones too.
    pub fn fields(self) -> &'static [Field] {
        let Some(definition) = self.type_definition() else { return &[] };
        self.0.fields.get_or_init(|| {
            // Fields may share a name if their types differ.
            let mut namesakes = rustc_hash::FxHashMap::default();
            let fields = definition.fields.iter().enumerate().map(|(index, (token, row))| {
                let earlier = *namesakes.entry(row.name).and_modify(|count| *count += 1).or_insert(0);
                let hash = hash_number(hash_text(!self.stable_hash(), row.name), earlier);
                Field(leak(FieldData { hash, owner: self, index, token: *token, row, ty: OnceLock::new() }))
            });
            fields.collect()
        })
    }

    /// The declared field called `name`.
    pub fn field(self, name: &str) -> Result<Field> {
        let found = self.fields().iter().find(|field| field.name() == name);
        found.copied().ok_or_else(|| TypeError::MissingField { name: format!("{self}.{name}") })
    }

    /// Those declared that its objects have.
    pub fn instance_fields(self) -> impl Iterator<Item = Field> {
        let kept = self.type_definition().and_then(|definition| definition.kept_fields.get());
        let is_kept = move |field: &Field| kept.is_none_or(|kept| kept.iter().any(|name| name == field.name()));
        self.fields().iter().copied().filter(move |field| !field.is_static() && is_kept(field))
    }

    /// An enum's constants in declaration order, with their values zero-extended.
    pub fn enum_members(self) -> Result<Vec<(&'static str, u64)>> {
        let member = |field: &Field| {
            let constant = self.assembly().read(|image| image.constant(field.0.token))?;
            match constant.map(|constant| constant.value) {
                Some(bytes) if bytes.len() <= size_of::<u64>() => {
                    Ok((field.name(), bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))))
                }
                _ => Err(TypeError::invalid(field, "an enum's member needs an integer value")),
            }
        };
        self.fields().iter().filter(|field| field.is_literal()).map(member).collect()
    }
}

impl Field {
    pub fn owner(self) -> Ty {
        self.0.owner
    }

    pub fn name(self) -> &'static str {
        self.0.row.name
    }

    pub fn token(self) -> u32 {
        self.0.token.0
    }

    /// The same field of the owner's definition.
    pub fn definition(self) -> Field {
        self.with_owner(self.owner().definition())
    }

    /// `owner` must have the same definition as this field's.
    pub fn with_owner(self, owner: Ty) -> Field {
        owner.fields()[self.0.index]
    }

    pub fn ty(self) -> Result<Ty> {
        let owner = self.owner();
        cached(&self.0.ty, || {
            if !owner.is_definition() {
                return self.definition().ty()?.substitute(owner.context());
            }
            let tree = owner.assembly().read(|_| signature::field(self.0.row.signature))?;
            Decoder::new(owner.assembly()).ty(&tree)?.substitute(owner.context())
        })
        .copied()
    }

    /// Whether the signature alone says that the field holds a reference, so that a layout need not load its type.
    pub(crate) fn names_class(self) -> bool {
        use signature::Type::{Array, Modified, MultiArray, Named};
        let Ok(mut tree) = signature::field(self.0.row.signature) else { return false };
        while let Modified { inner, .. } = tree {
            tree = *inner;
        }
        matches!(tree, Named { is_value_type: false, .. } | Array(_) | MultiArray { .. })
    }

    /// ECMA-335's `FieldAttributes`.
    pub fn attributes_flags(self) -> u16 {
        self.0.row.flags
    }

    pub fn signature_blob(self) -> &'static [u8] {
        self.0.row.signature
    }

    pub fn is_static(self) -> bool {
        self.0.row.flags & flags::field::STATIC != 0
    }

    pub fn is_literal(self) -> bool {
        self.0.row.flags & flags::field::LITERAL != 0
    }

    pub fn is_read_only(self) -> bool {
        self.0.row.flags & flags::field::INIT_ONLY != 0
    }

    pub fn is_thread_static(self) -> bool {
        self.is_static() && self.has_attribute("System", "ThreadStaticAttribute")
    }

    pub fn attributes(self) -> Vec<Attribute> {
        self.owner().assembly().attributes_of(self.0.token).collect()
    }

    pub fn has_attribute(self, namespace: &str, name: &str) -> bool {
        self.owner().assembly().find_attribute(self.token(), namespace, name).is_some()
    }

    /// The bytes that the image holds for a static field, such as an array's initialiser.
    pub fn initial_data(self) -> Result<Option<&'static [u8]>> {
        if self.0.row.flags & flags::field::HAS_RVA == 0 {
            return Ok(None);
        }
        let size = self.ty()?.value_size()?;
        self.owner().assembly().read(|image| image.field_data(self.0.token, size))
    }

    pub(crate) fn declared_offset(self) -> Result<Option<u32>> {
        self.owner().assembly().read(|image| image.field_offset(self.0.token))
    }
}
