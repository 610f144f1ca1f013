//! Finding the assemblies that the executable carries, and adding others.

use super::{slice, text};
use crate::failure::report;
use crate::memo::Memo;
use crate::runtime::{Thread, kiln_current_thread};
use crate::{image, vm};
use kiln_import::Origin;
use kiln_metadata::{File, Image, Pdb};
use kiln_types::{Assembly, TypeError};

static PDBS: Memo<Assembly, Option<&'static Pdb<'static>>> = Memo::new();

/// That of an assembly which was loaded apart is known from then on; one that is carried is unpacked on first use.
pub fn pdb_of(assembly: Assembly) -> Option<&'static Pdb<'static>> {
    let unpack = || {
        let file = image::assembly_file(&kiln_payload::pdb_key(&assembly.key())).filter(|_| !assembly.is_apart());
        Ok(file.and_then(|file| Pdb::parse(file.start()).ok()).map(|pdb| &*Box::leak(Box::new(pdb))))
    };
    PDBS.get_or_compute(assembly, unpack).ok()?
}

/// `bytes` are empty when the assembly came without a PDB of its own.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_add_pdb(assembly: Assembly, bytes: *const u8, length: u32) {
    // SAFETY: the overlay passes a pinned span.
    let pdb = assembly.metadata().find_pdb(|| Some(unsafe { slice(bytes, length as usize) }.to_vec()));
    PDBS.0.write().insert(assembly, pdb.map(|pdb| &*Box::leak(Box::new(pdb))));
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_entry_assembly() -> Assembly {
    vm().importer.entry()
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_is_framework(assembly: Assembly) -> bool {
    vm().importer.origin(assembly) == Origin::Framework
}

/// The key is a simple name, or "culture/name" for a satellite. Satellites share their names, so they are loaded apart.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_carried_assembly(key: *const u16, length: u32) -> Option<Assembly> {
    static SATELLITES: Memo<String, Option<Assembly>> = Memo::new();
    // SAFETY: the overlay passes a pinned string.
    let (key, universe) = (unsafe { text(key, length) }, vm().universe);
    if !key.contains('/') {
        return universe.assembly(&key).ok().filter(|&found| vm().importer.origin(found) != Origin::Overlay);
    }
    let load = || image::assembly_file(&key).map(|file| universe.load_apart(file)).transpose();
    SATELLITES.get_or_compute(key.to_lowercase(), load).ok()?
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_load_apart(bytes: *const u8, length: u32) -> Option<Assembly> {
    // SAFETY: the overlay passes a pinned span.
    let bytes = unsafe { slice(bytes, length as usize) };
    // The copy is never freed, so none is made of a file that is no assembly.
    report(match Image::parse(bytes).and_then(|image| image.assembly()) {
        Ok(_) => vm().universe.load_apart(File::Whole(bytes.to_vec().leak())),
        Err(error) => Err(TypeError::BadImage { assembly: String::new(), message: error.to_string() }),
    })
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_is_for_reference_only(assembly: Assembly) -> bool {
    let marker = ("System.Runtime.CompilerServices", "ReferenceAssemblyAttribute");
    assembly.attributes().iter().any(|attribute| attribute.type_name() == marker)
}

/// `bind` is managed code that throws nothing.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_set_binder(bind: extern "C" fn(Thread, Assembly, u32) -> Option<Assembly>) {
    vm().universe.set_binder(Box::new(move |assembly, reference| bind(kiln_current_thread(), assembly, reference)));
}
