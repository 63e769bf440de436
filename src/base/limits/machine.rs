//! How much memory and address space the system allows.

use std::path::Path;
use std::sync::LazyLock;

/// For a system that does not say how much it has.
const ASSUMED_LIMIT: u64 = 8 << 30;

/// Three quarters of what the machine and the process's control groups allow. It is looked up when first
/// needed, which a short run never does.
pub fn default_memory() -> u64 {
    static MEMORY: LazyLock<Option<u64>> =
        LazyLock::new(|| allowed(|path| std::fs::read_to_string(path).ok()));
    MEMORY.map_or(ASSUMED_LIMIT, |bytes| bytes / 4 * 3)
}

/// The process's limit on address space, or on the writable part of it, if it has one.
#[cfg(target_os = "linux")]
pub fn address_space() -> Option<u64> {
    static LIMIT: LazyLock<Option<u64>> = LazyLock::new(|| {
        let limit = |resource| {
            let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
            // SAFETY: it only writes to `limit`.
            unsafe { libc::getrlimit(resource, &mut limit) };
            Some(limit.rlim_cur).filter(|&bytes| bytes != libc::RLIM_INFINITY)
        };
        [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().filter_map(limit).min()
    });
    *LIMIT
}

#[cfg(not(target_os = "linux"))]
pub fn address_space() -> Option<u64> {
    None
}

pub fn address_space_left() -> u64 {
    let mapped = || memory_stats::memory_stats().map_or(0, |stats| stats.virtual_mem as u64);
    address_space().map_or(u64::MAX, |limit| limit.saturating_sub(mapped()))
}

/// Whether the system would give this much writable address space.
#[cfg(unix)]
pub fn can_map(bytes: usize) -> bool {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
    // SAFETY: the mapping is new, and is removed at once.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), bytes, access, kind, -1, 0);
        start != libc::MAP_FAILED && libc::munmap(start, bytes) == 0
    }
}

#[cfg(not(unix))]
pub fn can_map(bytes: usize) -> bool {
    let mut block = Vec::<u8>::new();
    std::hint::black_box(&mut block).try_reserve_exact(bytes).is_ok()
}

/// The least of the limits that Linux shows in the files that `read` gives.
fn allowed(read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
    let machine = read(Path::new("/proc/meminfo"))?;
    let total = machine.lines().find_map(|line| line.strip_prefix("MemTotal:")?.strip_suffix("kB"))?;
    let mut least = total.trim().parse::<u64>().ok()? << 10;
    for line in read(Path::new("/proc/self/cgroup")).unwrap_or_default().lines() {
        let (root, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("/sys/fs/cgroup", "memory.max", group),
            [_, "memory", group] => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
            _ => continue,
        };
        // A group is also bound by those above it, and a container sees its own as the root.
        let limit = |group: &Path| read(&Path::new(root).join(group).join(file))?.trim().parse().ok();
        least = Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit).fold(least, u64::min);
    }
    Some(least)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed_by(files: &[(&str, &str)]) -> Option<u64> {
        let machine = [("/proc/meminfo", "MemTotal:       8 kB\nMemFree:        1 kB\n")];
        allowed(|path| Some(machine.iter().chain(files).find(|file| path == file.0)?.1.to_owned()))
    }

    #[test]
    fn the_tightest_limit_counts() {
        assert_eq!(allowed(|_| None), None);
        assert_eq!(allowed_by(&[]), Some(8192));
        let nested = [
            ("/proc/self/cgroup", "0::/job/step\n"),
            ("/sys/fs/cgroup/job/step/memory.max", "max\n"),
            ("/sys/fs/cgroup/job/memory.max", "5000\n"),
        ];
        assert_eq!(allowed_by(&nested), Some(5000));
        let container = |limit| {
            [
                ("/proc/self/cgroup", "4:memory:/box\n1:cpu:/\n"),
                ("/sys/fs/cgroup/memory/memory.limit_in_bytes", limit),
            ]
        };
        assert_eq!(allowed_by(&container("3000\n")), Some(3000));
        assert_eq!(allowed_by(&container("9223372036854771712\n")), Some(8192));
    }
}
