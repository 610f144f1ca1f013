//! Sending and receiving.

use super::addresses::IpAddress;
use super::options::get_integer;
use super::{counted, portable_error, status};
use crate::system_native::{Handle, native_flags, portable_flags, retry};
use core::ffi::{c_int, c_void};
use libc::{IPPROTO_IP, in_pktinfo, in6_pktinfo, iovec, msghdr};

/// `SocketFlags`.
const FLAGS: &[(c_int, c_int)] = &[
    (1, libc::MSG_OOB),
    (2, libc::MSG_PEEK),
    (4, libc::MSG_DONTROUTE),
    (0x100, libc::MSG_TRUNC),
    (0x200, libc::MSG_CTRUNC),
    (0x1000, libc::MSG_DONTWAIT),
    (0x2000, libc::MSG_ERRQUEUE),
];

/// Runs a transfer with the native form of `flags`.
unsafe fn transfer<T: TryFrom<isize> + Default>(
    flags: c_int,
    count: *mut T,
    mut call: impl FnMut(c_int) -> isize,
) -> c_int {
    if FLAGS.iter().fold(flags, |rest, (known, _)| rest & !known) != 0 {
        return portable_error(libc::ENOTSUP);
    }
    counted(retry(|| call(native_flags(flags, FLAGS))), count)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Receive(
    socket: Handle,
    buffer: *mut c_void,
    size: c_int,
    flags: c_int,
    received: *mut c_int,
) -> c_int {
    transfer(flags, received, |flags| libc::recv(socket as c_int, buffer, size as usize, flags))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Send(
    socket: Handle,
    buffer: *const c_void,
    size: c_int,
    flags: c_int,
    sent: *mut c_int,
) -> c_int {
    transfer(flags, sent, |flags| libc::send(socket as c_int, buffer, size as usize, flags))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SendFile(
    socket: Handle,
    file: Handle,
    mut offset: i64,
    count: usize,
    sent: *mut i64,
) -> c_int {
    counted(retry(|| libc::sendfile(socket as c_int, file as c_int, &mut offset, count)), sent)
}

#[repr(C)]
struct Message {
    address: *mut c_void,
    buffers: *mut iovec,
    control: *mut c_void,
    address_length: u32,
    buffer_count: c_int,
    control_length: u32,
    flags: c_int,
}

impl Message {
    unsafe fn native(&self, socket: Handle) -> msghdr {
        // A stream may take part of the data, so buffers past the system's limit wait for the next call.
        let is_cut = self.buffer_count > libc::UIO_MAXIOV
            && get_integer(socket, libc::SOL_SOCKET, libc::SO_TYPE) == Ok(libc::SOCK_STREAM);
        msghdr {
            msg_name: self.address,
            msg_namelen: self.address_length,
            msg_iov: self.buffers,
            msg_iovlen: if is_cut { libc::UIO_MAXIOV } else { self.buffer_count } as usize,
            msg_control: self.control,
            msg_controllen: self.control_length as usize,
            msg_flags: 0,
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SendMessage(
    socket: Handle,
    message: &Message,
    flags: c_int,
    sent: *mut i64,
) -> c_int {
    transfer(flags, sent, |flags| libc::sendmsg(socket as c_int, &message.native(socket), flags))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_ReceiveMessage(
    socket: Handle,
    message: &mut Message,
    flags: c_int,
    received: *mut i64,
) -> c_int {
    let mut native = message.native(socket);
    let error = transfer(flags, received, |flags| libc::recvmsg(socket as c_int, &mut native, flags));
    message.address_length = message.address_length.min(native.msg_namelen);
    message.control_length = message.control_length.min(native.msg_controllen as u32);
    let reported = native.msg_flags & (libc::MSG_OOB | libc::MSG_DONTROUTE | libc::MSG_TRUNC | libc::MSG_CTRUNC);
    message.flags = portable_flags(reported, FLAGS);
    error
}

/// The data of the first control message of this kind that is large enough.
unsafe fn find_control<T>(message: &msghdr, level: c_int, kind: c_int) -> Option<T> {
    let mut all = core::iter::successors(libc::CMSG_FIRSTHDR(message).as_ref(), |&last| {
        libc::CMSG_NXTHDR(message, last).as_ref()
    });
    let least = libc::CMSG_LEN(size_of::<T>() as u32) as usize;
    let found =
        all.find(|control| (control.cmsg_level, control.cmsg_type) == (level, kind) && control.cmsg_len >= least)?;
    Some(libc::CMSG_DATA(found).cast::<T>().read_unaligned())
}

/// Takes a queued ICMP error, and gives the address of the host that sent it.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_ReceiveSocketError(socket: Handle, message: &mut Message) -> c_int {
    #[repr(C)]
    struct Report(libc::sock_extended_err, libc::sockaddr_in);
    let mut control = [0u64; 32];
    let mut native = msghdr {
        msg_control: control.as_mut_ptr().cast(),
        msg_controllen: size_of_val(&control),
        ..message.native(socket)
    };
    let result = retry(|| libc::recvmsg(socket as c_int, &mut native, libc::MSG_DONTWAIT | libc::MSG_ERRQUEUE));
    let room = core::mem::take(&mut message.address_length);
    if let Some(Report(error, sender)) = find_control(&native, IPPROTO_IP, libc::IP_RECVERR)
        && error.ee_origin == libc::SO_EE_ORIGIN_ICMP
    {
        message.address_length = room.min(size_of_val(&sender) as u32);
        message.address.copy_from((&raw const sender).cast(), message.address_length as usize);
    }
    status(result)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetControlMessageBufferSize(is_v4: c_int, is_v6: c_int) -> u32 {
    let space = |is_wanted: c_int, size: usize| if is_wanted == 0 { 0 } else { libc::CMSG_SPACE(size as u32) };
    space(is_v4, size_of::<in_pktinfo>()) + space(is_v6, size_of::<in6_pktinfo>())
}

#[repr(C)]
struct Destination {
    address: IpAddress,
    interface: u32,
}

/// Gives 0 when the message does not say where it arrived.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_TryGetIPPacketInformation(
    message: &Message,
    is_v4: c_int,
    destination: *mut Destination,
) -> c_int {
    let native = message.native(-1);
    let found = match is_v4 {
        0 => find_control(&native, libc::IPPROTO_IPV6, libc::IPV6_PKTINFO)
            .map(|packet: in6_pktinfo| (IpAddress::v6(packet.ipi6_addr, 0), packet.ipi6_ifindex)),
        _ => find_control(&native, IPPROTO_IP, libc::IP_PKTINFO)
            .map(|packet: in_pktinfo| (IpAddress::v4(packet.ipi_addr), packet.ipi_ifindex as u32)),
    };
    found.map(|(address, interface)| destination.write(Destination { address, interface })).is_some().into()
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_PlatformSupportsDualModeIPv4PacketInfo() -> c_int {
    1
}
