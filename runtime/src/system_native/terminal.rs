//! Switching the terminal to unbuffered input for `Console`, and putting it back.

use super::{Handle, retry, signals};
use crate::platform::{Mutex, write_all};
use alloc::ffi::CString;
use core::ffi::{CStr, c_char, c_int, c_void};
use libc::{STDIN_FILENO, termios};

struct Terminal {
    /// The settings that the program started with. There are none when the input is no terminal, or after `restore`.
    original: Option<termios>,
    /// The settings that the program has applied.
    applied: Option<termios>,
    /// Whether Ctrl+C raises a signal, or is read as a key.
    signal_for_break: bool,
    /// The sequence that makes special keys send the codes that terminfo lists, and where to write it.
    keypad_mode: Option<(c_int, CString)>,
}

static TERMINAL: Mutex<Terminal> =
    Mutex::new(Terminal { original: None, applied: None, signal_for_break: true, keypad_mode: None });

impl Terminal {
    unsafe fn configure_for_keys(&mut self, minimum_characters: u8, timeout_deciseconds: u8) -> bool {
        let Some(mut settings) = self.original else { return false };
        settings.c_iflag &= !(libc::IXON | libc::IXOFF | libc::ICRNL | libc::INLCR | libc::IGNCR);
        settings.c_lflag &= !(libc::ECHO | libc::ICANON | libc::IEXTEN | libc::ISIG);
        settings.c_lflag |= if self.signal_for_break { libc::ISIG } else { 0 };
        settings.c_cc[libc::VMIN] = minimum_characters;
        settings.c_cc[libc::VTIME] = timeout_deciseconds;
        if self.applied.is_some_and(|applied| (applied.c_lflag, applied.c_cc) == (settings.c_lflag, settings.c_cc)) {
            return true;
        }
        self.applied = Some(settings);
        libc::tcsetattr(STDIN_FILENO, libc::TCSANOW, &settings) == 0
    }

    fn enter_keypad_mode(&self) {
        if let Some((file, sequence)) = &self.keypad_mode {
            _ = write_all(*file, sequence.as_bytes());
        }
    }
}

/// A background process that changed the terminal would be stopped, so it leaves it alone.
unsafe fn apply_if_in_foreground(settings: &termios) {
    let foreground = libc::tcgetpgrp(STDIN_FILENO);
    if foreground < 0 || foreground == libc::getpgrp() {
        libc::tcsetattr(STDIN_FILENO, libc::TCSANOW, settings);
    }
}

/// Applies the program's settings again, which the shell changed while it was suspended.
pub(super) unsafe fn resume() {
    let terminal = TERMINAL.lock();
    terminal.applied.inspect(|settings| apply_if_in_foreground(settings));
    terminal.enter_keypad_mode();
}

pub(super) extern "C" fn restore() {
    let mut terminal = TERMINAL.lock();
    if let (Some(original), Some(_)) = (terminal.original.take(), terminal.applied.take()) {
        // SAFETY: these settings came from the terminal.
        unsafe { apply_if_in_foreground(&original) };
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_InitializeTerminalAndSignalHandling() -> c_int {
    static INITIALIZED: Mutex<bool> = Mutex::new(false);
    let mut initialized = INITIALIZED.lock();
    if !*initialized {
        let mut settings = core::mem::zeroed();
        if libc::tcgetattr(STDIN_FILENO, &mut settings) == 0 {
            let mut terminal = TERMINAL.lock();
            terminal.original = Some(settings);
            terminal.signal_for_break = settings.c_lflag & libc::ISIG != 0;
            libc::atexit(restore);
        }
        *initialized = signals::start();
    }
    (*initialized).into()
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_UninitializeTerminal() {
    restore();
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_InitializeConsoleBeforeRead(minimum_characters: u8, timeout_deciseconds: u8) {
    TERMINAL.lock().configure_for_keys(minimum_characters, timeout_deciseconds);
}

/// A child gets the terminal as the program found it. The next read sets it up again.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_ConfigureTerminalForChildProcess(child_uses_terminal: c_int) {
    let mut terminal = TERMINAL.lock();
    match (child_uses_terminal, terminal.original) {
        (0, _) => terminal.enter_keypad_mode(),
        (_, Some(original)) if terminal.applied.take().is_some() => apply_if_in_foreground(&original),
        _ => {}
    }
}

/// The settings stay between reads, so that keys typed meanwhile are not echoed.
#[unsafe(no_mangle)]
extern "C" fn SystemNative_UninitializeConsoleAfterRead() {}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_GetSignalForBreak() -> c_int {
    TERMINAL.lock().signal_for_break.into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetSignalForBreak(enabled: c_int) -> c_int {
    let mut terminal = TERMINAL.lock();
    terminal.signal_for_break = enabled != 0;
    terminal.configure_for_keys(1, 0).into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetKeypadXmit(file: Handle, sequence: *const c_char) {
    let mut terminal = TERMINAL.lock();
    terminal.keypad_mode = Some((file as c_int, CStr::from_ptr(sequence).into()));
    terminal.enter_keypad_mode();
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_StdinReady() -> c_int {
    SystemNative_InitializeConsoleBeforeRead(1, 0);
    (libc::poll(&mut libc::pollfd { fd: STDIN_FILENO, events: libc::POLLIN, revents: 0 }, 1, 0) > 0).into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_ReadStdin(buffer: *mut c_void, size: c_int) -> c_int {
    retry(|| libc::read(STDIN_FILENO, buffer, size as usize)) as c_int
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_IsATty(file: Handle) -> c_int {
    libc::isatty(file as c_int)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetWindowSize(file: Handle, size: *mut libc::winsize) -> c_int {
    size.write_bytes(0, 1);
    libc::ioctl(file as c_int, libc::TIOCGWINSZ, size)
}

/// The portable names are the indexes that Linux uses.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetControlCharacters(
    names: *const c_int,
    values: *mut u8,
    count: c_int,
    disabled: *mut u8,
) {
    let mut settings: termios = core::mem::zeroed();
    settings.c_cc.fill(libc::_POSIX_VDISABLE);
    libc::tcgetattr(STDIN_FILENO, &mut settings);
    disabled.write(libc::_POSIX_VDISABLE);
    for index in 0..count as usize {
        values.add(index).write(settings.c_cc[names.add(index).read() as usize]);
    }
}

/// Formats a parameter of a terminfo string.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SNPrintF_1S(
    buffer: *mut c_char,
    size: c_int,
    format: *const c_char,
    argument: *const c_char,
) -> c_int {
    libc::snprintf(buffer, size as usize, format, argument)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SNPrintF_1I(
    buffer: *mut c_char,
    size: c_int,
    format: *const c_char,
    argument: c_int,
) -> c_int {
    libc::snprintf(buffer, size as usize, format, argument)
}
