//! Turns what a static constructor has left in its fields into static data.

use super::{Kind, Model};
use crate::datum::Region;
use crate::machine::{Outcome, stop};
use crate::statics::InitialValues;
use kiln_ir::{Constant, Image, ObjectName, StaticObject, Type, layout_of};
use kiln_types::{Field, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

/// What one type may add to the executable.
const STORED_BYTES: usize = 256 << 10;
/// Every collection visits each reference in a static object.
const ROOTS: usize = 2048;

/// The objects that have been found, in that order.
#[derive(Default)]
struct Survivors {
    objects: Vec<(Region, StaticObject)>,
    by_region: FxHashMap<Region, StaticObject>,
}

impl Model<'_, '_> {
    pub fn freeze(mut self) -> Outcome<InitialValues> {
        let (mut values, mut survivors) = (InitialValues::default(), Survivors::default());
        for &field in self.owner.fields() {
            if let Some(&region) = self.symbols.get(&Constant::Static(field))
                && matches!(self.regions[region].kind, Kind::Variable)
            {
                values.insert(field, self.image_of(region, &mut survivors)?);
            }
        }
        let mut done = 0;
        while let Some(&(region, object)) = survivors.objects.get(done) {
            object.fill(self.image_of(region, &mut survivors)?);
            done += 1;
        }

        let objects: Vec<StaticObject> = survivors.objects.into_iter().map(|(_, object)| object).collect();
        let images = values.values().chain(objects.iter().map(|object| object.contents()));
        if images.map(Image::stored_size).sum::<usize>() > STORED_BYTES {
            return stop("leaves too much data");
        }
        if objects.iter().map(|object| object.roots().len()).sum::<usize>() > ROOTS {
            return stop("leaves too many references");
        }
        if self.is_users {
            check_lifetimes(self.owner, &values, &objects)?;
        }
        Ok(values)
    }

    fn image_of(&mut self, region: Region, survivors: &mut Survivors) -> Outcome<Image> {
        let bytes = std::mem::take(&mut self.regions[region].bytes);
        if !bytes.thread_ids.is_empty() {
            return stop("keeps the id of its thread");
        }
        let mut addresses = Vec::new();
        for (offset, target) in bytes.addresses() {
            let is_start = bytes.data[offset..][..Type::Ref.size() as usize].iter().all(|&byte| byte == 0);
            let address = match self.regions[target].kind {
                Kind::Object(class) if is_start => {
                    Constant::Object(*survivors.by_region.entry(target).or_insert_with(|| {
                        let object =
                            StaticObject::new(ObjectName::Built(self.owner, survivors.objects.len() as u32), class);
                        survivors.objects.push((target, object));
                        object
                    }))
                }
                Kind::Foreign(symbol) if is_start && symbol.ty() == Type::Ref => symbol,
                Kind::Foreign(symbol @ Constant::Function(_)) if is_start => symbol,
                _ => return stop("keeps a raw address"),
            };
            addresses.push((offset as u32, address));
        }
        Ok(Image { bytes: bytes.data, addresses })
    }
}

/// A static object never dies. One that the program may drop must not keep anything alive that a weak reference or a
/// finalizer is likely to watch.
fn check_lifetimes(owner: Ty, values: &InitialValues, objects: &[StaticObject]) -> Outcome<()> {
    let own = |address: Constant| match address {
        Constant::Object(object) if matches!(object.name(), ObjectName::Built(ty, _) if ty == owner) => Some(object),
        _ => None,
    };
    let held_by = |is_read_only: bool| {
        let fields = owner.fields().iter().filter(move |field| field.is_read_only() == is_read_only);
        fields.filter_map(|field| values.get(field)).flat_map(|image| &image.addresses).filter_map(|held| own(held.1))
    };
    let (mut lasting, mut pending) = (FxHashSet::default(), held_by(true).collect::<Vec<_>>());
    while let Some(object) = pending.pop() {
        if lasting.insert(object) && !object.class().is_array() && !object.class().is_value_type() {
            let fixed = layout_of(object.class()).fields.iter().filter(|(field, _)| field.is_read_only());
            pending.extend(fixed.filter_map(|&(_, offset)| own(object.contents().read(offset, Type::Ref)?)));
        }
    }
    let is_data = |object: &StaticObject| object.class().is_array() || object.is_immutable();
    let replaceable = held_by(false).filter(|object| !is_data(object));
    let containers =
        objects.iter().copied().filter(|object| !object.is_immutable() && can_gain_objects(object.class()));
    match replaceable.chain(containers).find(|object| !lasting.contains(object)) {
        Some(object) => stop(format!("leaves a {} that may become garbage", object.class())),
        None => Ok(()),
    }
}

/// Whether the program can make an object of this class refer to something other than text and arrays of numbers.
fn can_gain_objects(class: Ty) -> bool {
    let field_holds_objects = |field: Field| field.ty().map_or(true, holds_objects);
    match class.element() {
        Some(element) => holds_objects(element),
        None => layout_of(class).fields.iter().any(|&(field, _)| !field.is_read_only() && field_holds_objects(field)),
    }
}

fn holds_objects(variable: Ty) -> bool {
    match (Type::of(variable), variable.element()) {
        (Ok(Type::Ref), Some(element)) => Type::of(element).map_or(true, |held| !held.reference_offsets().is_empty()),
        (Ok(Type::Ref), None) => variable != variable.universe().known.string,
        (Ok(Type::Struct(ty)), _) => {
            layout_of(ty).fields.iter().any(|(field, _)| field.ty().map_or(true, holds_objects))
        }
        (storage, _) => storage.is_err(),
    }
}
