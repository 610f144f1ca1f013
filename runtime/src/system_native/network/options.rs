//! Socket options, whose portable numbers are those of Windows.

use super::addresses::IpAddress;
use super::{portable_error, status, to_native};
use crate::system_native::Handle;
use core::ffi::{c_int, c_void};
use libc::*;

const SOCKET_LEVEL: c_int = 0xFFFF;
const REUSE_ADDRESS: c_int = 4;
const EXCLUSIVE_ADDRESS: c_int = !REUSE_ADDRESS;

#[rustfmt::skip]
fn native_option(level: c_int, name: c_int) -> Option<(c_int, c_int)> {
    let names: &[(c_int, c_int)] = match level {
        SOCKET_LEVEL => &[
            (1, SO_DEBUG), (2, SO_ACCEPTCONN), (REUSE_ADDRESS, SO_REUSEPORT), (EXCLUSIVE_ADDRESS, SO_REUSEPORT),
            (8, SO_KEEPALIVE), (0x10, SO_DONTROUTE), (0x20, SO_BROADCAST), (0x80, SO_LINGER), (0x100, SO_OOBINLINE),
            (0x1001, SO_SNDBUF), (0x1002, SO_RCVBUF), (0x1003, SO_SNDLOWAT), (0x1004, SO_RCVLOWAT),
            (0x1005, SO_SNDTIMEO), (0x1006, SO_RCVTIMEO), (0x1007, SO_ERROR), (0x1008, SO_TYPE),
        ],
        IPPROTO_IP => &[
            (1, IP_OPTIONS), (2, IP_HDRINCL), (3, IP_TOS), (4, IP_TTL), (9, IP_MULTICAST_IF), (10, IP_MULTICAST_TTL),
            (11, IP_MULTICAST_LOOP), (12, IP_ADD_MEMBERSHIP), (13, IP_DROP_MEMBERSHIP), (14, IP_MTU_DISCOVER),
            (15, IP_ADD_SOURCE_MEMBERSHIP), (16, IP_DROP_SOURCE_MEMBERSHIP), (17, IP_BLOCK_SOURCE),
            (18, IP_UNBLOCK_SOURCE), (19, IP_PKTINFO),
        ],
        IPPROTO_IPV6 => &[
            (4, IPV6_UNICAST_HOPS), (9, IPV6_MULTICAST_IF), (10, IPV6_MULTICAST_HOPS), (11, IPV6_MULTICAST_LOOP),
            (19, IPV6_RECVPKTINFO), (21, IPV6_HOPLIMIT), (27, IPV6_V6ONLY),
        ],
        IPPROTO_TCP => &[(1, TCP_NODELAY), (3, TCP_KEEPIDLE), (15, TCP_FASTOPEN), (16, TCP_KEEPCNT), (17, TCP_KEEPINTVL)],
        _ => &[],
    };
    Some((if level == SOCKET_LEVEL { SOL_SOCKET } else { level }, to_native(names, name)?))
}

unsafe fn get<T>(socket: Handle, level: c_int, name: c_int, value: *mut T) -> c_int {
    SystemNative_GetRawSockOpt(socket, level, name, value.cast(), &mut (size_of::<T>() as socklen_t))
}

pub(super) unsafe fn get_integer(socket: Handle, level: c_int, name: c_int) -> Result<c_int, c_int> {
    let mut value = 0;
    match get(socket, level, name, &mut value) {
        0 => Ok(value),
        error => Err(error),
    }
}

