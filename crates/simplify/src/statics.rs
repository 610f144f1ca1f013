//! Folds loads of what static constructors have left at compile time.

use crate::Surroundings;
use kiln_ir::{Builder, Constant, Image, Op, Type, Value, offset_of};

/// Larger structs are cheaper to load than to put together.
const LARGEST_STRUCT: u32 = 64;

/// The value at `address`, if it is the same for as long as the program runs.
pub(crate) fn fold_load(
    surroundings: &dyn Surroundings,
    out: &mut Builder,
    storage: Type,
    address: Value,
) -> Option<Value> {
    let (mut base, mut offset, mut outermost) = (address, 0, None);
    while let Op::FieldAddress(field) = out.function[base].op {
        (base, offset, outermost) = (out.function[base].operands[0], offset + offset_of(field), Some(field));
    }
    let is_never_written = |field| surroundings.closed_world().is_some_and(|world| !world.may_write(field));
    let (image, field) = match out.function.constant(base)? {
        Constant::Static(field) => {
            let values = surroundings.statics().values_of(surroundings.importer(), field.owner())?;
            // The class library's fields may be written by code that only a later pass brings in.
            let is_users = surroundings.importer().origin(field.owner().assembly()).is_user();
            let is_fixed = field.is_read_only() || is_users && is_never_written(field);
            (values.get(&field).filter(|_| is_fixed)?, field)
        }
        Constant::Object(object) => {
            let field = outermost.filter(|&field| field.is_read_only() && is_never_written(field))?;
            let is_separate = !kiln_ir::layout_of(field.owner()).overlaps;
            (is_separate.then(|| object.contents())?, field)
        }
        _ => return None,
    };
    let start = if field.is_static() { 0 } else { offset_of(field) };
    let is_within_field = offset + storage.size() <= start + Type::of_field(field).size();
    is_within_field.then(|| value_in(out, image, offset, storage))?
}

fn value_in(out: &mut Builder, image: &Image, offset: u32, storage: Type) -> Option<Value> {
    if let Some(constant) = image.read(offset, storage) {
        return Some(out.constant(constant));
    }
    let fields = storage.plain_fields().filter(|_| storage.size() <= LARGEST_STRUCT)?;
    let parts = fields.iter().map(|&(field, start)| value_in(out, image, offset + start, Type::of_field(field)));
    let parts: Vec<Value> = parts.collect::<Option<_>>()?;
    Some(out.emit(Op::MakeStruct, storage, &parts))
}
