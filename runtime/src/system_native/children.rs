//! Starting other processes, waiting for them, and scheduling them.

use super::{errno, fail, retry, set_errno};
use core::ffi::{c_char, c_int, c_void};
use core::mem::{MaybeUninit, zeroed};
use core::ptr::{null, null_mut};
use core::slice;
use libc::{gid_t, pid_t, uid_t};

struct Launch<'a> {
    program: *const c_char,
    arguments: *const *const c_char,
    environment: *const *const c_char,
    /// Null to stay in this one.
    folder: *const c_char,
    /// What become its standard input, output and error, or -1.
    streams: [c_int; 3],
    identity: Option<(uid_t, gid_t, &'a [gid_t])>,
    signal_mask: libc::sigset_t,
    /// Where the child leaves its `errno` if it gets no further.
    error: c_int,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_ForkAndExecProcess(
    program: *const c_char,
    arguments: *const *const c_char,
    environment: *const *const c_char,
    folder: *const c_char,
    redirects_input: c_int,
    redirects_output: c_int,
    redirects_error: c_int,
    changes_user: c_int,
    user: uid_t,
    group: gid_t,
    groups: *const gid_t,
    group_count: c_int,
    child: *mut pid_t,
    input: *mut c_int,
    output: *mut c_int,
    error_output: *mut c_int,
) -> c_int {
    let (mut ours, mut streams, mut error) = ([-1; 3], [-1; 3], 0);
    for (number, is_redirected) in [redirects_input, redirects_output, redirects_error].into_iter().enumerate() {
        let mut ends = [-1; 2];
        if is_redirected != 0 && libc::pipe2(ends.as_mut_ptr(), libc::O_CLOEXEC) < 0 {
            error = errno();
        }
        (streams[number], ours[number]) = if number == 0 { (ends[0], ends[1]) } else { (ends[1], ends[0]) };
    }
    let groups = if group_count > 0 { slice::from_raw_parts(groups, group_count as usize) } else { &[] };
    let identity = (changes_user != 0).then_some((user, group, groups));
    let mut launch =
        Launch { program, arguments, environment, folder, streams, identity, signal_mask: zeroed(), error };
    let process = if error == 0 { launch.start() } else { -1 };

    let close_all =
        |files: [c_int; 3]| files.into_iter().filter(|&file| file >= 0).for_each(|file| _ = libc::close(file));
    close_all(streams);
    if launch.error != 0 {
        close_all(core::mem::replace(&mut ours, [-1; 3]));
    }
    child.write(process);
    [input, output, error_output].into_iter().zip(ours).for_each(|(place, file)| place.write(file));
    if launch.error == 0 { 0 } else { fail(launch.error) }
}

impl Launch<'_> {
    /// The child shares this process's memory until it runs its program, so the size of the heap costs nothing.
    /// Meanwhile this thread waits.
    unsafe fn start(&mut self) -> pid_t {
        extern "C" fn run(launch: *mut c_void) -> c_int {
            // SAFETY: the thread that owns the launch is suspended.
            unsafe {
                let launch = &mut *launch.cast::<Launch>();
                launch.become_child();
                launch.error = errno();
                libc::_exit(127)
            }
        }

        let mut stack = MaybeUninit::<[u128; 2048]>::uninit();
        let mut everything = zeroed();
        libc::sigfillset(&mut everything);
        libc::pthread_sigmask(libc::SIG_SETMASK, &everything, &mut self.signal_mask);
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        let child = libc::clone(run, stack.as_mut_ptr().add(1).cast(), flags, (&raw mut *self).cast());
        if child < 0 {
            self.error = errno();
        } else if self.error != 0 {
            retry(|| libc::waitpid(child, null_mut(), 0));
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &self.signal_mask, null_mut());
        if self.error == 0 { child } else { -1 }
    }

    /// Returns only on failure.
    unsafe fn become_child(&self) {
        // A handler of the parent's would act on the parent's memory and pipes.
        for signal in 1..=libc::SIGRTMAX() {
            let mut action: libc::sigaction = zeroed();
            if libc::sigaction(signal, null(), &mut action) == 0 && action.sa_sigaction != libc::SIG_IGN {
                libc::signal(signal, libc::SIG_DFL);
            }
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &self.signal_mask, null_mut());
        let redirect = |(number, &file): (c_int, &c_int)| match file {
            -1 => true,
            _ if file == number => libc::fcntl(file, libc::F_SETFD, 0) == 0,
            _ => retry(|| libc::dup2(file, number)) >= 0,
        };
        if (0..).zip(&self.streams).all(redirect)
            && self.identity.is_none_or(|(user, group, groups)| assume_identity(user, group, groups))
            && (self.folder.is_null() || libc::chdir(self.folder) == 0)
        {
            libc::execve(self.program, self.arguments, self.environment);
        }
    }
}

/// Makes the system calls itself, because libc's functions would change every thread of the parent too.
unsafe fn assume_identity(user: uid_t, group: gid_t, groups: &[gid_t]) -> bool {
    // Without the right to set groups, it is enough to be in none that the user is not in.
    let has_no_others = || {
        let mut own = [0; 1024];
        let count = usize::try_from(libc::getgroups(own.len() as c_int, own.as_mut_ptr()));
        set_errno(libc::EPERM);
        count.is_ok_and(|count| own[..count].iter().all(|group| groups.contains(group)))
    };
    (libc::syscall(libc::SYS_setgroups, groups.len(), groups.as_ptr()) == 0
        || errno() == libc::EPERM && has_no_others())
        && libc::syscall(libc::SYS_setgid, group) == 0
        && libc::syscall(libc::SYS_setuid, user) == 0
}

/// A child that has ended and is yet to be waited for, or 0.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_WaitIdAnyExitedNoHangNoWait() -> pid_t {
    let mut details: libc::siginfo_t = zeroed();
    match retry(|| libc::waitid(libc::P_ALL, 0, &mut details, libc::WEXITED | libc::WNOHANG | libc::WNOWAIT)) {
        0 => details.si_pid(),
        _ if errno() == libc::ECHILD => 0,
        failure => failure,
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_WaitPidExitedNoHang(child: pid_t, exit_code: *mut c_int) -> pid_t {
    let mut status = 0;
    let ended = retry(|| libc::waitpid(child, &mut status, libc::WNOHANG));
    if ended > 0 {
        exit_code.write(if libc::WIFEXITED(status) { libc::WEXITSTATUS(status) } else { 128 + libc::WTERMSIG(status) });
    }
    ended
}

/// The portable signals have Linux's values.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Kill(process: pid_t, signal: c_int) -> c_int {
    libc::kill(process, signal)
}

/// -1 is also a priority, so only `errno` tells of failure.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetPriority(kind: u32, id: libc::id_t) -> c_int {
    set_errno(0);
    libc::getpriority(kind, id)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetPriority(kind: u32, id: libc::id_t, niceness: c_int) -> c_int {
    libc::setpriority(kind, id, niceness)
}

/// The mask is the first word of the system's set.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SchedGetAffinity(process: pid_t, mask: *mut usize) -> c_int {
    let mut set: libc::cpu_set_t = zeroed();
    let result = libc::sched_getaffinity(process, size_of_val(&set), &mut set);
    mask.write((&raw const set).cast::<usize>().read());
    result
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SchedSetAffinity(process: pid_t, mask: *const usize) -> c_int {
    libc::sched_setaffinity(process, size_of::<usize>(), mask.cast())
}
