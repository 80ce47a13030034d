/// Makes text from a wallet safe to print on one line: at most `limit` characters of it, with
/// control and direction characters spelled out.
pub fn inert(text: &str, limit: usize) -> String {
    let mut shown = String::new();
    let mut characters = text.chars();
    for character in characters.by_ref().take(limit) {
        match character {
            '\\' | '"' | '\'' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    if characters.next().is_some() {
        shown.push('…');
    }
    shown
}

/// The lines of a text, each made inert. A long text keeps its two ends, since the end of a log
/// holds the cause of a crash.
pub fn inert_lines(text: &str) -> Vec<String> {
    const LINES_AT_EACH_END: usize = 20;
    const LINE_LIMIT: usize = 1000;

    let mut lines = text.lines();
    let start: Vec<_> = lines.by_ref().take(LINES_AT_EACH_END).collect();
    let end: Vec<_> = lines.by_ref().rev().take(LINES_AT_EACH_END).collect();
    let gap = lines.next().map(|_| "…");
    let shown = start.into_iter().chain(gap).chain(end.into_iter().rev());
    shown.map(|it| inert(it, LINE_LIMIT)).collect()
}

/// A name for a file, without its extension, that cannot lead out of a folder or need quoting in a
/// link. A plain name stays as it is. Any other gains a hash, which keeps names apart.
pub fn file_name(text: &str) -> String {
    const LIMIT: usize = 64;

    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && !"._".contains(it));
    let words = words
        .map(|it| it.trim_matches('.'))
        .filter(|it| !it.is_empty());
    let mut name = words.take(LIMIT).collect::<Vec<_>>().join("-");
    name.truncate(LIMIT);
    name.make_ascii_lowercase();
    if name == text && !name.is_empty() {
        return name;
    }
    // FNV-1a, since links must stay the same, and std's hashers may change with Rust's version.
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!("{name}_{:08x}", text.bytes().fold(0x811c_9dc5, step))
}
