//! How an error gets to managed code, which throws it.

use kiln_types::{Result, TypeError};
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::io::Write;

/// `Vm.FailureKind` in the overlay has the same order.
#[derive(Clone, Copy, Default)]
#[repr(u32)]
enum Kind {
    #[default]
    TypeLoad,
    MissingAssembly,
    MissingMethod,
    MissingField,
    BadImage,
}

thread_local! {
    static LAST: RefCell<(Kind, CString)> = RefCell::default();
}

/// Keeps an error for this thread's next `Vm.Failure()`.
pub fn report<T>(result: Result<T>) -> Option<T> {
    let keep = |error: TypeError| {
        let (kind, text) = match error {
            TypeError::MissingAssembly { display_name } => (Kind::MissingAssembly, display_name),
            TypeError::MissingMethod { .. } => (Kind::MissingMethod, error.exception_message()),
            TypeError::MissingField { .. } => (Kind::MissingField, error.exception_message()),
            TypeError::BadImage { .. } => (Kind::BadImage, error.to_string()),
            _ => (Kind::TypeLoad, error.exception_message()),
        };
        LAST.set((kind, CString::new(text.replace('\0', " ")).unwrap_or_default()));
    };
    result.map_err(keep).ok()
}

/// The text lasts until the thread's next failure.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_last_failure(text: &mut *const c_char) -> Kind {
    LAST.with_borrow(|(kind, message)| {
        *text = message.as_ptr();
        *kind
    })
}

/// For where nothing can be thrown.
pub fn fatal(problem: impl std::fmt::Display) -> ! {
    _ = writeln!(std::io::stderr(), "kiln: {problem}");
    std::process::abort()
}
