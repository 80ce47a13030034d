//! The memory of an adapter and of every process that it has started. Only Linux tells.

use std::collections::BTreeSet;
use std::{fs, io};

/// A variable that each child gets with a value of its own. It finds a descendant that has left
/// both its parent and its process group, as a daemon does.
pub(crate) const MARK: &str = "PLAN_CONFORMANCE_CHILD";

/// The processes of one adapter, at one moment.
#[derive(Default)]
pub(crate) struct Usage {
    pub(crate) processes: BTreeSet<u32>,
    /// The sum of their resident memory.
    pub(crate) resident_bytes: u64,
    /// The sum of the peak of each.
    pub(crate) peak_bytes: u64,
}

/// `None` on a system that does not tell.
pub(crate) fn usage(leader: u32, mark: &str) -> io::Result<Option<Usage>> {
    if !cfg!(target_os = "linux") {
        return Ok(None);
    }
    let mark = format!("{MARK}={mark}");
    let mut ids = Vec::new();
    for entry in fs::read_dir("/proc")? {
        ids.extend(
            entry?
                .file_name()
                .to_str()
                .and_then(|it| it.parse::<u32>().ok()),
        );
    }
    // Ids are given out in a circle. In this order, a parent comes before its children.
    ids.sort_by_key(|it| it.wrapping_sub(leader));
    let mut usage = Usage::default();
    for id in ids {
        let Some(status) = read(id, "status")? else {
            continue;
        };
        let status = String::from_utf8_lossy(&status);
        let number = |name: &str| -> Option<u64> {
            let rest = status.lines().find_map(|line| line.strip_prefix(name))?;
            rest.split_whitespace().next()?.parse().ok()
        };
        let is_related = number("NSpgid:") == Some(leader.into())
            || number("PPid:").is_some_and(|it| usage.processes.contains(&(it as u32)));
        let is_marked = |environment: Vec<u8>| {
            environment
                .split(|&it| it == 0)
                .any(|it| it == mark.as_bytes())
        };
        if is_related || read(id, "environ")?.is_some_and(is_marked) {
            usage.processes.insert(id);
            usage.resident_bytes += number("VmRSS:").unwrap_or(0) << 10;
            usage.peak_bytes += number("VmHWM:").unwrap_or(0) << 10;
        }
    }
    Ok(Some(usage))
}

/// `None` for a process that has ended, or is another user's.
fn read(id: u32, file: &str) -> io::Result<Option<Vec<u8>>> {
    const OUT_OF_DESCRIPTORS: [i32; 2] = [23, 24];
    match fs::read(format!("/proc/{id}/{file}")) {
        Err(cause)
            if cause
                .raw_os_error()
                .is_some_and(|it| OUT_OF_DESCRIPTORS.contains(&it)) =>
        {
            Err(cause)
        }
        other => Ok(other.ok()),
    }
}
