//! Signatures, and the custom modifiers within them.
//!
//! A place in a signature is the number of a node of its tree, in the order that the blob spells them.

use kiln_abi::Descriptor;
use kiln_metadata::signature::{self, Convention, Type};
use kiln_types::{Field, Method};

use super::{List, bytes, list_of_types, number};
use crate::types::type_of;

/// A signature that lies in the image of its owner's assembly.
#[repr(C)]
struct Blob {
    start: *const u8,
    length: usize,
    owner: *mut Descriptor,
}

impl Blob {
    fn bytes(&self) -> &[u8] {
        if self.length == 0 {
            return &[];
        }
        // SAFETY: the overlay passes only what metadata gave it, and images are never unloaded.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }
    }

    /// A damaged blob has none, since its types have already failed to load.
    fn parts(&self) -> Vec<Type> {
        signature::parts(self.bytes()).unwrap_or_default()
    }
}

fn children(tree: &Type) -> Vec<&Type> {
    match tree {
        Type::Named { arguments, .. } => arguments.iter().collect(),
        Type::FunctionPointer(signature) => [&signature.result].into_iter().chain(&signature.parameters).collect(),
        Type::Array(inner) | Type::Pointer(inner) | Type::ByRef(inner) | Type::Pinned(inner) => vec![inner],
        Type::MultiArray { element: inner, .. } | Type::Modified { inner, .. } => vec![inner],
        Type::Element(_) | Type::TypeParameter(_) | Type::MethodParameter(_) => Vec::new(),
    }
}

fn nodes(parts: &[Type]) -> Vec<&Type> {
    let (mut pending, mut nodes): (Vec<&Type>, _) = (parts.iter().rev().collect(), Vec::new());
    while let Some(tree) = pending.pop() {
        nodes.push(tree);
        pending.extend(children(tree).into_iter().rev());
    }
    nodes
}

fn place_of(nodes: &[&Type], tree: Option<&Type>) -> i32 {
    tree.and_then(|tree| nodes.iter().position(|&node| std::ptr::eq(node, tree))).map_or(-1, |place| place as i32)
}

/// The node at `place`, then what is left of it after each of its modifiers.
fn from_place<'a>(nodes: &[&'a Type], place: usize) -> impl Iterator<Item = &'a Type> + use<'a> {
    std::iter::successors(nodes.get(place).copied(), |tree| match tree {
        Type::Modified { inner, .. } => Some(inner),
        _ => None,
    })
}

/// The result, then the parameters.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_signature(method: Method) -> List {
    list_of_types(|| Ok(method.signature()?.parts()))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_blob(method: Method, length: &mut i32) -> *const u8 {
    bytes(method.signature_blob(), length)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_field_blob(field: Field, length: &mut i32) -> *const u8 {
    bytes(field.signature_blob(), length)
}

/// The type of a field, or the type and then the parameters of a property.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_blob_types(blob: &Blob) -> List {
    let owner = type_of(blob.owner);
    list_of_types(|| owner.assembly().resolve_member_signature(blob.bytes(), owner.context()))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_blobs_match(first: &Blob, second: &Blob) -> isize {
    let [ours, theirs] = [first, second].map(|blob| type_of(blob.owner).assembly());
    number(|| ours.member_signatures_match(first.bytes(), theirs, second.bytes()).map(usize::from))
}

/// The place of the result, which has index 0, or of a parameter. -1 if there is none.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_blob_part(blob: &Blob, index: usize) -> i32 {
    let parts = blob.parts();
    place_of(&nodes(&parts), parts.get(index))
}

/// The place of an element, a generic argument or a part of a function pointer. -1 if there is none.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_blob_child(blob: &Blob, place: usize, index: usize) -> i32 {
    let parts = blob.parts();
    let nodes = nodes(&parts);
    place_of(&nodes, from_place(&nodes, place).last().and_then(|tree| children(tree).get(index).copied()))
}

/// The `SignatureCallingConvention` of a function pointer.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_blob_convention(blob: &Blob, place: usize) -> i32 {
    match from_place(&nodes(&blob.parts()), place).last() {
        Some(Type::FunctionPointer(signature)) => signature.convention as i32,
        _ => Convention::Managed as i32,
    }
}

/// Innermost first.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_blob_modifiers(blob: &Blob, method: Option<Method>, place: usize, required: bool) -> List {
    let (owner, parts) = (type_of(blob.owner), blob.parts());
    let context = method.map_or(owner.context(), Method::context);
    let tokens = from_place(&nodes(&parts), place).filter_map(|tree| match *tree {
        Type::Modified { modifier, is_required, .. } if is_required == required => Some(modifier),
        _ => None,
    });
    let tokens: Vec<_> = tokens.collect();
    list_of_types(|| tokens.iter().rev().map(|token| owner.assembly().resolve_type(token.0, context)).collect())
}
