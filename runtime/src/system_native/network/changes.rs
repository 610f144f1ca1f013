//! Hearing from the kernel that addresses, links or routes have changed.

use super::{portable_error, status};
use crate::system_native::{Handle, retry};
use core::ffi::c_int;
use libc::nlmsghdr;

/// `NetworkChangeKind`.
const ADDRESS_ADDED: c_int = 0;
const ADDRESS_REMOVED: c_int = 1;
const AVAILABILITY_CHANGED: c_int = 2;

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_CreateNetworkChangeListenerSocket(created: *mut Handle) -> c_int {
    created.write(-1);
    let socket = libc::socket(libc::AF_NETLINK, libc::SOCK_RAW | libc::SOCK_CLOEXEC, libc::NETLINK_ROUTE);
    if socket < 0 {
        return status(socket);
    }
    let mut address: libc::sockaddr_nl = core::mem::zeroed();
    address.nl_family = libc::AF_NETLINK as libc::sa_family_t;
    address.nl_groups =
        (libc::RTMGRP_LINK | libc::RTMGRP_IPV4_IFADDR | libc::RTMGRP_IPV4_ROUTE | libc::RTMGRP_IPV6_ROUTE) as u32;
    let error = status(libc::bind(socket, (&raw const address).cast(), size_of_val(&address) as u32));
    match error {
        0 => created.write(socket as Handle),
        _ => _ = libc::close(socket),
    }
    error
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_ReadEvents(socket: Handle, notify: extern "C" fn(Handle, c_int)) -> c_int {
    const HEADER: usize = size_of::<nlmsghdr>();
    let mut buffer = [0u8; 8192];
    let length = retry(|| libc::recv(socket as c_int, buffer.as_mut_ptr().cast(), buffer.len(), 0));
    if length <= 0 {
        return if length == 0 { portable_error(libc::ECONNABORTED) } else { status(length) };
    }
    let mut rest = &buffer[..length as usize];
    while rest.len() >= HEADER {
        let header = rest.as_ptr().cast::<nlmsghdr>().read_unaligned();
        let Some(body) = rest.get(HEADER..header.nlmsg_len as usize) else { break };
        // A link's message starts with its family, and the fifth byte of a route's is its table.
        match (header.nlmsg_type, body) {
            (libc::RTM_NEWADDR, _) => notify(socket, ADDRESS_ADDED),
            (libc::RTM_DELADDR, _) => notify(socket, ADDRESS_REMOVED),
            (libc::RTM_NEWLINK, [0, ..])
            | (libc::RTM_NEWROUTE | libc::RTM_DELROUTE, [_, _, _, _, libc::RT_TABLE_MAIN, ..]) => {
                notify(socket, AVAILABILITY_CHANGED);
            }
            _ => {}
        }
        rest = rest.get((header.nlmsg_len as usize).next_multiple_of(4)..).unwrap_or_default();
    }
    0
}
