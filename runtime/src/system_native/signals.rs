//! Signals for `PosixSignalRegistration`, `Console` and `Process`.
//!
//! A handler may do very little, so it only writes the signal's number to a pipe. A thread reads it and calls the
//! class library.

use super::{retry, set_errno, terminal};
use crate::platform::{Mutex, keeping_errno, spawn};
use core::ffi::c_int;
use core::ptr::{null, null_mut};
use core::sync::atomic::AtomicI32;
use core::sync::atomic::Ordering::Relaxed;
use libc::{SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH};

/// `PosixSignal` numbers these -1, -2 and so on.
const NAMED: [c_int; 10] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGCHLD, SIGCONT, SIGWINCH, SIGTTIN, SIGTTOU, SIGTSTP];
/// After these the terminal must be restored, or its cached size and cursor forgotten.
const FOR_TERMINAL: [c_int; 5] = [SIGINT, SIGQUIT, SIGCHLD, SIGCONT, SIGWINCH];
const LAST_SIGNAL: c_int = 64;

#[derive(Clone, Copy)]
struct Signal {
    /// What it did before, while the handler here is installed.
    original: Option<libc::sigaction>,
    registered: bool,
}

struct Signals {
    by_number: [Signal; LAST_SIGNAL as usize + 1],
    /// Gives 0 when no registration takes the signal.
    on_registered: Option<extern "C" fn(c_int, c_int) -> c_int>,
    on_terminal_changed: Option<extern "C" fn()>,
    /// Takes whether to wait for children that it did not start, and whether it may take the terminal back at once.
    /// Gives whether it has put that off.
    on_child_ended: Option<extern "C" fn(c_int, c_int) -> c_int>,
    take_terminal_back: Option<extern "C" fn()>,
    is_terminal_owed: bool,
}

static SIGNALS: Mutex<Signals> = Mutex::new(Signals {
    by_number: [Signal { original: None, registered: false }; _],
    on_registered: None,
    on_terminal_changed: None,
    on_child_ended: None,
    take_terminal_back: None,
    is_terminal_owed: false,
});
static PIPE_INPUT: AtomicI32 = AtomicI32::new(-1);

pub(super) unsafe fn start() -> bool {
    let mut pipe = [0; 2];
    if libc::pipe2(pipe.as_mut_ptr(), libc::O_CLOEXEC) < 0 {
        return false;
    }
    if let Err(error) = spawn(0, move || dispatch(pipe[0])) {
        pipe.into_iter().for_each(|end| _ = libc::close(end));
        set_errno(error);
        return false;
    }
    PIPE_INPUT.store(pipe[1], Relaxed);
    FOR_TERMINAL.into_iter().all(|number| install(number))
}

unsafe fn install(number: c_int) -> bool {
    unsafe extern "C" fn handle(number: c_int) {
        keeping_errno(|| retry(|| libc::write(PIPE_INPUT.load(Relaxed), [number as u8].as_ptr().cast(), 1)));
    }

    let signal = &mut SIGNALS.lock().by_number[number as usize];
    let mut original: libc::sigaction = core::mem::zeroed();
    if libc::sigaction(number, null(), &mut original) < 0 {
        return false;
    }
    // What the parent chose to ignore, as `nohup` does, stays ignored. But the exit codes of children would be lost.
    if signal.original.is_some() || original.sa_sigaction == libc::SIG_IGN && number != SIGCHLD {
        return true;
    }
    let action = libc::sigaction {
        sa_sigaction: handle as *const () as usize,
        sa_flags: libc::SA_RESTART,
        ..core::mem::zeroed()
    };
    let installed = libc::sigaction(number, &action, null_mut()) == 0;
    signal.original = installed.then_some(original);
    installed
}

unsafe fn uninstall(number: c_int) {
    if let Some(original) = SIGNALS.lock().by_number[number as usize].original.take() {
        libc::sigaction(number, &original, null_mut());
    }
}

unsafe fn dispatch(pipe_output: c_int) {
    let mut byte = 0u8;
    while retry(|| libc::read(pipe_output, (&raw mut byte).cast(), 1)) == 1 {
        let number = c_int::from(byte);
        let signals = SIGNALS.lock();
        let on_terminal_changed =
            signals.on_terminal_changed.filter(|_| matches!(number, SIGCHLD | SIGCONT | SIGWINCH));
        let on_registered = signals.on_registered.filter(|_| signals.by_number[number as usize].registered);
        let on_child_ended = signals.on_child_ended.filter(|_| number == SIGCHLD);
        let was_ignored =
            signals.by_number[number as usize].original.is_some_and(|old| old.sa_sigaction == libc::SIG_IGN);
        drop(signals);
        on_terminal_changed.inspect(|notify| notify());
        // The first process of a container inherits every orphan.
        let reaps_all = number == SIGCHLD && (was_ignored || libc::getpid() == 1);
        match on_child_ended {
            Some(notify) if notify(reaps_all.into(), on_registered.is_none().into()) != 0 => {
                SIGNALS.lock().is_terminal_owed = true
            }
            None if reaps_all => while libc::waitpid(-1, null_mut(), libc::WNOHANG) > 0 {},
            _ => {}
        }
        let portable = NAMED.iter().position(|&named| named == number).map_or(number, |index| -1 - index as c_int);
        if on_registered.is_none_or(|notify| notify(number, portable) == 0) {
            SystemNative_HandleNonCanceledPosixSignal(number);
        }
    }
}

/// Does what the signal would have done without the handler here.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_HandleNonCanceledPosixSignal(number: c_int) {
    match number {
        SIGCONT => terminal::resume(),
        SIGCHLD => {
            let mut signals = SIGNALS.lock();
            let owed = signals.take_terminal_back.filter(|_| core::mem::take(&mut signals.is_terminal_owed));
            drop(signals);
            owed.inspect(|take_back| take_back());
        }
        SIGURG | SIGWINCH | SIGTSTP | SIGTTIN | SIGTTOU => {}
        _ => {
            uninstall(number);
            terminal::restore();
            libc::kill(libc::getpid(), number);
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_SetTerminalInvalidationHandler(handler: extern "C" fn()) {
    SIGNALS.lock().on_terminal_changed = Some(handler);
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_SetPosixSignalHandler(handler: extern "C" fn(c_int, c_int) -> c_int) {
    SIGNALS.lock().on_registered = Some(handler);
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_RegisterForSigChld(handler: extern "C" fn(c_int, c_int) -> c_int) {
    SIGNALS.lock().on_child_ended = Some(handler);
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_SetDelayedSigChildConsoleConfigurationHandler(handler: extern "C" fn()) {
    SIGNALS.lock().take_terminal_back = Some(handler);
}

/// Gives 0 for a signal that the system does not have.
#[unsafe(no_mangle)]
extern "C" fn SystemNative_GetPlatformSignalNumber(portable: c_int) -> c_int {
    match portable {
        0..=LAST_SIGNAL => portable,
        _ => NAMED.get(!portable as usize).copied().unwrap_or(0),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_EnablePosixSignalHandling(number: c_int) -> c_int {
    let installed = install(number);
    SIGNALS.lock().by_number[number as usize].registered = installed;
    installed.into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_DisablePosixSignalHandling(number: c_int) {
    SIGNALS.lock().by_number[number as usize].registered = false;
    if !FOR_TERMINAL.contains(&number) {
        uninstall(number);
    }
}
