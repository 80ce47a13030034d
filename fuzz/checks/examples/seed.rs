//! Writes the suite's small cases into a folder for each fuzz target, as literal inputs,
//! and a recipe on each side of each cap.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use plan_conformance_cases::Corpus;
use plan_conformance_generator::{Focus, Recipe};

const MAX_SEED_BYTES: usize = 4096;

fn main() -> Result<(), Box<dyn Error>> {
    let root = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: seed FOLDER")?);
    let corpus = Corpus::builtin()?;
    for case in corpus
        .cases()
        .iter()
        .filter(|it| !it.is_large() && !it.needs_file())
    {
        let mut bindings = case.bindings(case.id());
        bindings.set("wire", Vec::new());
        let body = case.body(None, &bindings)?;
        if case.profile().sibling().is_some() {
            let folder = root.join(case.profile().name().replace('-', "_"));
            if case.is_validation() && body.bytes.len() < MAX_SEED_BYTES {
                fs::create_dir_all(&folder)?;
                fs::write(folder.join(case.id().replace('/', "_")), body.bytes)?;
            }
            continue;
        }
        let (url, envelope) = (
            case.url(&body, &bindings)?,
            case.reference(&body, &bindings)?,
        );
        let body_target = match case.artifact_type() {
            "read_calls" => "read_bundle",
            "token_list" => "token_list",
            _ => "plan",
        };
        let url = url
            .strip_prefix("data:")
            .map_or(("url", &*url), |rest| ("data_uri", rest));
        let seeds = [
            (body_target, &body.bytes[..]),
            ("envelope", envelope.as_bytes()),
            (url.0, url.1.as_bytes()),
        ];
        for (target, text) in seeds.into_iter().filter(|it| it.1.len() < MAX_SEED_BYTES) {
            fs::create_dir_all(root.join(target))?;
            let file = root.join(target).join(case.id().replace('/', "_"));
            fs::write(file, [&[Recipe::LITERAL], text].concat())?;
        }
    }
    Ok(write_edges(&root.join("caps"))?)
}

/// One past a cap runs the same code as two past it, so coverage alone would not keep these.
fn write_edges(folder: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    for (twist, side) in (0..32).flat_map(|twist| [(twist, 0), (twist, 1)]) {
        let bytes = [0, twist, side];
        let name = Recipe::new(Focus::Caps, &bytes).twist();
        if name.ends_with("near-the-cap") {
            fs::write(folder.join(format!("edge-{name}-{side}")), bytes)?;
        }
    }
    Ok(())
}
