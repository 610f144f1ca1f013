//! Waiting until sockets are ready, with epoll.

use super::{counted, portable_error, status};
use crate::system_native::{Handle, native_flags, portable_flags, retry};
use core::ffi::c_int;
use libc::{EPOLLHUP, EPOLLIN, EPOLLOUT, epoll_event};

/// `SocketEvents`.
const EVENTS: &[(c_int, c_int)] =
    &[(1, EPOLLIN), (2, EPOLLOUT), (4, libc::EPOLLRDHUP), (8, EPOLLHUP), (0x10, libc::EPOLLERR)];

#[repr(C)]
struct Event {
    data: u64,
    events: c_int,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_CreateSocketEventPort(port: *mut Handle) -> c_int {
    port.write(libc::epoll_create1(libc::EPOLL_CLOEXEC) as Handle);
    status(*port)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_CloseSocketEventPort(port: Handle) -> c_int {
    status(libc::close(port as c_int))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_CreateSocketEventBuffer(count: c_int, buffer: *mut *mut Event) -> c_int {
    buffer.write(libc::calloc(count as usize, size_of::<Event>()).cast());
    if (*buffer).is_null() { portable_error(libc::ENOMEM) } else { 0 }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FreeSocketEventBuffer(buffer: *mut Event) -> c_int {
    libc::free(buffer.cast());
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_TryChangeSocketEventRegistration(
    port: Handle,
    socket: Handle,
    old: c_int,
    new: c_int,
    data: u64,
) -> c_int {
    let operation = match (old, new) {
        _ if old == new => return 0,
        (0, _) => libc::EPOLL_CTL_ADD,
        (_, 0) => libc::EPOLL_CTL_DEL,
        _ => libc::EPOLL_CTL_MOD,
    };
    let mut event = epoll_event { events: (native_flags(new, EVENTS) | libc::EPOLLET) as u32, u64: data };
    status(libc::epoll_ctl(port as c_int, operation, socket as c_int, &mut event))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_WaitForSocketEvents(port: Handle, buffer: *mut Event, count: *mut c_int) -> c_int {
    wait(port, buffer, count, -1)
}

/// Does not wait, and gives the count. An error is left for the thread that does wait.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_socket_events_ready(port: Handle, buffer: *mut Event, mut count: c_int) -> c_int {
    wait(port, buffer, &mut count, 0);
    count
}

unsafe fn wait(port: Handle, buffer: *mut Event, count: *mut c_int, milliseconds: c_int) -> c_int {
    let natives = buffer.cast::<epoll_event>();
    let error = counted(retry(|| libc::epoll_wait(port as c_int, natives, *count, milliseconds)) as isize, count);
    // The portable events are the larger, so converting from the last overwrites none that is yet to be read.
    for index in (0..*count as usize).rev() {
        let epoll_event { events, u64: data } = natives.add(index).read();
        // A socket that is not connected yet also reports a hang-up. Trying to read or write tells which it is.
        let ready = if events as c_int & EPOLLHUP == 0 {
            events as c_int
        } else {
            events as c_int & !EPOLLHUP | EPOLLIN | EPOLLOUT
        };
        buffer.add(index).write(Event { data, events: portable_flags(ready, EVENTS) });
    }
    error
}
