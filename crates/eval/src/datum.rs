//! The values that running code handles.

use crate::machine::{Outcome, stop};
use cranelift_entity::entity_impl;
use kiln_ir::{Constant, Type};
use std::ops::Range;

const WORD: usize = 8;
const THREAD_ID_SIZE: usize = 4;

/// A piece of memory whose place is not known yet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Region(u32);
entity_impl!(Region);

#[derive(Clone)]
pub(crate) enum Datum {
    /// An integer or a float. Null is the 64-bit integer 0.
    Number(Constant),
    /// An offset into a region. It never becomes a number, so no result can depend on where the region lies.
    Address(Region, i64),
    /// The managed id of the thread. It can only be compared with itself, which is all that an iterator does.
    ThreadId,
    /// A struct or a vector.
    Aggregate(Bytes),
}

#[derive(Clone, Default)]
pub(crate) struct Bytes {
    /// An address is held as its offset.
    pub data: Vec<u8>,
    /// For each word, the region that it points into. The words beyond its end are numbers.
    regions: Vec<Option<Region>>,
    /// The offsets that hold the id of the thread.
    pub thread_ids: Vec<usize>,
}

impl Datum {
    pub const VOID: Self = Self::Number(Constant::Zero(Type::Void));

    pub fn zero(ty: Type) -> Self {
        match ty {
            Type::Ref | Type::Addr => Self::i64(0),
            Type::Struct(_) | Type::Vector(..) => Self::Aggregate(Bytes::zeroed(ty.size() as usize)),
            _ => Self::Number(Constant::zero(ty)),
        }
    }

    pub fn i64(number: i64) -> Self {
        Self::Number(Constant::I64(number))
    }

    pub fn bool(truth: bool) -> Self {
        Self::Number(Constant::I32(truth.into()))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Number(Constant::I64(0)))
    }

    pub fn number(&self) -> Outcome<Constant> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::ThreadId => stop("depends on its thread"),
            _ => stop("computes with an address"),
        }
    }

    /// Sign-extended.
    pub fn integer(&self) -> Outcome<i64> {
        self.number()?.integer().map_or_else(|| stop("uses a float as an integer"), Ok)
    }

    pub fn aggregate(&self) -> Outcome<&Bytes> {
        if let Self::Aggregate(bytes) = self { Ok(bytes) } else { stop("uses a number as a struct") }
    }

    pub fn plus(&self, bytes: i64) -> Outcome<Self> {
        match *self {
            Self::Address(region, offset) => Ok(Self::Address(region, offset.wrapping_add(bytes))),
            _ => Ok(Self::i64(self.integer()?.wrapping_add(bytes))),
        }
    }
}

impl Bytes {
    pub fn zeroed(size: usize) -> Self {
        vec![0; size].into()
    }

    pub fn of(storage: Type, value: &Datum) -> Outcome<Self> {
        let mut bytes = Self::zeroed(storage.size() as usize);
        bytes.set(0, storage, value).map(|()| bytes)
    }

    /// The offset of each address, and the region that it points into.
    pub fn addresses(&self) -> impl Iterator<Item = (usize, Region)> {
        self.regions.iter().enumerate().filter_map(|(word, region)| Some((word * WORD, (*region)?)))
    }

    /// Checks that the range exists and cuts no address in two, and gives its words that may be addresses.
    fn words_in(&self, offset: usize, size: usize) -> Outcome<Range<usize>> {
        let Some(end) = offset.checked_add(size).filter(|&end| end <= self.data.len()) else {
            return stop("reaches outside an object");
        };
        let cuts = |edge: usize| !edge.is_multiple_of(WORD) && matches!(self.regions.get(edge / WORD), Some(Some(_)));
        if cuts(offset) || cuts(end) {
            return stop("uses part of an address");
        }
        if self
            .thread_ids
            .iter()
            .any(|&start| [offset, end].iter().any(|edge| (start + 1..start + THREAD_ID_SIZE).contains(edge)))
        {
            return stop("depends on its thread");
        }
        let last = (end / WORD).min(self.regions.len());
        Ok(offset.div_ceil(WORD).min(last)..last)
    }

    /// Relative to `offset`.
    fn thread_ids_in(&self, offset: usize, size: usize) -> impl Iterator<Item = usize> {
        self.thread_ids.iter().filter_map(move |start| start.checked_sub(offset).filter(|&distance| distance < size))
    }

