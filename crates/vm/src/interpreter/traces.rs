//! Interpreted frames in stack traces. Such a frame's return address is that of a [`Point`], with the top bit set.

use crate::calls::is_bridge;
use crate::memo::Memo;
use crate::runtime::static_text;
use crate::vm;
use kiln_abi::{CallSite, FrameMethod};
use kiln_import::{Frame, FrameText, Origin, is_made_at_run_time};
use kiln_ir::{Activation, Function, FunctionId, Position};
use kiln_types::Method;
use std::ffi::c_char;
use std::ptr::{null, null_mut};

const MARK: usize = 1 << (usize::BITS - 1);

/// The site of each return address that has been asked for, or 0.
pub(super) static SITES: Memo<usize, usize> = Memo::new();

/// A place in an interpreted function. It is never freed, since a trace may last.
pub(super) struct Point {
    id: FunctionId,
    activations: Vec<Activation>,
}

impl Point {
    pub fn anywhere_in(id: FunctionId) -> Self {
        Self { id, activations: vec![Activation { id, at: None }] }
    }

    /// A more exact point in the same function. Only the user's methods, which may have lines, are worth one.
    pub fn at(&'static self, function: &Function, position: Option<Position>) -> &'static Self {
        let method = self.id.method;
        if is_made_at_run_time(method) || !vm().importer.origin(method.assembly()).is_user() {
            return self;
        }
        Box::leak(Box::new(Self { id: self.id, activations: function.activations(self.id, position) }))
    }

    pub fn return_address(&'static self) -> usize {
        std::ptr::from_ref(self) as usize | MARK
    }

    fn of(return_address: usize) -> Option<&'static Self> {
        // SAFETY: no code lies at a marked address, so it was made from a point.
        (return_address & MARK != 0).then(|| unsafe { &*((return_address & !MARK) as *const Self) })
    }
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_owns_frame(return_address: usize) -> bool {
    return_address & MARK != 0 || is_bridge(return_address)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_of_frame(return_address: usize) -> Option<Method> {
    Point::of(return_address).map(|point| point.id.method)
}

/// Null for a frame that no trace has.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_site_of_frame(return_address: usize) -> *const CallSite {
    let Some(point) = Point::of(return_address) else { return null() };
    let innermost = || {
        let frames = vm().importer.frames(&point.activations);
        let sites = frames.into_iter().rev().enumerate().map(|(depth, frame)| site(frame, depth > 0));
        Ok(sites.collect::<Vec<_>>().leak().last().map_or(0, |site| std::ptr::from_ref(site) as usize))
    };
    SITES.get_or_compute(return_address, innermost).unwrap_or(0) as _
}

fn site(frame: Frame, is_inlined: bool) -> CallSite {
    let statement = frame.at.and_then(|(method, offset)| vm().importer.statements(method)?.at_or_before(offset));
    let (FrameText { parts, is_async, is_hidden }, statement) = (frame.text(), statement.unwrap_or_default());
    let [type_name, method_name, parameters] = parts.map(|text| static_text(&text));
    let method = FrameMethod {
        type_name,
        method_name,
        parameters,
        assembly_name: static_text(frame.id.method.assembly().name()),
        file_name: static_text(&statement.file),
        token: frame.id.method.token(),
        is_async: is_async.into(),
        is_hidden: is_hidden.into(),
    };
    CallSite {
        method: if frame.is_listed { Box::into_raw(Box::new(method)) } else { null_mut() },
        caller_distance: is_inlined.into(),
        il_offset: frame.il_offset(),
        line: statement.line,
        column: statement.column,
        clauses: frame.linked_clauses(),
    }
}

/// The simple name, which is followed by a zero in the metadata; null for the overlay.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_assembly_of_frame(return_address: usize) -> *const c_char {
    let assembly = Point::of(return_address).map(|point| point.id.method.assembly());
    let shown = assembly.filter(|&assembly| vm().importer.origin(assembly) != Origin::Overlay);
    shown.map_or(null(), |assembly| assembly.name().as_ptr().cast())
}
