//! The memory of one static constructor at compile time.
//!
//! The constructor can change its type's fields, its own objects and its stack. Of everything else it can read only
//! what never changes.

mod foreign;
mod freeze;

use crate::datum::{Bytes, Datum, Region};
use crate::machine::{Machine, Outcome, stop};
use crate::statics::Constructors;
use cranelift_entity::PrimaryMap;
use kiln_abi::object_layout::HEADER_SIZE;
use kiln_ir::{Constant, Function, FunctionId, Type, descriptor};
use kiln_types::{Field, Ty};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A constructor that runs out has wasted a fraction of a second.
const USER_STEPS: usize = 4_000_000;
/// The class library has hundreds of constructors, and its useful ones are short.
const LIBRARY_STEPS: usize = 100_000;
/// Larger arrays are better off in the heap, which has huge pages.
const ALLOCATED_BYTES: u64 = 4 << 20;
const LARGEST_VARIABLE: u64 = 64 << 10;
const DEEPEST_CALLS: usize = 200;

pub(crate) struct Model<'a, 'importer> {
    constructors: &'a mut Constructors<'importer>,
    owner: Ty,
    is_users: bool,
    regions: PrimaryMap<Region, RegionData>,
    symbols: FxHashMap<Constant, Region>,
    /// The variables of each call in progress.
    frames: Vec<Vec<Region>>,
    steps_left: usize,
    bytes_left: u64,
}

struct RegionData {
    kind: Kind,
    /// A foreign region's are filled in when they are first read.
    bytes: Bytes,
}

#[derive(Clone, Copy)]
enum Kind {
    /// A static field of the owner, or a variable. The latter has no bytes once its function has returned.
    Variable,
    /// An object of this class that the constructor has allocated.
    Object(Ty),
    Foreign(Constant),
}

impl<'a, 'importer> Model<'a, 'importer> {
    pub fn new(constructors: &'a mut Constructors<'importer>, owner: Ty) -> Self {
        let is_users = constructors.importer.origin(owner.assembly()).is_user();
        let (regions, symbols, frames) = Default::default();
        let steps_left = if is_users { USER_STEPS } else { LIBRARY_STEPS };
        Self { constructors, owner, is_users, regions, symbols, frames, steps_left, bytes_left: ALLOCATED_BYTES }
    }

    /// The class of the object that a static field of the owner now holds.
    pub fn class_in(&mut self, field: Field) -> Option<Ty> {
        let region = *self.symbols.get(&Constant::Static(field)).filter(|_| Type::of_field(field) == Type::Ref)?;
        let object = self.load(&Datum::Address(region, 0), Type::Ref).ok()?;
        self.class_of(&object).ok()
    }

    fn add_region(&mut self, kind: Kind, size: u64) -> Region {
        self.regions.push(RegionData { kind, bytes: Bytes::zeroed(size as usize) })
    }

    fn take_bytes(&mut self, size: u64) -> Outcome<u64> {
        let Some(left) = self.bytes_left.checked_sub(size) else { return stop("allocates too much") };
        self.bytes_left = left;
        Ok(size)
    }

    fn readable(&mut self, address: &Datum, size: usize) -> Outcome<(&Bytes, usize)> {
        let (region, offset) = split(address)?;
        if let Kind::Foreign(symbol) = self.regions[region].kind {
            foreign::check_constant(symbol, offset..offset.saturating_add(size))?;
            if self.regions[region].bytes.data.is_empty() {
                self.regions[region].bytes = self.contents_of(symbol)?;
            }
        }
        Ok((&self.regions[region].bytes, offset))
    }

    fn writable(&mut self, address: &Datum) -> Outcome<(&mut Bytes, usize)> {
        let (region, offset) = split(address)?;
        match self.regions[region].kind {
            Kind::Foreign(Constant::Static(field)) => stop(format!("writes {field}")),
            Kind::Foreign(_) => stop("changes an object that it did not create"),
            Kind::Object(_) if offset < HEADER_SIZE as usize => stop("changes the class of an object"),
            _ => Ok((&mut self.regions[region].bytes, offset)),
        }
    }

    fn start_of(&self, address: &Datum) -> Outcome<Kind> {
        match split(address)? {
            (region, 0) => Ok(self.regions[region].kind),
            _ => stop("takes the middle of something for its start"),
        }
    }
}

fn split(address: &Datum) -> Outcome<(Region, usize)> {
    if let Datum::Address(region, offset) = *address {
        Ok((region, offset as usize))
    } else {
        stop("uses a raw address")
    }
}

