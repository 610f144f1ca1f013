//! Descriptors: finding the compiled ones, and making the others.

use crate::failure::{fatal, report};
use crate::image;
use crate::memo::{Memo, PairMemo};
use crate::runtime::{Object, allocate_static, static_text};
use kiln_abi::{Descriptor, EnumMembers, TypeDefinition, type_flags};
use kiln_ir::descriptor::{self, definition_of, value_size};
use kiln_payload::Entity;
use kiln_types::{Result, Ty, TyKind};
use rustc_hash::FxHashMap;
use std::ptr::null_mut;
use std::sync::atomic::AtomicUsize;
use std::sync::{LazyLock, OnceLock};

/// What is kept beside a descriptor. It lies just before one that was made at run time.
#[derive(Default)]
#[repr(C)]
pub struct Record {
    /// `RuntimeType.m_cache`.
    pub cache: AtomicUsize,
    /// `RuntimeType.m_handle`.
    pub handle: AtomicUsize,
    ty: OnceLock<Ty>,
}

static DESCRIPTORS: Memo<Ty, usize> = Memo::new();

pub fn record_of(descriptor: *mut Descriptor) -> &'static Record {
    static COMPILED: LazyLock<Vec<Record>> =
        LazyLock::new(|| image::descriptor_names().iter().map(|_| Record::default()).collect());
    // SAFETY: descriptors are never freed, and `allocate` puts a record before each that has no id.
    unsafe {
        match (*descriptor).id {
            0 => &*descriptor.cast::<Record>().sub(1),
            id => &COMPILED[id as usize],
        }
    }
}

pub fn type_of(descriptor: *mut Descriptor) -> Ty {
    let record = record_of(descriptor);
    record.ty.get().copied().unwrap_or_else(|| {
        // SAFETY: descriptors are never freed.
        let name = image::descriptor_names()[unsafe { (*descriptor).id } as usize];
        let ty = image::names().ty(name).unwrap_or_else(|error| fatal(error));
        *record.ty.get_or_init(|| ty)
    })
}

pub fn descriptor_of(ty: Ty) -> Result<*mut Descriptor> {
    if let Some(known) = existing(ty) {
        return Ok(known as _);
    }
    ty.base()?;
    ty.interfaces()?;
    let stored = if ty.is_array() { ty.element().filter(|element| element.is_value_type()) } else { Some(ty) };
    if let Some(stored) = stored.filter(|ty| ty.kind() == TyKind::Named && !ty.is_open() && !ty.is_interface()) {
        stored.layout()?;
    }
    Ok(make(ty) as _)
}

/// As the compiler does, leaves out of the descriptor whatever cannot be loaded.
pub fn descriptor_unchecked(ty: Ty) -> *mut Descriptor {
    existing(ty).unwrap_or_else(|| make(ty)) as _
}

fn existing(ty: Ty) -> Option<usize> {
    DESCRIPTORS.get(&ty).or_else(|| {
        let compiled = image::find(Entity::Descriptor(ty))?;
        Some(*DESCRIPTORS.0.write().entry(ty).or_insert(compiled))
    })
}

/// A descriptor without its addresses, with the types that those will stand for.
struct Draft {
    descriptor: Descriptor,
    base: Option<Ty>,
    /// For a type that is its own definition.
    definition: Option<TypeDefinition>,
}

fn declaring(ty: Ty) -> Option<Ty> {
    ty.parameter_owner().or(ty.declaring_type())
}

/// Descriptors refer to each other in cycles, so all that are missing get their addresses together.
fn make(wanted: Ty) -> usize {
    let runtime_type = wanted.universe().known.runtime_type;
    let (mut drafts, mut pending) = (FxHashMap::default(), vec![wanted, runtime_type]);
    while let Some(ty) = pending.pop() {
        if existing(ty).is_none() && !drafts.contains_key(&ty) {
            let draft = Draft::of(ty);
            pending
                .extend([draft.base, descriptor::element(ty), definition_of(ty), declaring(ty)].into_iter().flatten());
            pending.extend(descriptor::arguments(ty));
            drafts.insert(ty, draft);
        }
    }
    let mut known = DESCRIPTORS.0.write();
    drafts.retain(|ty, _| !known.contains_key(ty));
    known.extend(drafts.iter().map(|(&ty, draft)| (ty, allocate(ty, draft.descriptor.slot_count))));
    let address = |ty: Option<Ty>| ty.map_or(null_mut(), |ty| known[&ty] as *mut Descriptor);
    let list = |types: &[Ty]| {
        types.iter().map(|&ty| address(Some(ty))).chain([null_mut()]).collect::<Vec<_>>().leak().as_mut_ptr()
    };
    let mut drafts: Vec<_> = drafts.into_iter().collect();
    drafts.sort_by_key(|(_, draft)| draft.definition.is_none());
    for (ty, Draft { descriptor, base, definition }) in drafts {
        let own = address(Some(ty));
        let definition = match (definition, definition_of(ty)) {
            (Some(definition), _) => {
                Box::leak(Box::new(TypeDefinition { descriptor: own, declaring: address(declaring(ty)), ..definition }))
            }
            // SAFETY: definitions come first, so that descriptor is complete.
            (None, Some(generic)) => unsafe { (*address(Some(generic))).definition },
            (None, None) => null_mut(),
        };
        let arguments = descriptor::arguments(ty);
        let descriptor = Descriptor {
            header: address(Some(runtime_type)),
            base: address(base),
            element: address(descriptor::element(ty)),
            supertypes: list(&[]),
            arguments: if arguments.is_empty() { null_mut() } else { list(&arguments) },
            definition,
            ..descriptor
        };
        // SAFETY: `allocate` made room, and no other thread finds it before the lock is released.
        unsafe { own.write(descriptor) };
    }
    known[&wanted]
}

