//! The types and members that an assembly's tokens and names mean.

use super::{slice, text};
use crate::failure::report;
use crate::memo::Memo;
use crate::types::{descriptor_of, type_of};
use kiln_abi::Descriptor;
use kiln_metadata::{Table, Token};
use kiln_types::{Assembly, Context, Field, Method, Result, Ty, TypeError};
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::ptr::null_mut;

/// The overlay's struct of this name has the same fields.
#[repr(C)]
struct GenericContext {
    types: *const *mut Descriptor,
    type_count: usize,
    method_types: *const *mut Descriptor,
    method_type_count: usize,
}

impl GenericContext {
    /// A definition's token needs no context. Any other is bad if it has a parameter that the context lacks.
    fn resolve<T>(
        &self,
        assembly: Assembly,
        token: u32,
        resolve: fn(Assembly, u32, Context) -> Result<T>,
    ) -> Result<T> {
        // SAFETY: the overlay passes pinned spans of descriptors.
        let (types, method_types) =
            unsafe { (slice(self.types, self.type_count), slice(self.method_types, self.method_type_count)) };
        let context = Context { type_arguments: interned(types), method_arguments: interned(method_types) };
        resolve(assembly, token, context).map_err(|error| match error {
            TypeError::InvalidType { message, .. } if message == kiln_types::PARAMETER_OUT_OF_SCOPE => {
                TypeError::BadImage { assembly: assembly.name().into(), message }
            }
            other => other,
        })
    }
}

/// A context's lists last for ever, so equal ones are shared.
fn interned(descriptors: &[*mut Descriptor]) -> &'static [Ty] {
    static LISTS: Mutex<FxHashSet<&[Ty]>> = Mutex::new(FxHashSet::with_hasher(FxBuildHasher));
    if descriptors.is_empty() {
        return &[];
    }
    let types: Vec<Ty> = descriptors.iter().map(|&descriptor| type_of(descriptor)).collect();
    let mut lists = LISTS.lock();
    lists.get(&types[..]).copied().unwrap_or_else(|| {
        let list = &*types.leak();
        lists.insert(list);
        list
    })
}

/// A plug-in may have been compiled against other versions of what it refers to, so its types are checked.
fn load(ty: Ty) -> Result<*mut Descriptor> {
    static SOUND: Memo<Ty, ()> = Memo::new();
    if ty.is_definition() && ty.assembly().is_apart() && !ty.assembly().is_dynamic() {
        SOUND.get_or_compute(ty, || ty.flaw()?.map_or(Ok(()), |flaw| Err(TypeError::Flawed(flaw))))?;
    }
    descriptor_of(ty)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_type_of_token(assembly: Assembly, token: u32, context: &GenericContext) -> *mut Descriptor {
    report(context.resolve(assembly, token, Assembly::resolve_type).and_then(load)).unwrap_or(null_mut())
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_of_token(assembly: Assembly, token: u32, context: &GenericContext) -> Option<Method> {
    report(context.resolve(assembly, token, Assembly::resolve_method))
}

/// CoreCLR has no handle for a constant, and its library looks for one by name when told that the field is missing.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_field_of_token(assembly: Assembly, token: u32, context: &GenericContext) -> Option<Field> {
    report(context.resolve(assembly, token, Assembly::resolve_field).and_then(|field| {
        let is_constant = field.is_literal() && Token(token).is(Table::Field);
        if is_constant { Err(TypeError::MissingField { name: field.to_string() }) } else { Ok(field) }
    }))
}

/// Zeros separate the names of nested types in `path`. A type that is not there is no failure, and is found as null.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_find_type(
    assembly: Assembly,
    path: *const u16,
    length: u32,
    ignores_case: bool,
    found: &mut *mut Descriptor,
) -> bool {
    // SAFETY: the overlay passes a pinned string.
    let path = unsafe { text(path, length) };
    let names = path.split('\0');
    let ty = if ignores_case { assembly.find_nested_ignoring_case(names) } else { assembly.find_nested(names) };
    let is_absent = matches!(ty, Err(TypeError::MissingType { .. }));
    *found = report(ty.and_then(load)).unwrap_or(null_mut());
    is_absent || !found.is_null()
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_assembly_of(descriptor: *mut Descriptor) -> Assembly {
    type_of(descriptor).assembly()
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_has_module_initializer(assembly: Assembly) -> bool {
    assembly.module_initializer().is_some()
}

/// `decorated` is null for an attribute of the assembly or its module. A constructor without parameters is not given.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_may_apply_attribute(
    attribute: *mut Descriptor,
    constructor: Option<Method>,
    decorated: *mut Descriptor,
    assembly: Assembly,
) -> bool {
    let attribute = type_of(attribute).definition();
    let scope = if decorated.is_null() { assembly.global_type() } else { Some(type_of(decorated)) };
    attribute.assembly() == assembly
        || scope.is_none_or(|scope| {
            scope.can_access(attribute)
                && constructor.is_none_or(|constructor| scope.can_use(attribute, constructor.attributes_flags()))
        })
}
