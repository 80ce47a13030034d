use std::fs;

/// The sum of the peak resident memory of each process in the group that `leader` leads.
///
/// Only Linux tells. The group covers an adapter that is started through a wrapper.
pub(crate) fn peak_bytes(leader: u32) -> Option<u64> {
    let number = |status: &str, name: &str| -> Option<u64> {
        let rest = status.lines().find_map(|line| line.strip_prefix(name))?;
        rest.split_whitespace().next()?.parse().ok()
    };
    let processes = fs::read_dir("/proc").ok()?.flatten();
    processes
        .filter(|it| {
            it.file_name()
                .as_encoded_bytes()
                .iter()
                .all(u8::is_ascii_digit)
        })
        .filter_map(|it| fs::read_to_string(it.path().join("status")).ok())
        .filter(|status| number(status, "NSpgid:") == Some(leader.into()))
        .filter_map(|status| Some(number(&status, "VmHWM:")? << 10))
        .reduce(u64::saturating_add)
}
