//! `plan-conformance init`: an adapter and a workflow to start from.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use plan_conformance_harness::driver::{RunError, SUCCESS};
use plan_conformance_reports::destination::write_new;

use crate::error::cannot;

const WORKFLOW: &str = ".github/workflows/conformance.yml";

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../templates/", $name))
    };
}

#[derive(clap::Args)]
#[command(after_help = "If one of the files exists, it writes none.")]
pub(crate) struct Init {
    /// The wallet's language
    #[arg(ignore_case = true)]
    language: Language,

    /// The root of the wallet's repository
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Rust,
    #[value(alias = "ts")]
    Typescript,
    #[value(alias = "py")]
    Python,
}

/// What `init` writes and says for one language.
struct Starter {
    /// Each file's path and template.
    files: &'static [(&'static str, &'static str)],
    /// The workflow's steps, which install the suite and run it.
    steps: &'static str,
    /// What to do before the first run.
    preparation: &'static str,
    program: &'static str,
    adapter: &'static str,
}

impl Language {
    fn starter(self) -> Starter {
        match self {
            Self::Rust => Starter {
                files: &[
                    // Under their own names, cargo would leave these out of our package.
                    ("conformance/Cargo.toml", template!("rust/Cargo.toml.in")),
                    ("conformance/.gitignore", "/target\n"),
                    ("conformance/src/main.rs", template!("rust/main.rs")),
                    ("conformance/src/wallet.rs", template!("rust/wallet.rs")),
                ],
                steps: template!("rust/steps.yml"),
                preparation: "Put the suite's source in conformance/vendor/plan-conformance, as a git \
                    submodule or a copy. Then build the adapter:\n\n    \
                    cargo build --release --manifest-path conformance/Cargo.toml",
                program: "plan-conformance",
                adapter: "conformance/target/release/adapter",
            },
            Self::Typescript => Starter {
                files: &[
                    (
                        "conformance/adapter.mts",
                        template!("typescript/adapter.mts"),
                    ),
                    ("conformance/wallet.mts", template!("typescript/wallet.mts")),
                ],
                steps: concat!(template!("typescript/steps.yml"), template!("commands.yml")),
                preparation: "The adapter needs the npm package plan-conformance in your project, \
                    and tsx:\n\n    npm install --save-dev tsx",
                // Without the flag, npx would fetch and run whatever has that name in the registry.
                program: "npx --no-install plan-conformance",
                adapter: "node --import tsx conformance/adapter.mts",
            },
            Self::Python => Starter {
                files: &[
                    ("conformance/adapter.py", template!("python/adapter.py")),
                    ("conformance/wallet.py", template!("python/wallet.py")),
                ],
                steps: concat!(template!("python/steps.yml"), template!("commands.yml")),
                preparation: "The adapter needs the wheel of plan-conformance in your environment. \
                    The workflow takes it from conformance/vendor/, so put a copy there.",
                program: "plan-conformance",
                adapter: "python conformance/adapter.py",
            },
        }
    }
}

impl Init {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        let starter = self.language.starter();
        let workflow = [
            template!("workflow.yml"),
            starter.steps,
            template!("upload.yml"),
        ]
        .concat();
        let templates = starter
            .files
            .iter()
            .copied()
            .chain([(WORKFLOW, &*workflow)]);
        let files = Vec::from_iter(templates.map(|(name, text)| (name, starter.fill(text))));
        write_all(&self.folder, &files)?;

        let mut said = String::new();
        for (name, _) in &files {
            let _ = writeln!(said, "Wrote {name}");
        }
        crate::print(said + "\n" + &starter.fill(template!("next-steps.txt"))).map(|()| SUCCESS)
    }
}

impl Starter {
    fn fill(&self, template: &str) -> String {
        template
            .replace("@VERSION@", env!("CARGO_PKG_VERSION"))
            .replace("@PREPARATION@", self.preparation)
            .replace("@PROGRAM@", self.program)
            .replace("@ADAPTER@", self.adapter)
    }
}

/// Writes all of the files, or none.
fn write_all(root: &Path, files: &[(&str, String)]) -> Result<(), RunError> {
    let paths = Vec::from_iter(files.iter().map(|it| root.join(it.0)));
    if let Some(path) = paths.iter().find(|it| it.symlink_metadata().is_ok()) {
        return Err(cannot("write", path, "it exists, so nothing was written"));
    }
    for (done, (path, (_, text))) in paths.iter().zip(files).enumerate() {
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        if let Err(cause) = folder.and_then(|()| write_new(path, text.as_bytes())) {
            for written in &paths[..done] {
                let _ = fs::remove_file(written);
            }
            return Err(cannot("write", path, cause));
        }
    }
    Ok(())
}
