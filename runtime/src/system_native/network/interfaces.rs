//! Network interfaces and their addresses.

use super::addresses::IpAddress;
use crate::system_native::fail;
use alloc::vec::Vec;
use core::ffi::{c_char, c_int, c_void};
use core::mem::zeroed;
use core::ptr::null_mut;
use libc::{IFNAMSIZ, ifaddrs};

/// An entry for each address of each interface.
pub(super) struct Interfaces(*mut ifaddrs);

impl Interfaces {
    pub unsafe fn list() -> Option<Self> {
        let mut first = null_mut();
        (libc::getifaddrs(&mut first) == 0).then(|| Self(first))
    }

    pub unsafe fn iter(&self) -> impl Iterator<Item = &ifaddrs> {
        core::iter::successors(self.0.as_ref(), |entry| entry.ifa_next.as_ref())
    }
}

impl Drop for Interfaces {
    fn drop(&mut self) {
        // SAFETY: the list came from `getifaddrs`.
        unsafe { libc::freeifaddrs(self.0) }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Address {
    interface: u32,
    bytes: [u8; 16],
    length: u8,
    prefix_length: u8,
}

impl Address {
    /// With its scope.
    unsafe fn of(entry: &ifaddrs) -> Option<(Self, u32)> {
        let IpAddress { bytes, is_v6, scope } = IpAddress::of(entry.ifa_addr)?;
        let length = if is_v6 == 0 { 4 } else { 16 };
        let prefix = IpAddress::of(entry.ifa_netmask).map(|mask| u128::from_be_bytes(mask.bytes).leading_ones() as u8);
        let prefix_length = prefix.filter(|&bits| bits != 0 || is_v6 != 0).unwrap_or(8 * length);
        Some((Self { interface: libc::if_nametoindex(entry.ifa_name), bytes, length, prefix_length }, scope))
    }
}

#[repr(C)]
struct Link {
    interface: u32,
    bytes: [u8; 8],
    length: u8,
    /// A `NetworkInterfaceType`.
    hardware: u16,
}

const UNKNOWN: u16 = 1;
const LOOPBACK: u16 = 24;
const TUNNEL: u16 = 131;

impl Link {
    unsafe fn of(entry: &ifaddrs) -> Option<Self> {
        entry.ifa_addr.as_ref().filter(|address| c_int::from(address.sa_family) == libc::AF_PACKET)?;
        let link = &*entry.ifa_addr.cast::<libc::sockaddr_ll>();
        let hardware = match link.sll_hatype {
            libc::ARPHRD_ETHER | libc::ARPHRD_EETHER => 6,
            libc::ARPHRD_PRONET => 9,
            libc::ARPHRD_FDDI => 15,
            libc::ARPHRD_PPP => 23,
            libc::ARPHRD_LOOPBACK => LOOPBACK,
            libc::ARPHRD_SLIP..=libc::ARPHRD_CSLIP6 => 28,
            libc::ARPHRD_ATM => 37,
            libc::ARPHRD_IEEE80211..=libc::ARPHRD_IEEE80211_RADIOTAP => 71,
            libc::ARPHRD_TUNNEL | libc::ARPHRD_TUNNEL6 => TUNNEL,
            _ => UNKNOWN,
        };
        Some(Self { interface: link.sll_ifindex as u32, bytes: link.sll_addr, length: link.sll_halen.min(8), hardware })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_EnumerateInterfaceAddresses(
    context: *mut c_void,
    on_v4: Option<extern "C" fn(*mut c_void, *const c_char, &Address)>,
    on_v6: Option<extern "C" fn(*mut c_void, *const c_char, &Address, &u32)>,
    on_link: Option<extern "C" fn(*mut c_void, *const c_char, &Link)>,
) -> c_int {
    let Some(interfaces) = Interfaces::list() else { return -1 };
    for entry in interfaces.iter() {
        if let Some((address, scope)) = Address::of(entry) {
            // The entry may bear an alias.
            let mut name = [0; IFNAMSIZ];
            if libc::if_indextoname(address.interface, name.as_mut_ptr()).is_null() {
                return -1;
            }
            match (address.length, on_v4, on_v6) {
                (4, Some(found), _) => found(context, name.as_ptr(), &address),
                (16, _, Some(found)) => found(context, name.as_ptr(), &address, &scope),
                _ => {}
            }
        } else if let (Some(link), Some(found)) = (Link::of(entry), on_link) {
            found(context, entry.ifa_name, &link);
        }
    }
    0
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Interface {
    name: [c_char; IFNAMSIZ],
    bits_per_second: i64,
    index: u32,
    mtu: c_int,
    hardware: u16,
    /// An `OperationalStatus`.
    state: u8,
    address_length: u8,
    address: [u8; 8],
    supports_multicast: bool,
}

const UP: u8 = 1;
const DOWN: u8 = 2;

impl Interface {
    unsafe fn new(entry: &ifaddrs, index: u32) -> Self {
        let (flags, working) = (entry.ifa_flags as c_int, libc::IFF_UP | libc::IFF_RUNNING);
        let state = if flags & working == working { UP } else { DOWN };
        let supports_multicast = flags & (libc::IFF_MULTICAST | libc::IFF_ALLMULTI) != 0;
        let mut this = Self { bits_per_second: -1, index, hardware: UNKNOWN, state, supports_multicast, ..zeroed() };
        libc::strncpy(this.name.as_mut_ptr(), entry.ifa_name, IFNAMSIZ - 1);
        this
    }

    unsafe fn add_link(&mut self, link: &Link) {
        const ETHTOOL_SETTINGS: u32 = 1;
        const ETHTOOL_LINK: u32 = 10;
        (self.hardware, self.address, self.address_length) = (link.hardware, link.bytes, link.length);
        let socket = libc::socket(libc::AF_INET, libc::SOCK_DGRAM | libc::SOCK_CLOEXEC, 0);
        let mut request = libc::ifreq { ifr_name: self.name, ..zeroed() };
        if libc::ioctl(socket, libc::SIOCGIFMTU, &mut request) == 0 {
            self.mtu = request.ifr_ifru.ifru_mtu;
        }
        let mut ask_driver = |command: u32| {
            let mut words = [command, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
            request.ifr_ifru.ifru_data = words.as_mut_ptr().cast();
            (libc::ioctl(socket, libc::SIOCETHTOOL, &mut request) == 0).then_some(words)
        };
        if !matches!(link.hardware, UNKNOWN | LOOPBACK | TUNNEL)
            && let Some([_, has_link, ..]) = ask_driver(ETHTOOL_LINK)
        {
            self.state = if has_link == 0 { DOWN } else { self.state };
            // `ethtool_cmd` holds the megabits in two halves. All ones means that the driver does not know.
            let megabits = ask_driver(ETHTOOL_SETTINGS).map_or(-1, |words| (words[3] & 0xFFFF | words[7] << 16) as i32);
            self.bits_per_second = if megabits > 0 { i64::from(megabits) * 1_000_000 } else { megabits.into() };
        }
        libc::close(socket);
    }
}

/// Both lists lie in one block, which the caller frees through the first.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetNetworkInterfaces(
    interface_count: *mut c_int,
    interface_list: *mut *mut Interface,
    address_count: *mut c_int,
    address_list: *mut *mut Address,
) -> c_int {
    let Some(entries) = Interfaces::list() else { return -1 };
    let (mut interfaces, mut addresses) = (Vec::<Interface>::new(), Vec::new());
    for entry in entries.iter() {
        let index = libc::if_nametoindex(entry.ifa_name);
        let position = interfaces.iter().position(|known| known.index == index).unwrap_or_else(|| {
            interfaces.push(Interface::new(entry, index));
            interfaces.len() - 1
        });
        Link::of(entry).inspect(|link| interfaces[position].add_link(link));
        addresses.extend(Address::of(entry).map(|(address, _)| address));
    }
    let block = libc::malloc(size_of_val(&*interfaces) + size_of_val(&*addresses) + 1).cast::<Interface>();
    if block.is_null() {
        return fail(libc::ENOMEM);
    }
    let rest = block.add(interfaces.len()).cast::<Address>();
    block.copy_from(interfaces.as_ptr(), interfaces.len());
    rest.copy_from(addresses.as_ptr(), addresses.len());
    interface_count.write(interfaces.len() as c_int);
    interface_list.write(block);
    address_count.write(addresses.len() as c_int);
    address_list.write(rest);
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_InterfaceNameToIndex(name: *const c_char) -> u32 {
    libc::if_nametoindex(if *name == b'%' as c_char { name.add(1) } else { name })
}

/// From the kernel's number for the state of a connection to a `TcpState`.
#[unsafe(no_mangle)]
extern "C" fn SystemNative_MapTcpState(state: c_int) -> c_int {
    [0, 5, 3, 4, 6, 7, 11, 1, 8, 10, 2, 9].get(state as usize).copied().unwrap_or(0)
}
