//! The limits that a container sets, through Linux's control groups of either version.

use super::physical_memory;
use alloc::ffi::CString;
use alloc::string::String;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

type Read<'a> = &'a dyn Fn(&[&str]) -> Option<String>;
type ReadInGroup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The processor time that the process gets, in whole processors.
pub(super) fn processor_quota() -> Option<u32> {
    quota(&read)
}

/// The bytes that the process may use, if that is less than the machine has.
pub fn container_memory() -> Option<usize> {
    /// 0 until it has been read.
    static LIMIT: AtomicUsize = AtomicUsize::new(0);
    if LIMIT.load(Relaxed) == 0 {
        LIMIT.store(memory_limit(&read).unwrap_or(usize::MAX), Relaxed);
    }
    Some(LIMIT.load(Relaxed)).filter(|&limit| limit < physical_memory())
}

pub fn container_memory_in_use() -> Option<usize> {
    container_memory()?;
    groups(&read, "memory", |file| number(&file("/memory.current").or_else(|| file("/memory.usage_in_bytes"))?))
        .first()
        .copied()
}

fn quota(read: Read<'_>) -> Option<u32> {
    let quotas = groups(read, "cpu", |file| {
        let limit =
            file("/cpu.max").or_else(|| Some(file("/cpu.cfs_quota_us")? + " " + &file("/cpu.cfs_period_us")?))?;
        let (time, period) = limit.split_once(' ')?;
        Some(number(time)?.div_ceil(number(period).filter(|&period| period != 0)?))
    });
    quotas.into_iter().min()?.try_into().ok()
}

fn memory_limit(read: Read<'_>) -> Option<usize> {
    groups(read, "memory", |file| number(&file("/memory.max").or_else(|| file("/memory.limit_in_bytes"))?))
        .into_iter()
        .min()
}

/// What `setting` finds in the files of the process's group, and of each group around that. A container often has its
/// own group mounted as the outermost.
fn groups(read: Read<'_>, controller: &str, setting: fn(ReadInGroup<'_>) -> Option<usize>) -> Vec<usize> {
    let (mut found, memberships) = (Vec::new(), read(&["/proc/self/cgroup"]).unwrap_or_default());
    for (controllers, group) in memberships.lines().filter_map(|line| line.split_once(':')?.1.split_once(':')) {
        let mount = match controllers {
            "" => ["/sys/fs/cgroup", ""],
            _ if controllers.split(',').any(|other| other == controller) => ["/sys/fs/cgroup/", controller],
            _ => continue,
        };
        let outwards =
            core::iter::successors(Some(group.trim_end_matches('/')), |group| Some(group.rsplit_once('/')?.0));
        found.extend(outwards.filter_map(|group| setting(&|file| read(&[mount[0], mount[1], group, file]))));
    }
    found
}

fn number(text: &str) -> Option<usize> {
    text.trim_ascii().parse().ok()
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
    fn reader(files: &[(&str, &str)]) -> impl Fn(&[&str]) -> Option<String> {
        |path| files.iter().find(|(name, _)| *name == path.concat()).map(|(_, text)| text.to_string())
    }

    fn quota(files: &[(&str, &str)]) -> Option<u32> {
        super::quota(&reader(files))
    }

    #[test]
    fn memory_is_limited_by_the_tightest_group_around_the_process() {
        let limit = |files: &[(&str, &str)]| super::memory_limit(&reader(files));
        let (groups, own) = (("/proc/self/cgroup", "0::/pod/job\n"), ("/sys/fs/cgroup/pod/job/memory.max", "max\n"));
        assert_eq!(limit(&[groups, own]), None);
        assert_eq!(
            limit(&[groups, own, ("/sys/fs/cgroup/pod/memory.max", "700\n"), ("/sys/fs/cgroup/memory.max", "900\n")]),
            Some(700)
        );
        let groups = ("/proc/self/cgroup", "4:memory:/docker/a\n");
        assert_eq!(limit(&[groups, ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "500\n")]), Some(500));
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
