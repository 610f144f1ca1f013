//! Addresses, loads, stores, structs and objects.

use super::lower::{Lowering, displacement};
use super::numbers::Number;
use super::step::{Frame, Place, Step};
use crate::runtime::{Object, allocate, kiln_allocate_array, kiln_move_references, kiln_write_barrier};
use crate::statics::place_of;
use crate::types::{descriptor_unchecked, is_instance};
use kiln_abi::object_layout::HEADER_SIZE;
use kiln_ir::{Access, Op, Type, Value, offset_of};
use kiln_types::Result;
use std::sync::atomic::{AtomicUsize, Ordering, fence};

/// Memory that a step reads or writes.
trait Location: Copy {
    /// # Safety
    ///
    /// As for [`Frame::get`].
    unsafe fn find(self, frame: Frame) -> *mut u8;
}

/// That many bytes after the address that a place holds.
#[derive(Clone, Copy)]
struct Behind(Place, u32);

impl Location for Behind {
    #[inline]
    unsafe fn find(self, frame: Frame) -> *mut u8 {
        // SAFETY: the caller's.
        unsafe { frame.get::<*mut u8>(self.0).wrapping_add(self.1 as usize) }
    }
}

impl Location for Place {
    #[inline]
    unsafe fn find(self, frame: Frame) -> *mut u8 {
        frame.address(self)
    }
}

fn load(to: Place, storage: Type, from: impl Location) -> Step {
    fn number<T: Number>(to: Place, from: impl Location) -> Step {
        step!(|frame| from.find(frame).cast::<T>().read_unaligned().store(frame, to))
    }
    match storage {
        Type::I8 => number::<i8>(to, from),
        Type::U8 => number::<u8>(to, from),
        Type::I16 => number::<i16>(to, from),
        Type::U16 => number::<u16>(to, from),
        Type::I32 | Type::F32 => number::<i32>(to, from),
        _ if storage.size() == 8 => number::<i64>(to, from),
        _ => copy_struct(to, storage, from),
    }
}

fn store(to: impl Location, storage: Type, from: Place) -> Step {
    fn number<T>(to: impl Location, from: Place) -> Step {
        step!(|frame| to.find(frame).cast::<T>().write_unaligned(frame.get(from)))
    }
    match (storage.size(), storage.reference_offsets()) {
        (1, []) => number::<u8>(to, from),
        (2, []) => number::<u16>(to, from),
        (4, []) => number::<u32>(to, from),
        (8, []) => number::<u64>(to, from),
        (8, _) => step!(|frame| {
            let slot = to.find(frame);
            AtomicUsize::from_ptr(slot.cast()).store(frame.get(from), Ordering::Release);
            kiln_write_barrier(slot as usize);
        }),
        _ => copy_struct(to, storage, from),
    }
}

fn copy_struct(to: impl Location, storage: Type, from: impl Location) -> Step {
    let size = storage.size() as usize;
    if storage.reference_offsets().is_empty() {
        step!(|frame| to.find(frame).copy_from(from.find(frame), size))
    } else {
        step!(|frame| kiln_move_references(to.find(frame), from.find(frame), size))
    }
}

