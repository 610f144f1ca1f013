//! Creating, connecting and closing sockets.

use super::addresses::FAMILIES;
use super::options::{get_integer, set};
use super::{portable_error, status, to_native, to_portable};
use crate::system_native::{Handle, retry};
use core::ffi::c_int;
use libc::{IPPROTO_TCP, SOL_SOCKET, sockaddr, socklen_t};

/// The portable socket types have Linux's values.
const TYPES: core::ops::RangeInclusive<c_int> = libc::SOCK_STREAM..=libc::SOCK_SEQPACKET;
const UNKNOWN: c_int = -1;

/// So have the protocols, of which each family allows some.
fn native_protocol(family: c_int, protocol: c_int) -> Option<c_int> {
    use libc::{AF_INET, AF_INET6, IPPROTO_ICMP, IPPROTO_ICMPV6, IPPROTO_IGMP, IPPROTO_RAW, IPPROTO_UDP};
    match (family, protocol) {
        (AF_INET6, IPPROTO_ICMP) => Some(IPPROTO_ICMPV6),
        (libc::AF_CAN, IPPROTO_RAW) => Some(libc::CAN_RAW),
        (_, 0)
        | (libc::AF_PACKET, _)
        | (AF_INET | AF_INET6, IPPROTO_ICMP | IPPROTO_IGMP | IPPROTO_TCP | IPPROTO_UDP | IPPROTO_RAW)
        | (
            AF_INET6,
            IPPROTO_ICMPV6
            | libc::IPPROTO_DSTOPTS
            | libc::IPPROTO_NONE
            | libc::IPPROTO_ROUTING
            | libc::IPPROTO_FRAGMENT,
        ) => Some(protocol),
        _ => None,
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Socket(family: c_int, kind: c_int, protocol: c_int, created: *mut Handle) -> c_int {
    created.write(-1);
    let Some(family) = to_native(FAMILIES, family) else { return portable_error(libc::EAFNOSUPPORT) };
    if !TYPES.contains(&kind) {
        return portable_error(libc::EPROTOTYPE);
    }
    let Some(protocol) = native_protocol(family, protocol) else { return portable_error(libc::EPROTONOSUPPORT) };
    created.write(libc::socket(family, kind | libc::SOCK_CLOEXEC, protocol) as Handle);
    status(*created)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetSocketType(
    socket: Handle,
    family: *mut c_int,
    kind: *mut c_int,
    protocol: *mut c_int,
    is_listening: *mut c_int,
) -> c_int {
    let get = |name| get_integer(socket, SOL_SOCKET, name).unwrap_or(UNKNOWN);
    let domain = get(libc::SO_DOMAIN);
    family.write(to_portable(FAMILIES, domain).unwrap_or(UNKNOWN));
    kind.write(Some(get(libc::SO_TYPE)).filter(|kind| TYPES.contains(kind)).unwrap_or(UNKNOWN));
    protocol.write(match (domain, get(libc::SO_PROTOCOL)) {
        (libc::AF_CAN, libc::CAN_RAW) => libc::IPPROTO_RAW,
        (_, native) => native_protocol(domain, native).unwrap_or(UNKNOWN),
    });
    is_listening.write((get(libc::SO_ACCEPTCONN) > 0).into());
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Bind(
    socket: Handle,
    protocol: c_int,
    address: *const sockaddr,
    length: socklen_t,
) -> c_int {
    // As on Windows, a port whose last connection is still winding down can be bound again.
    if protocol == IPPROTO_TCP {
        set(socket, SOL_SOCKET, libc::SO_REUSEADDR, &1);
    }
    status(libc::bind(socket as c_int, address, length))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Listen(socket: Handle, backlog: c_int) -> c_int {
    status(libc::listen(socket as c_int, backlog))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Accept(
    socket: Handle,
    peer: *mut sockaddr,
    length: *mut socklen_t,
    accepted: *mut Handle,
) -> c_int {
    accepted.write(retry(|| libc::accept4(socket as c_int, peer, length, libc::SOCK_CLOEXEC)) as Handle);
    status(*accepted)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Connect(socket: Handle, address: *const sockaddr, length: socklen_t) -> c_int {
    status(retry(|| libc::connect(socket as c_int, address, length)))
}

/// Sends none of the data. With fast open, the first write starts the connection.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Connectx(
    socket: Handle,
    address: *const sockaddr,
    length: socklen_t,
    _data: *const u8,
    _data_length: c_int,
    _fast_open: c_int,
    sent: *mut c_int,
) -> c_int {
    if get_integer(socket, IPPROTO_TCP, libc::TCP_FASTOPEN).is_ok_and(|enabled| enabled != 0) {
        set(socket, IPPROTO_TCP, libc::TCP_FASTOPEN_CONNECT, &1);
    }
    sent.write(0);
    SystemNative_Connect(socket, address, length)
}

/// Resets the connection, which also wakes whoever is blocked on it.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Disconnect(socket: Handle) -> c_int {
    let nowhere = sockaddr { sa_family: libc::AF_UNSPEC as libc::sa_family_t, sa_data: [0; 14] };
    match libc::connect(socket as c_int, &nowhere, size_of_val(&nowhere) as socklen_t) {
        0 => 0,
        _ => SystemNative_Shutdown(socket, libc::SHUT_RDWR),
    }
}

/// The portable directions have Linux's values.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Shutdown(socket: Handle, direction: c_int) -> c_int {
    status(libc::shutdown(socket as c_int, direction))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetPeerName(socket: Handle, address: *mut sockaddr, length: *mut socklen_t) -> c_int {
    status(libc::getpeername(socket as c_int, address, length))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetSockName(socket: Handle, address: *mut sockaddr, length: *mut socklen_t) -> c_int {
    status(libc::getsockname(socket as c_int, address, length))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetBytesAvailable(socket: Handle, available: *mut c_int) -> c_int {
    available.write(0);
    status(libc::ioctl(socket as c_int, libc::FIONREAD, available))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetAtOutOfBandMark(socket: Handle, is_at_mark: *mut c_int) -> c_int {
    const SIOCATMARK: libc::Ioctl = 0x8905;
    is_at_mark.write(0);
    status(libc::ioctl(socket as c_int, SIOCATMARK, is_at_mark))
}