    pub fn get(&self, offset: usize, storage: Type) -> Outcome<Datum> {
        let size = storage.size() as usize;
        if matches!(storage, Type::Struct(_) | Type::Vector(..)) {
            return self.slice(offset, size).map(Datum::Aggregate);
        }
        let region = self.regions[self.words_in(offset, size)?].first().copied().flatten();
        if self.thread_ids_in(offset, size).next().is_some() {
            return if storage == Type::I32 { Ok(Datum::ThreadId) } else { stop("depends on its thread") };
        }
        let storage = if matches!(storage, Type::Ref | Type::Addr) { Type::I64 } else { storage };
        match (Constant::decode(storage, &self.data[offset..offset + size]), region) {
            (Some(number), None) => Ok(Datum::Number(number)),
            (Some(Constant::I64(distance)), Some(region)) => Ok(Datum::Address(region, distance)),
            _ => stop("computes with an address"),
        }
    }

    pub fn set(&mut self, offset: usize, storage: Type, value: &Datum) -> Outcome<()> {
        let size = storage.size() as usize;
        let bits = match *value {
            Datum::Aggregate(ref bytes) if bytes.data.len() == size => return self.paste(offset, bytes),
            Datum::Address(_, distance) if size == WORD => distance as u64,
            Datum::ThreadId if size == THREAD_ID_SIZE => 0,
            Datum::Number(Constant::I32(number)) if size <= 4 => number as u64,
            Datum::Number(Constant::I64(number)) if size == 8 => number as u64,
            Datum::Number(Constant::F32(bits)) if size == 4 => bits.into(),
            Datum::Number(Constant::F64(bits)) if size == 8 => bits,
            _ => return stop("stores a value as another type"),
        };
        self.overwrite(offset, &bits.to_le_bytes()[..size])?;
        self.thread_ids.extend(matches!(value, Datum::ThreadId).then_some(offset));
        if let Datum::Address(region, _) = *value { self.mark(offset, region) } else { Ok(()) }
    }

    pub fn slice(&self, offset: usize, size: usize) -> Outcome<Self> {
        let words = self.words_in(offset, size)?;
        let mut slice = Self::from(self.data[offset..offset + size].to_vec());
        slice.thread_ids.extend(self.thread_ids_in(offset, size));
        for (word, region) in words.filter_map(|word| Some((word, self.regions[word]?))) {
            slice.mark(word * WORD - offset, region)?;
        }
        Ok(slice)
    }

    pub fn paste(&mut self, offset: usize, source: &Self) -> Outcome<()> {
        self.overwrite(offset, &source.data)?;
        self.thread_ids.extend(source.thread_ids.iter().map(|start| offset + start));
        source.addresses().try_for_each(|(start, region)| self.mark(offset + start, region))
    }

    fn overwrite(&mut self, offset: usize, data: &[u8]) -> Outcome<()> {
        let words = self.words_in(offset, data.len())?;
        self.regions[words].fill(None);
        self.thread_ids.retain(|start| !(offset..offset + data.len()).contains(start));
        self.data[offset..offset + data.len()].copy_from_slice(data);
        Ok(())
    }

    fn mark(&mut self, offset: usize, region: Region) -> Outcome<()> {
        if !offset.is_multiple_of(WORD) {
            return stop("keeps an address that is not aligned");
        }
        self.regions.resize(self.regions.len().max(offset / WORD + 1), None);
        self.regions[offset / WORD] = Some(region);
        Ok(())
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(data: Vec<u8>) -> Self {
        Self { data, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holding_an_address() -> Bytes {
        let mut bytes = Bytes::zeroed(24);
        bytes.set(8, Type::Ref, &Datum::Address(Region(7), 4)).unwrap();
        bytes
    }

    #[test]
    fn an_address_survives_copying_and_goes_when_overwritten() {
        let mut copy = Bytes::zeroed(32);
        copy.paste(16, &holding_an_address().slice(8, 16).unwrap()).unwrap();
        assert!(matches!(copy.get(16, Type::I64), Ok(Datum::Address(Region(7), 4))));
        copy.set(16, Type::I64, &Datum::i64(-2)).unwrap();
        assert_eq!(copy.get(16, Type::I16).unwrap().integer(), Ok(-2));
        assert_eq!(copy.addresses().count(), 0);
    }

    #[test]
    fn the_bits_of_an_address_cannot_be_seen_or_changed() {
        let mut bytes = holding_an_address();
        for (offset, storage) in [(8, Type::I32), (12, Type::I32), (4, Type::I64), (8, Type::F64), (20, Type::I64)] {
            assert!(bytes.get(offset, storage).is_err(), "{storage:?} at {offset}");
        }
        assert!(bytes.set(9, Type::U8, &Datum::bool(true)).is_err());
        assert!(bytes.slice(4, 12).is_err());
    }
}
