//! Dynamic methods. The handle of one that has been collected serves the next with its signature, and so do its stubs.

use super::utf16_units;
use crate::assemblies::slice;
use crate::interpreter::Routine;
use crate::types::type_of;
use kiln_abi::Descriptor;
use kiln_metadata::{Table, Token};
use kiln_types::{Assembly, EmittedBody, Field, Member, Method, Operand, Signature, Ty};
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// `DynamicMethods.PartKind` in the overlay has the same order.
#[derive(Clone, Copy)]
#[repr(u32)]
#[expect(dead_code, reason = "only the overlay makes these")]
enum Kind {
    None,
    Type,
    Method,
    Field,
    Text,
    String,
    Signature,
}

#[repr(C)]
struct Part {
    kind: Kind,
    length: u32,
    value: PartValue,
}

#[repr(C)]
union PartValue {
    descriptor: *mut Descriptor,
    method: Method,
    field: Field,
    /// Into the bytes that go with the parts.
    offset: usize,
    address: usize,
}

type Map<K, V> = Mutex<FxHashMap<K, V>>;

static UNUSED: Map<(Assembly, Signature), Vec<Method>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));
/// What each method's [`EmittedBody::bytes`] borrows.
static BODIES: Map<Method, Vec<u8>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));
/// The types that signatures name by number.
static LOADED: Mutex<(Vec<Ty>, FxHashMap<Ty, usize>)> = Mutex::new((Vec::new(), FxHashMap::with_hasher(FxBuildHasher)));

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_loaded_type_token(descriptor: *mut Descriptor) -> u32 {
    let ty = type_of(descriptor);
    let (types, rows) = &mut *LOADED.lock();
    let row = *rows.entry(ty).or_insert_with(|| {
        types.push(ty);
        types.len()
    });
    Token::new(Table::TypeSpec, row as u32).0
}

fn loaded_type(token: Token) -> Option<Ty> {
    LOADED.lock().0.get((token.row() as usize).checked_sub(1)?).copied()
}

/// The types are the result's and then the parameters'.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_reserve_method(assembly: Assembly, types: *const *mut Descriptor, count: usize) -> Method {
    // SAFETY: the overlay passes a pinned array.
    let mut parameters: Vec<Ty> = unsafe { slice(types, count) }.iter().map(|&ty| type_of(ty)).collect();
    let result = parameters.remove(0);
    let key = (assembly, Signature { has_this: false, unmanaged: false, vararg: false, result, parameters });
    let unused = UNUSED.lock().get_mut(&key).and_then(Vec::pop);
    unused.unwrap_or_else(|| assembly.new_emitted_method(key.1))
}

/// The parts are the name, the body, the locals and then the operands.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_define_method(
    method: Method,
    parts: *const Part,
    count: usize,
    bytes: *const u8,
    keeper: usize,
    preparation: usize,
) {
    // SAFETY: the overlay passes pinned lists.
    let [name, body, locals, operands @ ..] = (unsafe { slice(parts, count) }) else { return };
    // SAFETY: this is asked only of parts that are ranges of `bytes`.
    let contents = |part: &Part| unsafe { slice(bytes.add(part.value.offset), part.length as usize) };
    let assembly = method.assembly();
    // SAFETY: the kind says what the value is.
    let operand = |part: &Part| unsafe {
        Some(match part.kind {
            Kind::None => return None,
            Kind::Type => Operand::Member(Member::Type(type_of(part.value.descriptor))),
            Kind::Method => Operand::Member(Member::Method(part.value.method)),
            Kind::Field => Operand::Member(Member::Field(part.value.field)),
            Kind::Text => Operand::Text(utf16_units(contents(part))),
            Kind::String => Operand::String(part.value.address),
            Kind::Signature => Operand::Signature(assembly.emitted_signature(contents(part), &loaded_type)),
        })
    };
    let body = contents(body).to_vec();
    method.set_emitted_body(Some(EmittedBody {
        name: String::from_utf16_lossy(&utf16_units(contents(name))),
        // SAFETY: `BODIES` holds the bytes until the method is released. They are read only to import the method or a
        // caller, which is then alive and keeps it so.
        bytes: unsafe { slice(body.as_ptr(), body.len()) },
        locals: assembly.emitted_locals(contents(locals), &loaded_type),
        operands: operands.iter().map(operand).collect(),
        keeper,
        preparation,
    }));
    BODIES.lock().insert(method, body);
}

/// # Safety
///
/// The method's `DynamicMethod` has been collected, so nothing runs or can call it.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_release_method(method: Method) {
    // SAFETY: see above.
    unsafe { Routine::free_code(method) };
    method.set_emitted_body(None);
    BODIES.lock().remove(&method);
    if let Ok(signature) = method.signature() {
        UNUSED.lock().entry((method.assembly(), signature.clone())).or_default().push(method);
    }
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_is_emitted(method: Method) -> bool {
    method.is_emitted()
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_is_invalid(method: Method) -> bool {
    Routine::of(method.into()).is_ok_and(Routine::is_invalid)
}
