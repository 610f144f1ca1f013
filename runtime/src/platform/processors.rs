//! How many processors the process may use.

use alloc::ffi::CString;
use alloc::string::String;
use alloc::vec::Vec;

/// Those that it may be scheduled on, or fewer when its control group has a smaller quota.
pub fn processor_count() -> u32 {
    // SAFETY: all zeros is an empty set, and its size is passed with it.
    let allowed = unsafe {
        let mut set = core::mem::zeroed();
        match libc::sched_getaffinity(0, size_of_val(&set), &mut set) {
            0 => libc::CPU_COUNT(&set) as u32,
            _ => libc::sysconf(libc::_SC_NPROCESSORS_ONLN) as u32,
        }
    };
    quota(read).map_or(allowed, |quota| quota.clamp(1, allowed))
}

/// The processor time that the control group gets, in whole processors.
fn quota(read: impl Fn(&[&str]) -> Option<String>) -> Option<u32> {
    let groups = read(&["/proc/self/cgroup"])?;
    let number = |text: &str| text.trim_ascii().parse::<u32>().ok();
    groups.lines().find_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        // A container often has its own group mounted as the root.
        let read_in = |mount, file| read(&[mount, group, file]).or_else(|| read(&[mount, file]));
        let (time, period) = if controllers.is_empty() {
            let limit = read_in("/sys/fs/cgroup", "/cpu.max")?;
            let (time, period) = limit.split_once(' ')?;
            (number(time)?, number(period)?)
        } else if controllers.split(',').any(|controller| controller == "cpu") {
            let setting = |file| number(&read_in("/sys/fs/cgroup/cpu", file)?);
            (setting("/cpu.cfs_quota_us")?, setting("/cpu.cfs_period_us")?)
        } else {
            return None;
        };
        (period != 0).then(|| time.div_ceil(period))
    })
}

/// The text of the small file whose path has these parts.
fn read(path: &[&str]) -> Option<String> {
    let path = CString::new(path.concat()).ok()?;
    let mut text: Vec<u8> = alloc::vec![0; 4096];
    // SAFETY: the path is terminated, and the pointer and length describe `text`.
    let length = unsafe {
        let file = libc::open(path.as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC);
        if file < 0 {
            return None;
        }
        let length = libc::read(file, text.as_mut_ptr().cast(), text.len());
        libc::close(file);
        length
    };
    text.truncate(length.try_into().ok()?);
    String::from_utf8(text).ok()
}

#[cfg(test)]
mod tests {
    fn quota(files: &[(&str, &str)]) -> Option<u32> {
        super::quota(|path| files.iter().find(|(name, _)| *name == path.concat()).map(|(_, text)| text.to_string()))
    }

    #[test]
    fn a_quota_is_rounded_up_to_whole_processors() {
        let groups = ("/proc/self/cgroup", "0::/job\n");
        assert_eq!(quota(&[groups, ("/sys/fs/cgroup/job/cpu.max", "150000 100000\n")]), Some(2));
        assert_eq!(quota(&[groups, ("/sys/fs/cgroup/cpu.max", "300000 100000\n")]), Some(3));
        assert_eq!(quota(&[groups, ("/sys/fs/cgroup/job/cpu.max", "max 100000\n")]), None);
    }

    #[test]
    fn version_1_groups_are_read_too() {
        let groups = ("/proc/self/cgroup", "3:cpuset:/a\n2:cpu,cpuacct:/b\n");
        let period = ("/sys/fs/cgroup/cpu/b/cpu.cfs_period_us", "100000\n");
        assert_eq!(quota(&[groups, period, ("/sys/fs/cgroup/cpu/b/cpu.cfs_quota_us", "50000\n")]), Some(1));
        assert_eq!(quota(&[groups, period, ("/sys/fs/cgroup/cpu/b/cpu.cfs_quota_us", "-1\n")]), None);
    }
}