impl Lowering<'_> {
    /// Within the frame.
    pub fn copy(&mut self, to: Place, from: Place, size: u32) {
        self.push(match size {
            ..=8 => step!(|frame| frame.set(to, frame.get::<u64>(from))),
            9..=16 => step!(|frame| frame.set(to, frame.get::<[u64; 2]>(from))),
            _ => step!(|frame| frame.address(to).copy_from(frame.address(from), size as usize)),
        });
    }

    fn behind(&mut self, address: Value, offset: u32) -> Behind {
        match displacement(self.function[address].op).filter(|_| self.is_deferred(address)) {
            Some(further) => self.behind(self.function[address].operands[0], offset + further),
            None => Behind(self.place(address), offset),
        }
    }

    fn fence(&mut self, access: Access, ordering: Ordering) {
        if access == Access::Volatile {
            self.push(step!(|_frame| fence(ordering)));
        }
    }

    pub fn memory(&mut self, value: Value) -> Result<()> {
        let (instruction, to) = (&self.function[value], self.place(value));
        let (op, ty) = (instruction.op, instruction.ty);
        let step = match (op, &instruction.operands[..]) {
            (Op::Load(storage, access), &[address]) => {
                let step = load(to, storage, self.behind(address, 0));
                self.push(step);
                self.fence(access, Ordering::Acquire);
                return Ok(());
            }
            (Op::Store(storage, access), &[address, stored]) => {
                self.fence(access, Ordering::Release);
                store(self.behind(address, 0), storage, self.place(stored))
            }
            (Op::FieldAddress(_) | Op::Elements | Op::BoxData, &[base]) => {
                let address = self.behind(base, displacement(op).unwrap_or(0));
                step!(|frame| frame.set(to, address.find(frame)))
            }
            (Op::Index(element), &[base, index]) => {
                let (base, index, size) = (self.place(base), self.place(index), i64::from(element.size()));
                step!(|frame| frame.set(to, frame.get::<i64>(index).wrapping_mul(size).wrapping_add(frame.get(base))))
            }
            (Op::Length, &[array]) => load(to, Type::I32, Behind(self.place(array), HEADER_SIZE)),
            (Op::DescriptorOf, &[object]) => load(to, Type::Ref, Behind(self.place(object), 0)),
            (Op::ThreadStatic(field), _) => {
                let place = self.word(place_of(field)? as usize);
                return self.call_helper("StaticAddress", &[place], to);
            }
            (Op::Select, &[condition, x, y]) => {
                let ([condition, x, y], size) = ([condition, x, y].map(|part| self.place(part)), ty.size().max(8));
                step!(|frame| {
                    let chosen = if frame.get::<i64>(condition) != 0 { x } else { y };
                    frame.address(to).copy_from(frame.address(chosen), size as usize)
                })
            }
            (Op::Extract(field), &[whole]) => {
                load(to, Type::of_field(field), Place(self.place(whole).0 + offset_of(field) as i32))
            }
            (Op::MakeStruct, parts) => {
                let (fields, size) = (ty.plain_fields().unwrap_or_default(), ty.size());
                if fields.iter().map(|field| Type::of_field(field.0).size()).sum::<u32>() < size {
                    self.push(step!(|frame| frame.address(to).write_bytes(0, size as usize)));
                }
                for (&(field, offset), &part) in fields.iter().zip(parts) {
                    let storage = Type::of_field(field);
                    // The frame needs no write barrier.
                    let storage = if storage == Type::Ref { Type::I64 } else { storage };
                    let step = store(Place(to.0 + offset as i32), storage, self.place(part));
                    self.push(step);
                }
                return Ok(());
            }
            _ => return self.object(value, to),
        };
        self.push(step);
        Ok(())
    }

    fn object(&mut self, value: Value, to: Place) -> Result<()> {
        let (op, operands) = (self.function[value].op, self.places(&self.function[value].operands));
        let step = match (op, &operands[..]) {
            (Op::New(class) | Op::Box(class), content) => {
                let descriptor = descriptor_unchecked(class);
                self.push(step!(|frame| frame.set(to, allocate(frame.thread(), descriptor))));
                let [content] = *content else { return Ok(()) };
                store(Behind(to, HEADER_SIZE), Type::of(class)?, content)
            }
            (Op::NewArray(array), &[length]) => {
                let descriptor = descriptor_unchecked(array);
                step!(|frame| frame.set(to, kiln_allocate_array(frame.thread(), descriptor, frame.get(length))))
            }
            (Op::Constructed(class), _) => {
                let descriptor = descriptor_unchecked(class);
                step!(|frame| frame.set(to, descriptor))
            }
            (Op::Exists(_), _) => step!(|frame| true.store(frame, to)),
            (Op::IsInstance(target), &[object]) => {
                let target = descriptor_unchecked(target);
                step!(|frame| is_instance(frame.get(object), target).store(frame, to))
            }
            (Op::IsExactly(class), &[object]) => {
                let class = descriptor_unchecked(class);
                step!(|frame| ((*frame.get::<Object>(object)).descriptor == class).store(frame, to))
            }
            _ => return self.refuse(format_args!("{op:?}")),
        };
        self.push(step);
        Ok(())
    }
}
