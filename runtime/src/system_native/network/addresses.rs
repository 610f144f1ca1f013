//! The fields of socket addresses, which the class library keeps as bytes in the system's layout.

use super::{portable_error, to_native, to_portable};
use core::ffi::c_int;
use core::mem::offset_of;
use libc::{AF_INET, AF_INET6, sa_family_t, sockaddr, sockaddr_in, sockaddr_in6, sockaddr_storage, sockaddr_un};

/// `AddressFamily`.
pub(super) const FAMILIES: &[(c_int, c_int)] = &[
    (0, libc::AF_UNSPEC),
    (1, libc::AF_UNIX),
    (2, AF_INET),
    (23, AF_INET6),
    (65536, libc::AF_PACKET),
    (65537, libc::AF_CAN),
];

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(super) struct IpAddress {
    pub bytes: [u8; 16],
    pub is_v6: u32,
    pub scope: u32,
}

impl IpAddress {
    pub fn v4(address: libc::in_addr) -> Self {
        let mut this = Self::default();
        this.bytes[..4].copy_from_slice(&address.s_addr.to_ne_bytes());
        this
    }

    pub fn v6(address: libc::in6_addr, scope: u32) -> Self {
        Self { bytes: address.s6_addr, is_v6: 1, scope }
    }

    /// `None` for null, or for another family.
    pub unsafe fn of(address: *const sockaddr) -> Option<Self> {
        match address.as_ref()?.sa_family.into() {
            AF_INET => Some(Self::v4((*address.cast::<sockaddr_in>()).sin_addr)),
            AF_INET6 => address.cast::<sockaddr_in6>().as_ref().map(|v6| Self::v6(v6.sin6_addr, v6.sin6_scope_id)),
            _ => None,
        }
    }
}

/// Runs `work` on a copy of an address that is long enough to be a `T`.
unsafe fn inspect<T>(address: *const u8, length: c_int, work: impl FnOnce(T) -> c_int) -> c_int {
    if length < size_of::<T>() as c_int {
        portable_error(libc::EFAULT)
    } else {
        work(address.cast::<T>().read_unaligned())
    }
}

/// Checks that an address has one of these families, and room for all its fields.
unsafe fn with_family(address: *const u8, length: c_int, families: &[c_int], work: impl FnOnce()) -> c_int {
    inspect(address, length, |family: sa_family_t| {
        let size = if c_int::from(family) == AF_INET6 { size_of::<sockaddr_in6>() } else { size_of::<sockaddr_in>() };
        match (families.contains(&family.into()), families.len()) {
            (false, 1) => portable_error(libc::EINVAL),
            (false, _) => portable_error(libc::EAFNOSUPPORT),
            _ if length < size as c_int => portable_error(libc::EFAULT),
            _ => {
                work();
                0
            }
        }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetSocketAddressSizes(
    v4: *mut c_int,
    v6: *mut c_int,
    unix: *mut c_int,
    most: *mut c_int,
) -> c_int {
    v4.write(size_of::<sockaddr_in>() as c_int);
    v6.write(size_of::<sockaddr_in6>() as c_int);
    unix.write(size_of::<sockaddr_un>() as c_int);
    most.write(SystemNative_GetMaximumAddressSize());
    0
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_GetMaximumAddressSize() -> c_int {
    size_of::<sockaddr_storage>() as c_int
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetDomainSocketSizes(
    path_offset: *mut c_int,
    path_size: *mut c_int,
    size: *mut c_int,
) {
    path_offset.write(offset_of!(sockaddr_un, sun_path) as c_int);
    size.write(size_of::<sockaddr_un>() as c_int);
    path_size.write(*size - *path_offset);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetAddressFamily(address: *const u8, length: c_int, family: *mut c_int) -> c_int {
    inspect(address, length, |native: sa_family_t| {
        family.write(to_portable(FAMILIES, native.into()).unwrap_or(-1));
        0
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetAddressFamily(address: *mut u8, length: c_int, family: c_int) -> c_int {
    inspect(address, length, |_: sa_family_t| {
        let native = to_native(FAMILIES, family);
        address.cast::<sa_family_t>().write_unaligned(native.unwrap_or(family) as sa_family_t);
        native.map_or(portable_error(libc::EAFNOSUPPORT), |_| 0)
    })
}

/// The port has the same place in both families.
const PORT: usize = offset_of!(sockaddr_in, sin_port);

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetPort(address: *const u8, length: c_int, port: *mut u16) -> c_int {
    with_family(address, length, &[AF_INET, AF_INET6], || {
        port.write(u16::from_be_bytes(address.add(PORT).cast::<[u8; 2]>().read()))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetPort(address: *mut u8, length: c_int, port: u16) -> c_int {
    with_family(address, length, &[AF_INET, AF_INET6], || address.add(PORT).cast::<[u8; 2]>().write(port.to_be_bytes()))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetIPv4Address(address: *const sockaddr_in, length: c_int, value: *mut u32) -> c_int {
    with_family(address.cast(), length, &[AF_INET], || value.write(address.read_unaligned().sin_addr.s_addr))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetIPv4Address(address: *mut sockaddr_in, length: c_int, value: u32) -> c_int {
    with_family(address.cast(), length, &[AF_INET], || (&raw mut (*address).sin_addr.s_addr).write_unaligned(value))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetIPv6Address(
    address: *const sockaddr_in6,
    length: c_int,
    value: *mut [u8; 16],
    _value_length: c_int,
    scope: *mut u32,
) -> c_int {
    with_family(address.cast(), length, &[AF_INET6], || {
        value.write(address.read_unaligned().sin6_addr.s6_addr);
        scope.write(address.read_unaligned().sin6_scope_id);
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetIPv6Address(
    address: *mut sockaddr_in6,
    length: c_int,
    value: &[u8; 16],
    _value_length: c_int,
    scope: u32,
) -> c_int {
    with_family(address.cast(), length, &[AF_INET6], || {
        let sin6_addr = libc::in6_addr { s6_addr: *value };
        address.write_unaligned(sockaddr_in6 {
            sin6_addr,
            sin6_flowinfo: 0,
            sin6_scope_id: scope,
            ..address.read_unaligned()
        });
    })
}
