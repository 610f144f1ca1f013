//! The native layout of a struct or class.

use super::conversion::{Conversion, Kind, Site};
use super::declared::{MarshalAs, Options};
use super::shape::Shape;
use super::{Marshalled, Problem};
use kiln_metadata::Token;
use kiln_metadata::flags::type_def;
use kiln_types::{Field, Ty, TyKind};

/// Classes are laid out inline, so one can contain itself.
const DEEPEST: u32 = 32;
const LARGEST: u32 = i32::MAX as u32 - 16;

pub(super) struct Structure {
    pub shape: Shape,
    pub is_blittable: bool,
    pub members: Vec<Member>,
}

pub(super) struct Member {
    pub field: Field,
    pub offset: u32,
    pub conversion: Conversion,
}

pub(super) fn has_layout(ty: Ty) -> bool {
    ty.kind() == TyKind::Named
        && !ty.is_open()
        && ty.attributes_flags() & type_def::LAYOUT_MASK != type_def::AUTO_LAYOUT
}

impl Structure {
    /// `depth` structs enclose this one.
    pub fn of(ty: Ty, depth: u32) -> Marshalled<Self> {
        let unloadable =
            |what: &str| Err(Problem::Throws("ThrowTypeLoad", format!("Cannot marshal type '{ty}': {what}.")));
        if depth > DEEPEST {
            return unloadable("its native layout contains itself");
        }
        let mut this = match ty.base()?.filter(|&base| has_layout(base)) {
            Some(base) => Self::of(base, depth)?,
            None => Self { shape: Shape::EMPTY, is_blittable: true, members: Vec::new() },
        };
        if this.members.is_empty() && this.shape.size == 1 {
            this.shape.size = 0;
        }
        let (image, start) = (ty.assembly().metadata(), this.shape.size);
        let declared = image.class_layout(Token(ty.token()))?;
        let packing = declared.map(|row| row.packing_size.into()).filter(|&packing| packing != 0).unwrap_or(u32::MAX);
        let mut alignment = this.shape.alignment.min(packing);
        for &field in ty.fields().iter().filter(|field| !field.is_static()) {
            let conversion = convert_field(field, depth)?;
            let unit = conversion.shape.alignment.min(packing);
            let offset = match image.field_offset(Token(field.token()))? {
                Some(offset) if kiln_ir::has_explicit_layout(ty) => start.saturating_add(offset),
                _ => this.shape.size.next_multiple_of(unit),
            };
            alignment = alignment.max(unit);
            this.shape.add(conversion.shape, offset);
            if this.shape.size > LARGEST {
                return unloadable("its native layout is too large");
            }
            this.is_blittable &= conversion.kind == Kind::Blittable;
            this.members.push(Member { field, offset, conversion });
        }
        this.shape.alignment = alignment;
        this.shape.size = match declared.map_or(0, |row| row.class_size) {
            0 => this.shape.size.next_multiple_of(alignment).max(1),
            size => this.shape.size.max(start + size),
        };
        if this.is_blittable && ty.is_value_type() {
            this.shape = Shape::of(ty)?;
        }
        Ok(this)
    }
}

fn convert_field(field: Field, depth: u32) -> Marshalled<Conversion> {
    let owner = field.owner();
    let marshal_as = MarshalAs::of(owner.assembly(), Token(field.token()))?;
    let one = match Conversion::of(field.ty()?, marshal_as, Options::of_structure(owner), Site::Field(depth + 1)) {
        Err(Problem::Reason(reason)) => {
            let message = format!("Cannot marshal field '{}' of type '{owner}': {reason}", field.name());
            return Err(Problem::Throws("ThrowTypeLoad", message));
        }
        other => other?,
    };
    match owner.layout()?.repeat {
        1 => Ok(one),
        count => {
            let kind = if one.kind == Kind::Blittable { Kind::Blittable } else { Kind::Value };
            Conversion::new(one.managed, "Repeated", &[one.managed, one.converter], kind, one.shape)?
                .inline(Some(count))
        }
    }
}
