//! The manual's commands run, its Rust is that of tested files, and its links lead somewhere.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{PROGRAM, Ran};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap();
    let paths = docs.map(|it| it.unwrap().path());
    (paths.chain([root().join("README.md")]))
        .filter(|it| it.extension().is_some_and(|it| it == "md"))
        .map(|it| (it.clone(), fs::read_to_string(it).unwrap()))
        .collect()
}

pub(crate) fn snippets<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let blocks = page.split("```").skip(1).step_by(2);
    let own = blocks.filter_map(|it| it.strip_prefix(language)?.strip_prefix('\n'));
    own.collect()
}

/// A folder with what the guides take the reader to have.
fn readers_folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let read = |path: &str| fs::read_to_string(root().join(path)).unwrap();
    let example = |guide: &str| snippets(&read(guide), "json")[0].to_owned();
    let script = |arguments: &str| format!("#!/bin/sh\nexec '{PROGRAM}' {arguments}\n");
    for (name, text) in [
        ("my-adapter", script("adapter")),
        ("my-producer", script("serve --stdio")),
        ("my-cases/mine.json", example("docs/cases.md")),
        ("findings/found.json", example("docs/cases.md")),
        ("calls.json", example("docs/producers.md")),
        ("plan.json", read("examples/producer/plan.json")),
    ] {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    folder
}

#[test]
fn commands_of_each_page_succeed_in_their_order() {
    // Filters add up, so this one shortens only the runs that have none. A trace takes one case.
    let prelude = format!(
        r#"plan-conformance() {{
            case $* in
                run\ --no-builtin* | run*--trace*) '{PROGRAM}' "$@" ;;
                run*) '{PROGRAM}' run plan/quantity/hex "${{@:2}}" ;;
                *) '{PROGRAM}' "$@" ;;
            esac
        }}"#
    );
    let mut count = 0;
    for (path, page) in pages() {
        // scripts/test runs the example adapters.
        let is_ours = |line: &&str| {
            let adapter = line.split_once(" -- ").map(|it| it.1);
            ["plan-conformance ", "cp ", "source "]
                .iter()
                .any(|it| line.starts_with(it))
                && adapter.is_none_or(|it| it.starts_with("./my-"))
        };
        let lines = snippets(&page, "sh").into_iter().flat_map(str::lines);
        let lines: Vec<_> = lines.filter(is_ours).collect();
        count += lines.len();
        let script = lines.join("\n").replace("--seconds 600", "--seconds 1");
        let folder = readers_folder();
        let output = Command::new("bash")
            .args(["-exc", &format!("{prelude}\n{script}")])
            .current_dir(folder.path())
            .output();
        println!("{}", path.display());
        Ran::of(output.unwrap(), None).ended(0);
    }
    assert!(count > 20, "only {count} commands were found");
}

#[test]
fn rust_snippets_stand_in_tested_files() {
    let files = [
        "examples/rust/tests/conformance.rs",
        "examples/rust/fuzz/plan.rs",
        "examples/rust/fuzz/reference.rs",
    ];
    let sources = files.map(|it| fs::read_to_string(root().join(it)).unwrap());
    for (path, page) in pages() {
        for snippet in snippets(&page, "rust") {
            let is_tested = sources.iter().any(|it| it.contains(snippet));
            assert!(is_tested, "{}:\n{snippet}", path.display());
        }
    }
}

#[test]
fn links_lead_to_files_and_headings() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase();
        (words.replace(' ', "-"))
            .replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    for (path, page) in pages() {
        let prose: String = page.split("```").step_by(2).collect();
        let links = prose
            .split("](")
            .skip(1)
            .filter_map(|it| it.split(')').next());
        for link in links.filter(|it| !it.starts_with("https://")) {
            let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => path.clone(),
                _ => path.parent().unwrap().join(file),
            };
            assert!(target.exists(), "{}: {link}", path.display());
            if !fragment.is_empty() {
                let text = fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|it| it.starts_with('#'));
                let is_there = headings.any(|it| anchor(it) == fragment);
                assert!(is_there, "{}: {link}", path.display());
            }
        }
    }
}

#[test]
fn cases_that_the_guides_name_exist() {
    let corpus = plan_conformance_cases::Corpus::builtin().unwrap();
    let is_id = |text: &&str| {
        let topic = text
            .split_once('/')
            .filter(|it| it.1.contains('/') && !it.1.starts_with("fuzz/"));
        topic.is_some_and(|it| it.0.parse::<plan_conformance_cases::Profile>().is_ok())
    };
    for (path, page) in pages() {
        for id in page.split('`').filter(is_id) {
            let exists = corpus.cases().iter().any(|it| it.id().starts_with(id));
            assert!(exists, "{} names {id}", path.display());
        }
    }
}
