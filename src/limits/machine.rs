//! How much memory a run may use when it is given no limit.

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
