//! The harness keeps the shape that docs/architecture.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A module may import only those before it.
const LAYERS: [&str; 14] = [
    "console",
    "error",
    "trace",
    "outcome",
    "interrupt",
    "process",
    "judge",
    "wallet",
    "anvil",
    "env",
    "play",
    "run",
    "fuzzing",
    "suite",
];

/// The code of each module outside its tests and comments, by its path, such as `run::exit`.
fn modules() -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = BTreeMap::new();
    for entry in walkdir::WalkDir::new(&root) {
        let file = entry.unwrap().into_path();
        let name = file.strip_prefix(&root).unwrap().to_str().unwrap();
        let Some(name) = name
            .strip_suffix(".rs")
            .filter(|&it| it != "lib" && !it.ends_with("tests"))
        else {
            continue;
        };
        let text = fs::read_to_string(&file).unwrap();
        let lines = text.lines().take_while(|&it| it != "mod tests {");
        let code = Vec::from_iter(lines.filter(|it| !it.trim_start().starts_with("//")));
        modules.insert(
            name.trim_end_matches("/mod").replace('/', "::"),
            code.join("\n"),
        );
    }
    modules
}

fn parent(module: &str) -> Option<&str> {
    module.rsplit_once("::").map(|it| it.0)
}

/// The modules that `module` names by `crate::` or `super::`, and those that it declares.
fn imports<'a>(module: &str, modules: &'a BTreeMap<String, String>) -> BTreeSet<&'a str> {
    let code = &modules[module];
    let above = parent(module).map_or(String::new(), |it| format!("{it}::"));
    let is_in_path = |it: char| it.is_alphanumeric() || "_:".contains(it);
    let mut paths = Vec::new();
    for (keyword, base) in [("crate::", ""), ("super::", &*above)] {
        for rest in code.split(keyword).skip(1) {
            let (stem, rest) = rest.split_at(rest.find(|it| !is_in_path(it)).unwrap());
            let group = rest
                .strip_prefix('{')
                .map_or("", |it| it.split(';').next().unwrap());
            let leaves = group
                .split(|it| !is_in_path(it))
                .filter(|it| !it.is_empty());
            paths.extend(leaves.map(|leaf| format!("{base}{stem}{leaf}")));
            paths.extend(group.is_empty().then(|| format!("{base}{stem}")));
        }
    }
    let file_of = |path: &String| {
        let mut prefixes = std::iter::successors(Some(&**path), |it| parent(it));
        prefixes
            .find_map(|it| modules.get_key_value(it))
            .map(|it| &**it.0)
    };
    let children = modules.keys().filter(|it| parent(it) == Some(module));
    paths
        .iter()
        .filter_map(file_of)
        .chain(children.map(String::as_str))
        .collect()
}

fn layer(module: &str) -> usize {
    let top = module.split("::").next().unwrap();
    LAYERS
        .iter()
        .position(|&it| it == top)
        .unwrap_or_else(|| panic!("`{top}` is not in LAYERS"))
}

#[test]
fn no_module_imports_a_higher_layer() {
    let modules = modules();
    for module in modules.keys() {
        for imported in imports(module, &modules) {
            assert!(
                layer(imported) <= layer(module),
                "{module} imports {imported}"
            );
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let modules = modules();
    let mut left = BTreeMap::from_iter(modules.keys().map(|it| (&**it, imports(it, &modules))));
    assert!(left["run::runner"].contains("judge::twin"));
    // Takes away one file after another that imports none of those that are left.
    while let Some((&file, _)) = left
        .iter()
        .find(|it| !it.1.iter().any(|it| left.contains_key(it)))
    {
        left.remove(file);
    }
    assert!(left.is_empty(), "a circle is among {:?}", left.keys());
}

#[test]
fn judges_do_no_io_and_name_no_rule() {
    let modules = modules();
    let is_judge = |it: &&String| it.starts_with("judge") || it.ends_with("::release");
    for judge in modules.keys().filter(is_judge) {
        let rules = plan_conformance_cases::rules()
            .iter()
            .map(|it| format!("\"{}\"", it.id));
        let io = [
            "std::fs",
            "std::io",
            "std::time",
            "std::env",
            "std::thread",
            "tokio",
            "crate::wallet",
            "crate::anvil",
            "crate::env",
        ];
        for word in rules.chain(io.map(String::from)) {
            assert!(!modules[judge].contains(&word), "{judge} has {word}");
        }
    }
}

#[test]
fn only_their_own_modules_name_the_sibling_contracts() {
    let core = modules()
        .into_iter()
        .filter(|it| !it.0.starts_with("play::siblings"));
    for (module, code) in core {
        let code = code.to_lowercase().replace(['_', '-'], "");
        for sibling in plan_conformance_adapter::Sibling::ALL {
            assert!(
                !code.contains(&sibling.name().replace('-', "")),
                "{module} names {sibling:?}"
            );
        }
    }
}
