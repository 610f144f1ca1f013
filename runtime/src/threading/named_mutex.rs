//! Mutexes that processes share by name. Their files are laid out as CoreCLR's, so `dotnet` programs share them too.
//!
//! A process holds a shared lock on the file of each mutex that it has open, so whoever gets an exclusive one is alone.
//! Files are created and deleted under an exclusive lock on the folder `shm`.

#![expect(unsafe_op_in_unsafe_fn, reason = "the overlay passes open handles and terminated paths")]

use crate::gc::Thread;
use crate::platform::{Mutex, errno};
use alloc::boxed::Box;
use alloc::ffi::CString;
use alloc::vec::Vec;
use core::ffi::{CStr, c_char, c_int};
use core::mem::zeroed;
use core::ptr::null_mut;
use libc::{LOCK_EX, LOCK_NB, O_CLOEXEC, O_NOFOLLOW};

const FILE_SIZE: usize = 4096;
/// The kind of object, and the version of its layout.
const HEADER: u64 = 0x100;

// What `WaitHandle` expects of a wait.
const SIGNALED: u32 = 0;
const ABANDONED: u32 = 0x80;
const TIMED_OUT: u32 = 0x102;

#[repr(C)]
struct Shared {
    header: u64,
    lock: libc::pthread_mutex_t,
    owner_process: u32,
    owner_thread: u64,
    is_abandoned: bool,
}

/// This process's view of one mutex.
struct Named {
    path: CString,
    is_private: bool,
    file: File,
    shared: *mut Shared,
    handles: usize,
    /// How often the owner has entered. Only it touches this.
    depth: usize,
}

/// The addresses of those that are open.
static OPEN: Mutex<Vec<usize>> = Mutex::new(Vec::new());

struct File(c_int);

impl Drop for File {
    fn drop(&mut self) {
        // SAFETY: this owns the descriptor.
        unsafe { libc::close(self.0) };
    }
}

impl File {
    /// What is private must be this user's alone, and what is not must be open to all.
    unsafe fn open(path: &CStr, flags: c_int, mode: libc::mode_t, is_private: bool) -> Result<Self, c_int> {
        let mode = if is_private { mode & 0o700 } else { mode };
        let file = Self(checked(libc::open(path.as_ptr(), flags | O_CLOEXEC | O_NOFOLLOW, mode))?);
        let mut status: libc::stat = zeroed();
        checked(libc::fstat(file.0, &mut status))?;
        match status.st_uid == libc::geteuid() {
            true if status.st_mode & 0o777 != mode => _ = checked(libc::fchmod(file.0, mode))?,
            false if is_private => return Err(libc::EACCES),
            _ => {}
        }
        Ok(file)
    }

    unsafe fn lock(&self, operation: c_int) -> bool {
        while libc::flock(self.0, operation) < 0 {
            if errno() != libc::EINTR {
                return false;
            }
        }
        true
    }
}

fn checked(result: c_int) -> Result<c_int, c_int> {
    if result < 0 { Err(errno()) } else { Ok(result) }
}

fn ancestor(path: &CStr, levels: usize) -> CString {
    let bytes = path.to_bytes().rsplitn(levels + 1, |&byte| byte == b'/').last();
    CString::new(bytes.unwrap_or_default()).unwrap_or_default()
}

/// A path is `/tmp/ROOT/shm/SCOPE/NAME`.
unsafe fn open_folder(path: &CStr, levels: usize, is_private: bool) -> Result<File, c_int> {
    let folder = ancestor(path, levels);
    libc::mkdir(folder.as_ptr(), 0o700);
    File::open(&folder, libc::O_DIRECTORY, 0o777, is_private)
}

unsafe fn lock_folders(path: &CStr, is_private: bool) -> Result<File, c_int> {
    open_folder(path, 3, is_private)?;
    let folder = open_folder(path, 2, is_private)?;
    if folder.lock(LOCK_EX) { Ok(folder) } else { Err(errno()) }
}

impl Named {
    /// Also gives whether the mutex is new.
    unsafe fn open(path: &CStr, is_private: bool, may_create: bool, is_owned: bool) -> Result<(Self, bool), c_int> {
        let _folders = lock_folders(path, is_private)?;
        open_folder(path, 1, is_private)?;
        let file = File::open(path, libc::O_RDWR | if may_create { libc::O_CREAT } else { 0 }, 0o666, is_private)?;
        // A file that nobody has open was left by a process that was killed.
        let is_new = file.lock(LOCK_EX | LOCK_NB);
        if is_new && !may_create {
            libc::unlink(path.as_ptr());
            return Err(libc::ENOENT);
        }
        if is_new {
            checked(libc::ftruncate(file.0, 0)).and_then(|_| checked(libc::ftruncate(file.0, FILE_SIZE as i64)))?;
        }
        if !file.lock(libc::LOCK_SH) || libc::lseek(file.0, 0, libc::SEEK_END) < FILE_SIZE as i64 {
            return Err(libc::EBADF);
        }
        let memory = libc::mmap(null_mut(), FILE_SIZE, libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED, file.0, 0);
        if memory == libc::MAP_FAILED {
            return Err(errno());
        }
        let mut this = Self { path: path.into(), is_private, file, shared: memory.cast(), handles: 1, depth: 0 };
        if is_new {
            this.initialize();
        } else if (*this.shared).header & 0xFFFF != HEADER {
            libc::munmap(memory, FILE_SIZE);
            return Err(libc::EBADF);
        }
        if is_new && is_owned {
            Self::acquire(&mut this, 0);
        }
        Ok((this, is_new))
    }

