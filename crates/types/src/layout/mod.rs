//! Where fields lie in managed memory. Structs match CoreCLR byte for byte, since programs can observe them.
//!
//! So do classes, but for one padding: in a ReadyToRun image, CoreCLR aligns the end of a base class that depends on
//! another assembly.

mod bitwise;
mod overlap;
mod placement;

use kiln_abi::object_layout;

use self::placement::{Extent, Placed, Shape};
use crate::definition::LayoutKind;
use crate::hierarchy::NESTING_LIMIT;
use crate::intern::cached;
use crate::{AttributeValue, Field, Result, Ty, TyKind, TypeError};

/// CoreCLR's bound on the size of a type.
const MAXIMUM_SIZE: u64 = (1 << 27) - 8;

/// An unboxed value, or an object of a class with its header.
#[derive(Debug)]
pub struct Layout {
    pub size: u32,
    pub alignment: u32,
    /// Instance fields, inherited ones too, in order of offset.
    pub fields: Vec<(Field, u32)>,
    /// Of every object reference, those in nested structs too, in ascending order.
    pub reference_offsets: Vec<u32>,
    pub has_byrefs: bool,
    /// Whether explicit offsets make fields share bytes.
    pub overlaps: bool,
    /// An inline array's length, else 1.
    pub repeat: u32,
    /// Where the last inline array or fixed buffer ends, at any nesting; 0 when there is none.
    buffer_end: u32,
    /// What a derived class continues from.
    inherited: Extent,
}

impl Ty {
    pub fn layout(self) -> Result<&'static Layout> {
        self.layout_within(NESTING_LIMIT)
    }

    /// The bytes to allocate for an instance of a class, or for a box. A span's end pointer must stay within its object,
    /// or the collector would take it for a pointer to the next, so a buffer at the very end is followed by padding.
    pub fn object_size(self) -> Result<u32> {
        let layout = self.layout()?;
        let start = if self.is_value_type() { object_layout::HEADER_SIZE } else { 0 };
        Ok(aligned_object_size(start + layout.size.max(layout.buffer_end + 1)))
    }

    /// The size of a variable of this type.
    pub fn value_size(self) -> Result<u32> {
        Ok(self.shape(NESTING_LIMIT)?.size)
    }

    pub fn value_alignment(self) -> Result<u32> {
        Ok(self.shape(NESTING_LIMIT)?.alignment)
    }

    fn shape(self, levels: usize) -> Result<Shape> {
        let target = self.universe().target();
        if let Some(primitive) = self.underlying().primitive() {
            return Ok(Shape::scalar(primitive.size(target)));
        }
        match self.kind() {
            TyKind::Named if self.is_value_type() => Ok(Shape::of_struct(self.layout_within(levels)?)),
            TyKind::Named | TyKind::Array(_) | TyKind::MultiArray(..) => Ok(Shape::reference(target.pointer_size())),
            TyKind::ByRef(_) => Ok(Shape::byref(target.pointer_size())),
            TyKind::Pointer(_) | TyKind::FunctionPointer(_) => Ok(Shape::scalar(target.pointer_size())),
            TyKind::Parameter { .. } => Err(TypeError::invalid(self, "a generic parameter has no size")),
        }
    }

    fn layout_within(self, levels: usize) -> Result<&'static Layout> {
        cached(&self.0.layout, || match levels.checked_sub(1) {
            Some(levels) => compute(self, levels).map(Box::new),
            None => Err(TypeError::invalid(self.definition(), "it contains itself or nests too deeply")),
        })
        .map(|layout| &**layout)
    }
}

impl Field {
    /// From the start of the struct, or of the object's header.
    pub fn offset(self) -> Result<u32> {
        let found = self.owner().layout()?.fields.iter().find(|&&(field, _)| field == self);
        found.map(|&(_, offset)| offset).ok_or_else(|| TypeError::invalid(self, "it is not part of an instance"))
    }
}