fn allocate(ty: Ty, slot_count: u16) -> usize {
    let size = size_of::<Record>() + size_of::<Descriptor>() + usize::from(slot_count) * size_of::<usize>();
    let record = allocate_static(size).cast::<Record>();
    // SAFETY: the memory starts with room for a record.
    unsafe {
        record.write(Record { ty: ty.into(), ..Record::default() });
        record.add(1) as usize
    }
}

impl Draft {
    fn of(ty: Ty) -> Self {
        let ((base_size, component_size), words) = (descriptor::sizes(ty), descriptor::reference_words(ty));
        let flags = descriptor::flags(ty) | type_flags::CONSTRUCTED;
        let references = if flags & type_flags::WIDE_REFERENCES != 0 {
            [&[words.len() as u32], &words[..]].concat().leak().as_ptr() as u64
        } else {
            words.iter().fold(0, |bits, word| bits | 1 << word)
        };
        let last_slot = image::selectors().last().filter(|_| descriptor::can_have_objects(ty));
        let descriptor = Descriptor {
            header: null_mut(),
            base_size,
            component_size: component_size as u16,
            rank: descriptor::rank(ty),
            element_kind: descriptor::element_kind(ty),
            id: 0,
            flags,
            references,
            value_size: value_size(ty),
            nullable_value_offset: descriptor::nullable_value_offset(ty) as u16,
            slot_count: last_slot.map_or(0, |selector| selector.slot as u16 + 1),
            base: null_mut(),
            element: null_mut(),
            supertypes: null_mut(),
            arguments: null_mut(),
            definition: null_mut(),
        };
        let definition = (definition_of(ty) == Some(ty)).then(|| TypeDefinition {
            name: static_text(ty.name()),
            namespace_name: static_text(ty.namespace()),
            assembly_name: static_text(ty.assembly().display_name()),
            descriptor: null_mut(),
            declaring: null_mut(),
            enum_members: if ty.is_enum() { enum_members(ty) } else { null_mut() },
            attributes: descriptor::attributes(ty),
        });
        Self { descriptor, base: descriptor::base(ty), definition }
    }
}

fn enum_members(ty: Ty) -> *mut EnumMembers {
    let (members, size) = (ty.enum_members().unwrap_or_default(), value_size(ty.underlying()) as usize);
    let names: String = members.iter().map(|(name, _)| format!("{name}\0")).collect();
    let bytes: Vec<u8> = members.iter().flat_map(|(_, value)| value.to_le_bytes().into_iter().take(size)).collect();
    let values = allocate_static(bytes.len());
    // SAFETY: that many bytes have just been allocated.
    unsafe { values.copy_from(bytes.as_ptr(), bytes.len()) };
    Box::leak(Box::new(EnumMembers { count: members.len() as u32, names: static_text(&names), values: values.cast() }))
}

/// # Safety
///
/// `object` is null or an object.
#[inline]
pub unsafe fn is_instance(object: Object, target: *mut Descriptor) -> bool {
    // SAFETY: see above.
    unsafe { object.as_ref() }
        .is_some_and(|object| object.descriptor == target || kiln_vm_can_cast(object.descriptor, target))
}

#[unsafe(no_mangle)]
pub extern "C" fn kiln_vm_can_cast(source: *mut Descriptor, target: *mut Descriptor) -> bool {
    static CASTS: PairMemo = PairMemo::new();
    // Only a box of `T` counts as a `T?`, and the callers that have one see to that.
    let compute = || {
        let (source, target) = (type_of(source), type_of(target));
        Ok(usize::from(target.nullable_argument().is_none() && source.can_cast_to(target)?))
    };
    source == target || CASTS.get_or_compute([source as usize, target as usize], compute).is_ok_and(|can| can != 0)
}

/// A rank of 0 means a vector.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_array_of(element: *mut Descriptor, rank: u8) -> *mut Descriptor {
    static ARRAYS: PairMemo = PairMemo::new();
    let compute = || {
        let element = type_of(element);
        descriptor_of(if rank == 0 { element.array() } else { element.multi_array(rank) }).map(|array| array as usize)
    };
    report(ARRAYS.get_or_compute([element as usize, rank.into()], compute)).unwrap_or(0) as _
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_type_record(descriptor: *mut Descriptor) -> &'static Record {
    let record = record_of(descriptor);
    record.handle.store(descriptor as usize, std::sync::atomic::Ordering::Relaxed);
    record
}
