//! Finding the system's ICU, and calling its C functions.

use crate::platform::{Mutex, environment_variable, fatal, load_library, loading_obstacle};
use alloc::format;
use alloc::vec::Vec;
use core::ffi::{CStr, c_char, c_void};
use core::ptr::null_mut;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{Acquire, Release};

/// ICU's libraries and functions carry the major version in their names, so the only way to find one is to try each.
const VERSIONS: core::ops::RangeInclusive<u32> = 60..=110;

/// A `UErrorCode` above zero. Those below are warnings.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Failure(i32);

impl Failure {
    pub const ILLEGAL_ARGUMENT: Self = Self(1);
    pub const BUFFER_TOO_SMALL: Self = Self(15);
}

pub type Result<T> = core::result::Result<T, Failure>;

/// Any of ICU's objects.
pub type Handle = *mut c_void;

/// Declares ICU functions, each found when it is first called.
///
/// A `#[checked]` one takes a status as its last argument, and gives a `Result` here. A `#[text]` one takes a buffer
/// and its capacity before that, and gives a vector of the declared type here.
macro_rules! icu {
    ($($(#[$kind:ident])? $visibility:vis fn $name:ident($($parameter:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        $(icu!(@ $($kind)? ; $visibility $name($($parameter: $ty),*) $($result)?);)*
    };
    (@ ; $visibility:vis $name:ident($($parameter:ident: $ty:ty),*) $($result:ty)?) => {
        #[allow(non_snake_case, clippy::too_many_arguments)]
        $visibility unsafe fn $name($($parameter: $ty),*) $(-> $result)? {
            static FUNCTION: super::icu::Function = super::icu::Function::new(stringify!($name));
            type Signature = unsafe extern "C" fn($($ty),*) $(-> $result)?;
            core::mem::transmute::<super::icu::Handle, Signature>(FUNCTION.address())($($parameter),*)
        }
    };
    (@ checked ; $visibility:vis $name:ident($($parameter:ident: $ty:ty),*) $result:ty) => {
        #[allow(non_snake_case, clippy::too_many_arguments)]
        $visibility unsafe fn $name($($parameter: $ty),*) -> super::icu::Result<$result> {
            icu!(@ ; $name($($parameter: $ty,)* status: &mut i32) $result);
            super::icu::checked(|status| $name($($parameter,)* status))
        }
    };
    (@ text ; $visibility:vis $name:ident($($parameter:ident: $ty:ty),*) $unit:ty) => {
        #[allow(non_snake_case)]
        $visibility unsafe fn $name($($parameter: $ty),*) -> super::icu::Result<alloc::vec::Vec<$unit>> {
            icu!(@ ; $name($($parameter: $ty,)* buffer: *mut $unit, capacity: i32, status: &mut i32) i32);
            super::icu::text(&mut |buffer, capacity, status| $name($($parameter,)* buffer, capacity, status))
        }
    };
}

pub fn checked<T>(call: impl FnOnce(&mut i32) -> T) -> Result<T> {
    let mut status = 0;
    let result = call(&mut status);
    if status > 0 { Err(Failure(status)) } else { Ok(result) }
}

/// Calls `fill` again, with the capacity that it asks for, when the text is long.
pub fn text<T: Clone + Default>(fill: &mut dyn FnMut(*mut T, i32, &mut i32) -> i32) -> Result<Vec<T>> {
    let mut capacity = 128;
    loop {
        let mut text = alloc::vec![T::default(); capacity as usize];
        let mut length = 0;
        match checked(|status| length = fill(text.as_mut_ptr(), capacity, status)) {
            Err(Failure::BUFFER_TOO_SMALL) if length > capacity => capacity = length,
            result => {
                text.truncate(length.max(0) as usize);
                return result.map(|()| text);
            }
        }
    }
}

/// An ICU object and the function that closes it.
pub struct Owned(pub Handle, pub unsafe fn(Handle));

// SAFETY: ICU's objects are not tied to a thread.
unsafe impl Send for Owned {}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the function is the object's own, and nothing else closes it.
        unsafe { self.1(self.0) }
    }
}

icu! {
    #[checked] fn uenum_next(strings: Handle, length: *mut i32) -> *const c_char;
    fn uenum_close(strings: Handle);
}

/// Reads and closes a `UEnumeration`.
pub unsafe fn strings(enumeration: Handle) -> impl Iterator<Item = Vec<u8>> {
    let enumeration = Owned(enumeration, uenum_close);
    core::iter::from_fn(move || {
        let enumeration = &enumeration;
        let next = uenum_next(enumeration.0, null_mut()).ok().filter(|next| !next.is_null())?;
        Some(CStr::from_ptr(next).to_bytes().to_vec())
    })
}

pub struct Function {
    name: &'static str,
    address: AtomicPtr<c_void>,
}

impl Function {
    pub const fn new(name: &'static str) -> Self {
        Self { name, address: AtomicPtr::new(null_mut()) }
    }

    #[inline]
    pub fn address(&self) -> Handle {
        let address = self.address.load(Acquire);
        if address.is_null() { self.find() } else { address }
    }

    #[cold]
    fn find(&self) -> Handle {
        static LIBRARY: Mutex<Option<Library>> = Mutex::new(None);
        let library = *LIBRARY.lock().get_or_insert_with(Library::load);
        let Some(address) = library.symbol(self.name) else {
            fatal(format_args!("ICU {} has no function {}", library.version, self.name))
        };
        self.address.store(address, Release);
        address
    }
}

#[derive(Clone, Copy)]
struct Library {
    handle: usize,
    version: u32,
}

impl Library {
    fn load() -> Self {
        let chosen = environment_variable(c"DOTNET_ICU_VERSION_OVERRIDE")
            .and_then(|version| version.to_str().ok()?.split('.').next()?.parse().ok());
        chosen.into_iter().chain(VERSIONS.rev()).find_map(Self::open).unwrap_or_else(|| {
            let remedy =
                loading_obstacle().map_or("Install the system's libicu package", |_| "Build it without --static");
            fatal(format_args!(
                "this program uses cultures, which need the ICU library. {remedy}, \
                 or set DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 to run with the invariant culture only"
            ))
        })
    }

    /// libicui18n brings libicuuc with it, and a search of the first covers both.
    fn open(version: u32) -> Option<Self> {
        let name = format!("libicui18n.so.{version}\0");
        // SAFETY: the name is terminated.
        let handle = unsafe { load_library(name.as_ptr().cast()) };
        (!handle.is_null()).then_some(Self { handle: handle as usize, version })
    }

    /// Some systems build ICU without the version in its functions' names.
    fn symbol(self, name: &str) -> Option<Handle> {
        [format!("{name}_{}\0", self.version), format!("{name}\0")].iter().find_map(|name| {
            // SAFETY: the library is never closed, and the name is terminated.
            Some(unsafe { libc::dlsym(self.handle as Handle, name.as_ptr().cast()) }).filter(|found| !found.is_null())
        })
    }
}