fn compute(ty: Ty, levels: usize) -> Result<Layout> {
    if !ty.is_value_type() && !ty.is_reference() {
        let shape = ty.shape(levels)?;
        return Ok(Layout { size: shape.size, alignment: shape.alignment, has_byrefs: shape.has_byrefs, ..empty() });
    }
    let base = match ty.base()? {
        Some(base) if ty.is_reference() => Some(base.layout_within(levels)?),
        _ => None,
    };
    let (known, mut members) = (&ty.universe().known, Vec::new());
    for field in ty.instance_fields() {
        let ty_or_object = field.ty().or_else(|error| field.names_class().then_some(known.object).ok_or(error));
        let shape = ty_or_object?.shape(levels)?;
        if shape.has_byrefs && !ty.is_byref_like() {
            return Err(TypeError::invalid(ty, format_args!("only a ref struct can have field '{}'", field.name())));
        }
        members.push(Placed { field, shape, offset: 0 });
    }
    let mut extent = placement::place(ty, base.map(|base| base.inherited).unwrap_or_default(), &mut members)?;
    members.sort_by_key(|member| member.offset);
    apply_intrinsic_shape(ty, &mut extent);

    let repeat = inline_array_length(ty, members.len())?;
    if extent.size.saturating_mul(repeat.into()) > MAXIMUM_SIZE {
        return Err(TypeError::invalid(ty, "it is too large"));
    }
    let mut layout = Layout { repeat, inherited: extent, overlaps: overlap::check(ty, &members)?, ..empty() };
    if let Some(base) = base {
        layout.fields.clone_from(&base.fields);
        layout.reference_offsets.clone_from(&base.reference_offsets);
        layout.overlaps |= base.overlaps;
        layout.buffer_end = base.buffer_end;
    }
    let start = if ty.is_value_type() { 0 } else { object_layout::HEADER_SIZE };
    let stride = extent.size as u32;
    for member in &members {
        let offset = start + member.offset as u32;
        layout.fields.push((member.field, offset));
        layout.has_byrefs |= member.shape.has_byrefs;
        if member.shape.buffer_end > 0 {
            layout.buffer_end = layout.buffer_end.max(offset + member.shape.buffer_end);
        }
        for inner in member.shape.reference_offsets {
            layout.reference_offsets.extend((0..repeat).map(|index| offset + index * stride + inner));
        }
    }
    layout.reference_offsets.sort_unstable();
    layout.reference_offsets.dedup();
    (layout.size, layout.alignment) = if ty.is_value_type() {
        (stride * repeat, inline_array_alignment(ty, extent, repeat))
    } else {
        (aligned_object_size(start + stride), object_layout::ALIGNMENT)
    };
    if is_buffer(ty) {
        layout.buffer_end = layout.size;
    }
    Ok(layout)
}

fn aligned_object_size(size: u32) -> u32 {
    size.next_multiple_of(object_layout::ALIGNMENT).max(object_layout::MINIMUM_SIZE)
}

/// An inline array, or the struct that C# makes for a fixed buffer.
fn is_buffer(ty: Ty) -> bool {
    let is_marked = |name| ty.has_attribute("System.Runtime.CompilerServices", name);
    ty.is_value_type() && (is_marked("InlineArrayAttribute") || is_marked("UnsafeValueTypeAttribute"))
}

fn empty() -> Layout {
    Layout {
        size: 0,
        alignment: 1,
        fields: Vec::new(),
        reference_offsets: Vec::new(),
        has_byrefs: false,
        overlaps: false,
        repeat: 1,
        buffer_end: 0,
        inherited: Extent::default(),
    }
}

/// Types that the hardware aligns or sizes beyond what their fields say.
fn apply_intrinsic_shape(ty: Ty, extent: &mut Extent) {
    if ty.assembly() != ty.universe().corelib() {
        return;
    }
    match (ty.namespace(), ty.name()) {
        ("System", "Int128" | "UInt128")
        | ("System.Runtime.Intrinsics", "Vector64`1" | "Vector128`1" | "Vector256`1" | "Vector512`1") => {
            let largest = if ty.universe().target().is_arm() { 16 } else { u32::MAX };
            extent.alignment = largest.min(extent.size as u32);
        }
        ("System.Numerics", "Vector`1") => extent.size = ty.universe().target().vector_size().into(),
        _ => {}
    }
}

fn inline_array_length(ty: Ty, field_count: usize) -> Result<u32> {
    let attribute = ty.is_value_type().then(|| ty.attribute("System.Runtime.CompilerServices", "InlineArrayAttribute"));
    let Some(attribute) = attribute.flatten() else { return Ok(1) };
    match attribute.arguments()?.fixed[..] {
        [AttributeValue::Integer(length @ 1..=0x7FFF_FFFF)] if field_count == 1 => Ok(length as u32),
        _ => Err(TypeError::invalid(ty, "an inline array needs one field and a positive length")),
    }
}

/// An automatic layout that needs no special alignment is aligned by its size, even when it is a whole inline array.
fn inline_array_alignment(ty: Ty, element: Extent, repeat: u32) -> u32 {
    let by_size = |count: u32| (element.size as u32 * count).min(ty.universe().target().pointer_size());
    let follows_size = ty.layout_kind() == LayoutKind::Automatic && element.alignment == by_size(1);
    if follows_size && by_size(repeat).is_power_of_two() { by_size(repeat) } else { element.alignment }
}
