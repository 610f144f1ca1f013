//! What a static constructor can know of memory that is not its own.

use super::Model;
use crate::datum::{Bytes, Datum};
use crate::machine::{Machine, Outcome, stop};
use kiln_abi::object_layout::{HEADER_SIZE, STRING_DATA_OFFSET};
use kiln_abi::{Descriptor, type_flags};
use kiln_ir::{Constant, Image, StaticObject, Type, descriptor, layout_of};
use kiln_types::Ty;
use std::mem::offset_of;
use std::ops::Range;

/// The parts of a descriptor that do not depend on the rest of the program.
const DESCRIPTOR_PARTS: [Range<usize>; 4] = [
    0..offset_of!(Descriptor, id),
    offset_of!(Descriptor, flags)..offset_of!(Descriptor, references),
    offset_of!(Descriptor, value_size)..offset_of!(Descriptor, slot_count),
    offset_of!(Descriptor, base)..offset_of!(Descriptor, supertypes),
];

/// Stops unless those bytes of `symbol` are the same whenever the constructor may run.
pub(super) fn check_constant(symbol: Constant, bytes: Range<usize>) -> Outcome<()> {
    let covers = |part: Range<usize>| part.start <= bytes.start && bytes.end <= part.end;
    match symbol {
        Constant::String(_) => Ok(()),
        Constant::Static(field) if field.is_read_only() => Ok(()),
        Constant::Static(field) => stop(format!("reads {field}, which can change")),
        Constant::Object(object) if object.is_immutable() || fixed_parts(object).into_iter().any(covers) => Ok(()),
        Constant::Object(object) => stop(format!("reads a {} that can change", object.class())),
        Constant::Descriptor(_) if DESCRIPTOR_PARTS.into_iter().any(covers) => Ok(()),
        _ => stop("reads the program's type data"),
    }
}

fn fixed_parts(object: StaticObject) -> Vec<Range<usize>> {
    let class = object.class();
    let header = 0..if class.is_array() { descriptor::sizes(class).0 } else { HEADER_SIZE } as usize;
    let fields = if class.is_array() || class.is_value_type() { &[][..] } else { &layout_of(class).fields };
    let fixed = fields.iter().filter(|(field, _)| field.is_read_only());
    let ranges = fixed.map(|&(field, offset)| offset as usize..(offset + Type::of_field(field).size()) as usize);
    ranges.chain([header]).collect()
}

impl Model<'_, '_> {
    pub(super) fn contents_of(&mut self, symbol: Constant) -> Outcome<Bytes> {
        match symbol {
            Constant::Object(object) => self.thaw(object.contents()),
            Constant::String(text) => self.literal(text),
            Constant::Descriptor(ty) => self.descriptor(ty),
            Constant::Static(field) => match field.initial_data()? {
                Some(data) => Ok(data.to_vec().into()),
                None => match self.constructors.evaluate(field.owner()).map(|values| values.get(&field)) {
                    Ok(Some(image)) => self.thaw(image),
                    Ok(None) => Ok(Bytes::zeroed(Type::of_field(field).size() as usize)),
                    Err(_) => stop(format!("reads {field}, which is set at run time")),
                },
            },
            _ => stop("reads code"),
        }
    }

    fn thaw(&mut self, image: &Image) -> Outcome<Bytes> {
        let mut bytes = Bytes::from(image.bytes.clone());
        for &(offset, address) in &image.addresses {
            bytes.set(offset as usize, Type::Ref, &self.locate(address)?)?;
        }
        Ok(bytes)
    }

    fn literal(&mut self, text: &[u16]) -> Outcome<Bytes> {
        let mut bytes = vec![0; HEADER_SIZE as usize];
        bytes.extend((text.len() as u32).to_le_bytes());
        debug_assert_eq!(bytes.len(), STRING_DATA_OFFSET as usize);
        bytes.extend(text.iter().chain(&[0]).flat_map(|unit| unit.to_le_bytes()));
        self.thaw(&Image { bytes, addresses: vec![(0, Constant::Descriptor(self.owner.universe().known.string))] })
    }

    fn descriptor(&mut self, ty: Ty) -> Outcome<Bytes> {
        let links = [
            (offset_of!(Descriptor, header), Some(ty.universe().known.runtime_type)),
            (offset_of!(Descriptor, base), ty.base()?),
            (offset_of!(Descriptor, element), descriptor::element(ty)),
        ];
        let addresses = links.iter().filter_map(|&(offset, ty)| Some((offset as u32, Constant::Descriptor(ty?))));
        let mut bytes =
            self.thaw(&Image { bytes: vec![0; size_of::<Descriptor>()], addresses: addresses.collect() })?;
        let (base_size, component_size) = descriptor::sizes(ty);
        let numbers = [
            (offset_of!(Descriptor, base_size), Type::I32, base_size),
            (offset_of!(Descriptor, component_size), Type::U16, component_size),
            (offset_of!(Descriptor, rank), Type::U8, descriptor::rank(ty).into()),
            (offset_of!(Descriptor, element_kind), Type::U8, descriptor::element_kind(ty).into()),
            // An object that survives the constructor makes its class constructed.
            (offset_of!(Descriptor, flags), Type::I32, descriptor::flags(ty) | type_flags::CONSTRUCTED),
            (offset_of!(Descriptor, value_size), Type::I32, descriptor::value_size(ty)),
            (offset_of!(Descriptor, nullable_value_offset), Type::U16, descriptor::nullable_value_offset(ty)),
        ];
        for (offset, storage, number) in numbers {
            bytes.set(offset, storage, &Datum::Number(Constant::I32(number as i32)))?;
        }
        Ok(bytes)
    }
}