pub(super) unsafe fn set<T>(socket: Handle, level: c_int, name: c_int, value: &T) -> c_int {
    SystemNative_SetRawSockOpt(socket, level, name, (&raw const *value).cast(), size_of::<T>() as socklen_t)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetRawSockOpt(
    socket: Handle,
    level: c_int,
    name: c_int,
    value: *mut c_void,
    size: *mut socklen_t,
) -> c_int {
    status(getsockopt(socket as c_int, level, name, value, size))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetRawSockOpt(
    socket: Handle,
    level: c_int,
    name: c_int,
    value: *const c_void,
    size: socklen_t,
) -> c_int {
    status(setsockopt(socket as c_int, level, name, value, size))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetSockOpt(
    socket: Handle,
    level: c_int,
    name: c_int,
    value: *mut u8,
    size: &mut socklen_t,
) -> c_int {
    let Some(native) = native_option(level, name) else { return portable_error(ENOTSUP) };
    if native == (SOL_SOCKET, SO_REUSEPORT) && *size != 4 {
        return portable_error(EINVAL);
    }
    let error = SystemNative_GetRawSockOpt(socket, native.0, native.1, value.cast(), size);
    // These values are small, so they lie in the first byte.
    match native {
        _ if error != 0 || *size == 0 => {}
        (SOL_SOCKET, SO_REUSEPORT) => *value = ((*value != 0) == (name == REUSE_ADDRESS)).into(),
        (IPPROTO_IP, IP_MTU_DISCOVER) => *value = (c_int::from(*value) == IP_PMTUDISC_DO).into(),
        _ => {}
    }
    error
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetSockOpt(
    socket: Handle,
    level: c_int,
    name: c_int,
    value: *const u8,
    size: socklen_t,
) -> c_int {
    let integer = || if size >= 4 { value.cast::<c_int>().read_unaligned() } else { (*value).into() };
    match native_option(level, name) {
        None => portable_error(ENOTSUP),
        _ if value.is_null() => portable_error(EFAULT),
        Some((SOL_SOCKET, SO_REUSEPORT)) => {
            if size != 4 || name == EXCLUSIVE_ADDRESS && !matches!(integer(), 0 | 1) {
                return portable_error(EINVAL);
            }
            // Another program may have set either option, and both sides must agree.
            let shares = c_int::from((integer() != 0) == (name == REUSE_ADDRESS));
            match set(socket, SOL_SOCKET, SO_REUSEPORT, &shares) {
                0 => set(socket, SOL_SOCKET, SO_REUSEADDR, &shares),
                error => error,
            }
        }
        Some((IPPROTO_IP, IP_MTU_DISCOVER)) if size > 0 => {
            set(socket, IPPROTO_IP, IP_MTU_DISCOVER, &if integer() != 0 { IP_PMTUDISC_DO } else { IP_PMTUDISC_DONT })
        }
        Some((level, name)) => SystemNative_SetRawSockOpt(socket, level, name, value.cast(), size),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetSocketErrorOption(socket: Handle, pending: *mut c_int) -> c_int {
    get_integer(socket, SOL_SOCKET, SO_ERROR).map(|error| pending.write(portable_error(error))).err().unwrap_or(0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetLingerOption(socket: Handle, option: *mut linger) -> c_int {
    get(socket, SOL_SOCKET, SO_LINGER, option)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetLingerOption(socket: Handle, option: &linger) -> c_int {
    let is_valid = option.l_onoff == 0 || u16::try_from(option.l_linger).is_ok();
    if is_valid { set(socket, SOL_SOCKET, SO_LINGER, option) } else { portable_error(EINVAL) }
}

unsafe fn set_timeout(socket: Handle, name: c_int, milliseconds: c_int) -> c_int {
    let timeout = timeval { tv_sec: (milliseconds / 1000).into(), tv_usec: (milliseconds % 1000 * 1000).into() };
    if milliseconds < 0 { portable_error(EINVAL) } else { set(socket, SOL_SOCKET, name, &timeout) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetReceiveTimeout(socket: Handle, milliseconds: c_int) -> c_int {
    set_timeout(socket, SO_RCVTIMEO, milliseconds)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetSendTimeout(socket: Handle, milliseconds: c_int) -> c_int {
    set_timeout(socket, SO_SNDTIMEO, milliseconds)
}

/// By `MulticastOption`.
const V4_MULTICAST: &[(c_int, c_int)] = &[(0, IP_ADD_MEMBERSHIP), (1, IP_DROP_MEMBERSHIP), (2, IP_MULTICAST_IF)];
const V6_MULTICAST: &[(c_int, c_int)] = &[(0, IPV6_ADD_MEMBERSHIP), (1, IPV6_DROP_MEMBERSHIP), (2, IPV6_MULTICAST_IF)];

/// The portable option begins as Linux's does.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetIPv4MulticastOption(socket: Handle, which: c_int, option: *mut ip_mreqn) -> c_int {
    option.write_bytes(0, 1);
    to_native(V4_MULTICAST, which).map_or(portable_error(EINVAL), |name| get(socket, IPPROTO_IP, name, option))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetIPv4MulticastOption(socket: Handle, which: c_int, option: &ip_mreqn) -> c_int {
    to_native(V4_MULTICAST, which).map_or(portable_error(EINVAL), |name| set(socket, IPPROTO_IP, name, option))
}

#[repr(C)]
struct V6Multicast {
    group: IpAddress,
    interface: u32,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetIPv6MulticastOption(
    socket: Handle,
    which: c_int,
    option: *mut V6Multicast,
) -> c_int {
    let mut native: ipv6_mreq = core::mem::zeroed();
    let error = to_native(V6_MULTICAST, which)
        .map_or(portable_error(EINVAL), |name| get(socket, IPPROTO_IPV6, name, &mut native));
    option.write(V6Multicast { group: IpAddress::v6(native.ipv6mr_multiaddr, 0), interface: native.ipv6mr_interface });
    error
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetIPv6MulticastOption(socket: Handle, which: c_int, option: &V6Multicast) -> c_int {
    let native =
        ipv6_mreq { ipv6mr_multiaddr: in6_addr { s6_addr: option.group.bytes }, ipv6mr_interface: option.interface };
    to_native(V6_MULTICAST, which).map_or(portable_error(EINVAL), |name| set(socket, IPPROTO_IPV6, name, &native))
}

/// Reports failure through `errno`.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetPeerID(socket: Handle, user: *mut uid_t) -> c_int {
    let mut peer: ucred = core::mem::zeroed();
    if get(socket, SOL_SOCKET, SO_PEERCRED, &mut peer) != 0 {
        return -1;
    }
    user.write(peer.uid);
    0
}
