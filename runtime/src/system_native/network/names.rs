//! Host names and their addresses.

use super::addresses::{FAMILIES, IpAddress};
use super::interfaces::Interfaces;
use super::to_native;
use crate::system_native::native_flags;
use alloc::vec::Vec;
use core::ffi::{c_char, c_int};
use core::mem::zeroed;
use core::ptr::{null, null_mut};

/// `GetAddrInfoErrorFlags`.
fn portable_failure(error: c_int) -> c_int {
    match error {
        0 => 0,
        libc::EAI_AGAIN => 1,
        libc::EAI_BADFLAGS => 2,
        libc::EAI_FAIL => 3,
        libc::EAI_FAMILY => 4,
        libc::EAI_NONAME | libc::EAI_NODATA => 5,
        libc::EAI_MEMORY => 8,
        libc::EAI_SYSTEM => 9,
        _ => -1,
    }
}

#[repr(C)]
struct Host {
    canonical_name: *mut c_char,
    aliases: *mut *mut c_char,
    addresses: *mut IpAddress,
    address_count: c_int,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetHostEntryForName(name: *const c_char, family: c_int, host: *mut Host) -> c_int {
    let Some(ai_family) = to_native(FAMILIES, family) else { return portable_failure(libc::EAI_FAMILY) };
    let mut first = null_mut();
    let error = libc::getaddrinfo(
        name,
        null(),
        &libc::addrinfo { ai_flags: libc::AI_CANONNAME, ai_family, ..zeroed() },
        &mut first,
    );
    if error != 0 {
        return portable_failure(error);
    }
    let answers = || core::iter::successors(first.as_ref(), |answer| answer.ai_next.as_ref());
    let canonical_name = answers()
        .find(|answer| !answer.ai_canonname.is_null())
        .map_or(null_mut(), |answer| libc::strdup(answer.ai_canonname));
    let mut addresses: Vec<IpAddress> = answers().filter_map(|answer| IpAddress::of(answer.ai_addr)).collect();
    libc::freeaddrinfo(first);

    let mut own_name = [0; 256];
    if libc::gethostname(own_name.as_mut_ptr(), own_name.len() - 1) == 0
        && libc::strcasecmp(name, own_name.as_ptr()) == 0
    {
        addresses.extend(own_addresses());
    }
    let address_count = addresses.len() as c_int;
    host.write(Host { canonical_name, aliases: null_mut(), addresses: addresses.leak().as_mut_ptr(), address_count });
    0
}

/// Those of the interfaces that are up. Loopback counts only in a family that has nothing else.
unsafe fn own_addresses() -> Vec<IpAddress> {
    let Some(interfaces) = Interfaces::list() else { return Vec::new() };
    let up = interfaces.iter().filter(|entry| entry.ifa_flags as c_int & libc::IFF_UP != 0);
    let all: Vec<_> = up
        .filter_map(|entry| Some((IpAddress::of(entry.ifa_addr)?, entry.ifa_flags as c_int & libc::IFF_LOOPBACK != 0)))
        .collect();
    let has_other =
        |address: &IpAddress| all.iter().any(|(other, is_loopback)| !is_loopback && other.is_v6 == address.is_v6);
    all.iter().filter(|(address, is_loopback)| !is_loopback || !has_other(address)).map(|entry| entry.0).collect()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FreeHostEntry(host: &mut Host) {
    libc::free(host.canonical_name.cast());
    // The runtime's allocator is `malloc`, and an empty vector has no memory.
    if host.address_count > 0 {
        libc::free(host.addresses.cast());
    }
    *host = zeroed();
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetNameInfo(
    bytes: *const u8,
    _length: u32,
    is_v6: u8,
    host: *mut c_char,
    host_size: u32,
    service: *mut c_char,
    service_size: u32,
    flags: c_int,
) -> c_int {
    let flags = native_flags(flags, &[(1, libc::NI_NAMEREQD), (2, libc::NI_NUMERICHOST)]);
    let ask =
        |address, size: usize| libc::getnameinfo(address, size as u32, host, host_size, service, service_size, flags);
    portable_failure(if is_v6 == 0 {
        let sin_addr = bytes.cast::<libc::in_addr>().read_unaligned();
        let address = libc::sockaddr_in { sin_family: libc::AF_INET as u16, sin_addr, ..zeroed() };
        ask((&raw const address).cast(), size_of_val(&address))
    } else {
        let sin6_addr = bytes.cast::<libc::in6_addr>().read_unaligned();
        let address = libc::sockaddr_in6 { sin6_family: libc::AF_INET6 as u16, sin6_addr, ..zeroed() };
        ask((&raw const address).cast(), size_of_val(&address))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetDomainName(name: *mut c_char, capacity: c_int) -> c_int {
    libc::getdomainname(name, capacity as usize)
}
