use plan_conformance_cases::abridge;

/// More marks than this on one letter can cover the lines around it.
const MAX_MARKS: usize = 4;

/// What CI systems obey anywhere in a line of a log.
const COMMANDS: [&str; 3] = ["##[", "##vso[", "##teamcity["];

/// Makes text from a wallet safe to print on one line: at most `limit` characters of it, with
/// control and direction characters spelled out, and no command for a CI system.
pub fn inert(text: &str, limit: usize) -> String {
    let mut shown = String::with_capacity(text.len().min(limit));
    let mut characters = text.chars();
    // A mark at the start would join a letter of ours.
    let mut marks = MAX_MARKS;
    for character in characters.by_ref().take(limit) {
        if matches!(character, ' '..='~') {
            shown.push(character);
            marks = 0;
        } else if is_visible_mark(character) && marks < MAX_MARKS {
            shown.push(character);
            marks += 1;
        } else {
            let escaped = character.escape_debug();
            marks = if escaped.len() == 1 { 0 } else { MAX_MARKS };
            shown.extend(escaped);
        }
    }
    if characters.next().is_some() {
        shown.push('…');
    }
    without_commands(shown)
}

/// Like [`inert`], but a long text keeps its two ends. A library's message often ends with the cause.
pub fn inert_ends(text: &str, limit: usize) -> String {
    inert(&abridge(text, limit), usize::MAX)
}

/// Whether the character is a combining mark that shows, as the vowels of Hindi and Thai are.
fn is_visible_mark(character: char) -> bool {
    let is_invisible = matches!(
        character,
        '\u{34f}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}'
    );
    // std escapes a mark only at the start of a string.
    let is_plain_after_letter = || format!("a{character}").escape_debug().count() == 2;
    character.escape_debug().len() > 1 && !is_invisible && is_plain_after_letter()
}

fn without_commands(mut line: String) -> String {
    // GitHub obeys `::name::value` at the start of a line, after any white space.
    let rest = line.trim_start().strip_prefix("::");
    if rest.is_some_and(|it| it.contains("::")) {
        line = line.replacen("::", "\\u{3a}:", 1);
    }
    if line.contains("##") {
        for command in COMMANDS {
            line = line.replace(command, &command.replacen("##", "#\\u{23}", 1));
        }
    }
    line
}

/// Such as `1 case` or `2 cases`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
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
    shown.map(|it| inert_ends(it, LINE_LIMIT)).collect()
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