impl Machine for Model<'_, '_> {
    fn body(&mut self, id: FunctionId) -> Outcome<Arc<Function>> {
        let function = self.constructors.body(id)?;
        // Making room for its values is work too.
        self.spend(function.values.len() / 8).map(|()| function)
    }

    fn spend(&mut self, steps: usize) -> Outcome<()> {
        let Some(left) = self.steps_left.checked_sub(steps) else { return stop("takes too many steps") };
        self.steps_left = left;
        Ok(())
    }

    fn initialize(&mut self, ty: Ty) -> Outcome<()> {
        if ty == self.owner || self.constructors.evaluate(ty).is_ok() {
            Ok(())
        } else {
            stop(format!("needs that of {ty}"))
        }
    }

    fn locate(&mut self, symbol: Constant) -> Outcome<Datum> {
        if let Some(&known) = self.symbols.get(&symbol) {
            return Ok(Datum::Address(known, 0));
        }
        let region = match symbol {
            Constant::ThreadId => return Ok(Datum::ThreadId),
            Constant::Static(field) if field.owner() == self.owner && field.initial_data()?.is_none() => {
                let size = self.take_bytes(Type::of_field(field).size().into())?;
                self.add_region(Kind::Variable, size)
            }
            _ => self.add_region(Kind::Foreign(symbol), 0),
        };
        self.symbols.insert(symbol, region);
        Ok(Datum::Address(region, 0))
    }

    fn symbol_at(&self, address: &Datum) -> Outcome<Constant> {
        if let Kind::Foreign(symbol) = self.start_of(address)? {
            Ok(symbol)
        } else {
            stop("takes data for code or a type")
        }
    }

    fn class_of(&self, object: &Datum) -> Outcome<Ty> {
        let known = &self.owner.universe().known;
        match self.start_of(object)? {
            Kind::Object(class) => Ok(class),
            Kind::Foreign(Constant::Object(object)) => Ok(object.class()),
            Kind::Foreign(Constant::String(_)) => Ok(known.string),
            Kind::Foreign(Constant::Descriptor(_)) => Ok(known.runtime_type),
            _ => stop("takes a variable for an object"),
        }
    }

    fn allocate(&mut self, class: Ty, length: Option<u64>) -> Outcome<Datum> {
        if class.finalizer()?.is_some() {
            return stop(format!("creates a {class}, which has a finalizer"));
        }
        let size = match length {
            Some(length) => descriptor::array_size(class, u32::try_from(length).unwrap_or(u32::MAX)),
            None => class.object_size()?.into(),
        };
        let size = self.take_bytes(size)?;
        let (region, header) = (self.add_region(Kind::Object(class), size), self.locate(Constant::Descriptor(class))?);
        let bytes = &mut self.regions[region].bytes;
        bytes.set(0, Type::Ref, &header)?;
        if let Some(length) = length {
            bytes.set(HEADER_SIZE as usize, Type::I32, &Datum::Number(Constant::I32(length as i32)))?;
        }
        Ok(Datum::Address(region, 0))
    }

    fn reserve(&mut self, size: u64) -> Outcome<Datum> {
        if size > LARGEST_VARIABLE {
            return stop("needs a large stack");
        }
        self.spend(size as usize / 8)?;
        let region = self.add_region(Kind::Variable, size);
        self.frames.last_mut().expect("a function is running").push(region);
        Ok(Datum::Address(region, 0))
    }

    fn enter_frame(&mut self) -> Outcome<()> {
        if self.frames.len() == DEEPEST_CALLS {
            return stop("nests its calls too deeply");
        }
        self.frames.push(Vec::new());
        Ok(())
    }

    fn leave_frame(&mut self) {
        for region in self.frames.pop().unwrap_or_default() {
            self.regions[region].bytes = Bytes::default();
        }
    }

    fn load(&mut self, address: &Datum, storage: Type) -> Outcome<Datum> {
        self.readable(address, storage.size() as usize).and_then(|(bytes, offset)| bytes.get(offset, storage))
    }

    fn store(&mut self, address: &Datum, storage: Type, value: &Datum) -> Outcome<()> {
        self.writable(address).and_then(|(bytes, offset)| bytes.set(offset, storage, value))
    }

    fn read(&mut self, address: &Datum, size: usize) -> Outcome<Bytes> {
        self.readable(address, size).and_then(|(bytes, offset)| bytes.slice(offset, size))
    }

    fn write(&mut self, address: &Datum, source: &Bytes) -> Outcome<()> {
        self.writable(address).and_then(|(bytes, offset)| bytes.paste(offset, source))
    }
}