    unsafe fn initialize(&self) {
        let mut attributes = zeroed();
        libc::pthread_mutexattr_init(&mut attributes);
        libc::pthread_mutexattr_setpshared(&mut attributes, libc::PTHREAD_PROCESS_SHARED);
        libc::pthread_mutexattr_setrobust(&mut attributes, libc::PTHREAD_MUTEX_ROBUST);
        libc::pthread_mutexattr_settype(&mut attributes, libc::PTHREAD_MUTEX_RECURSIVE);
        self.shared.write(Shared { header: HEADER, owner_process: !0, owner_thread: !0, ..zeroed() });
        libc::pthread_mutex_init(&raw mut (*self.shared).lock, &attributes);
    }

    unsafe fn is_mine(this: *const Self) -> bool {
        let shared = (*this).shared;
        (&raw const (*shared).owner_process).read_volatile() == libc::getpid() as u32
            && (&raw const (*shared).owner_thread).read_volatile() == libc::gettid() as u64
    }

    unsafe fn acquire(this: *mut Self, milliseconds: i32) -> u32 {
        if Self::is_mine(this) {
            (*this).depth += 1;
            return SIGNALED;
        }
        let (shared, mut deadline) = ((*this).shared, zeroed());
        libc::clock_gettime(libc::CLOCK_REALTIME, &mut deadline);
        let nanoseconds = deadline.tv_nsec + i64::from(milliseconds) * 1_000_000;
        deadline = libc::timespec {
            tv_sec: deadline.tv_sec + nanoseconds / 1_000_000_000,
            tv_nsec: nanoseconds % 1_000_000_000,
        };
        let lock = &raw mut (*shared).lock;
        let owner_died = match if milliseconds < 0 {
            libc::pthread_mutex_lock(lock)
        } else {
            libc::pthread_mutex_timedlock(lock, &deadline)
        } {
            0 => false,
            libc::EOWNERDEAD => libc::pthread_mutex_consistent(lock) == 0,
            _ => return TIMED_OUT,
        };
        ((*shared).owner_process, (*shared).owner_thread, (*this).depth) =
            (libc::getpid() as u32, libc::gettid() as u64, 1);
        if core::mem::take(&mut (*shared).is_abandoned) || owner_died { ABANDONED } else { SIGNALED }
    }

    unsafe fn unlock(this: *mut Self) {
        let shared = (*this).shared;
        ((*shared).owner_process, (*shared).owner_thread) = (!0, !0);
        libc::pthread_mutex_unlock(&raw mut (*shared).lock);
    }
}

/// Gives a handle, or a negated `errno`.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_named_mutex_open(
    thread: Thread,
    path: *const c_char,
    is_private: bool,
    may_create: bool,
    is_owned: bool,
    is_new: &mut bool,
) -> isize {
    let path = CStr::from_ptr(path);
    thread.blocking(|| {
        let mut open = OPEN.lock();
        if let Some(&known) = open.iter().find(|&&known| *(*(known as *const Named)).path == *path) {
            (*(known as *mut Named)).handles += 1;
            return known as isize;
        }
        Named::open(path, is_private, may_create, is_owned).map_or_else(
            |error| -error as isize,
            |(named, is_created)| {
                let address = Box::into_raw(Box::new(named));
                open.push(address as usize);
                *is_new = is_created;
                address as isize
            },
        )
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_named_mutex_wait(thread: Thread, named: *mut Named, milliseconds: i32) -> u32 {
    thread.blocking(|| Named::acquire(named, milliseconds))
}

/// False when the thread is not the owner.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_named_mutex_release(named: *mut Named) -> bool {
    if !Named::is_mine(named) {
        return false;
    }
    (*named).depth -= 1;
    if (*named).depth == 0 {
        Named::unlock(named);
    }
    true
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_named_mutex_close(thread: Thread, named: *mut Named) {
    thread.blocking(|| {
        let mut open = OPEN.lock();
        (*named).handles -= 1;
        if (*named).handles == 0 && Named::is_mine(named) {
            (*(*named).shared).is_abandoned = true;
            Named::unlock(named);
        }
        // The kernel needs the memory of a mutex that another thread still owns, to abandon it when that thread ends.
        if (*named).handles > 0 || (*(*named).shared).owner_process == libc::getpid() as u32 {
            return;
        }
        open.retain(|&known| known != named as usize);
        let named = Box::from_raw(named);
        libc::munmap(named.shared.cast(), FILE_SIZE);
        let folders = lock_folders(&named.path, named.is_private);
        if folders.is_ok() && named.file.lock(LOCK_EX | LOCK_NB) {
            libc::unlink(named.path.as_ptr());
            libc::rmdir(ancestor(&named.path, 1).as_ptr());
        }
    });
}
