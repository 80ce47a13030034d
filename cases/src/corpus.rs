use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use include_dir::{Dir, File, include_dir};
use walkdir::WalkDir;

use crate::topic::{self, Loaded};
use crate::{Case, CaseError, Level, Standard};

static BUILTIN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/corpus");

const MAX_FILE_BYTES: u64 = 64 << 20;

/// The fetch that each child of a run makes before it gets any network case.
pub fn control_fetch() -> &'static Case {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        topic::load("cases/control.json", include_bytes!("../control.json"))
            .expect("it is valid")
            .cases
    });
    &CASES[0]
}

/// A set of cases, ordered by profile and topic.
#[derive(Debug, Default)]
pub struct Corpus {
    cases: Vec<Case>,
    positions: HashMap<String, usize>,
}

impl Corpus {
    /// The suite's own cases.
    ///
    /// # Errors
    /// Fails only in a checkout whose case files have been edited into a bad state.
    pub fn builtin() -> Result<Self, CaseError> {
        Self::embedded(&BUILTIN)
    }

    fn embedded(folder: &Dir<'_>) -> Result<Self, CaseError> {
        let mut files = Vec::new();
        for file in files_below(folder) {
            let name = format!("cases/corpus/{}", file.path().display());
            files.push(topic::load(&name, file.contents())?);
        }
        Self::default().with(files, true)
    }

    /// Adds the cases of every `.json` file in `folder` and below it.
    ///
    /// # Errors
    /// Names the file and the place of the first fault. A folder with no case is one.
    pub fn with_folder(self, folder: &Path) -> Result<Self, CaseError> {
        let mut files = Vec::new();
        // Editors and archivers leave hidden files that are not cases.
        let shown = |it: &walkdir::DirEntry| {
            it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".")
        };
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(shown) {
            let entry = entry.map_err(|cause| CaseError::new(folder.display(), cause))?;
            let path = entry.path();
            let is_json = path
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("json"));
            if !is_json || !entry.file_type().is_file() {
                continue;
            }
            let failed = |cause: std::io::Error| CaseError::new(path.display(), cause);
            if fs::metadata(path).map_err(failed)?.len() > MAX_FILE_BYTES {
                return Err(CaseError::new(
                    path.display(),
                    "a case file is at most 64 MiB",
                ));
            }
            let bytes = fs::read(path).map_err(failed)?;
            files.push(topic::load(&path.display().to_string(), &bytes)?);
        }
        if files.iter().all(Loaded::is_empty) {
            return Err(CaseError::new(
                folder.display(),
                "it has no .json file with cases",
            ));
        }
        self.with(files, false)
    }

    /// The cases of one file, which is called `name` in messages.
    #[doc(hidden)]
    pub fn of_file(name: &str, text: &str) -> Result<Self, CaseError> {
        Self::default().with(vec![topic::load(name, text.as_bytes())?], false)
    }

    /// Every case.
    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// The case with this id.
    pub fn get(&self, id: &str) -> Option<&Case> {
        self.positions
            .get(id)
            .map(|&position| &self.cases[position])
    }

    fn with(mut self, mut files: Vec<Loaded>, is_builtin: bool) -> Result<Self, CaseError> {
        let count = self.cases.len();
        files
            .iter_mut()
            .for_each(|it| self.cases.append(&mut it.cases));
        let written = self.cases.len();
        for file in &files {
            let reused = file.reused(&self.cases[..written])?;
            self.cases.extend(reused);
        }
        self.cases[count..]
            .iter_mut()
            .for_each(|it| it.is_builtin = is_builtin);
        // Topics that hold only good input come first, since their failures explain the others'.
        let with_twins = self.cases.iter().filter(|it| it.spec.twin.is_some());
        let harder: HashSet<_> = with_twins.map(|it| it.topic.name.clone()).collect();
        self.cases.sort_by_cached_key(|it| {
            (
                it.profile(),
                harder.contains(&it.topic.name),
                it.topic.name.clone(),
            )
        });
        self.positions.clear();
        for (position, case) in self.cases.iter().enumerate() {
            if let Some(earlier) = self.positions.insert(case.id.clone(), position) {
                let file = &self.cases[earlier].topic.file;
                return Err(case.error("name", format!("{file} has this id too")));
            }
        }
        for position in 0..self.cases.len() {
            let case = &self.cases[position];
            if let Some(id) = case.after().iter().find(|it| self.get(it).is_none()) {
                return Err(case.error("after", format!("there is no case `{id}`")));
            }
            self.cases[position].twin = self.twin_of(case)?;
        }
        Ok(self)
    }

    fn twin_of(&self, case: &Case) -> Result<Option<String>, CaseError> {
        let mut refusing = Standard::ALL.iter().filter(|&&it| case.expects_refusal(it));
        let Some(name) = &case.spec.twin else {
            return match refusing.next() {
                Some(_) => Err(case.error("twin", "a case that expects a refusal needs one")),
                None => Ok(None),
            };
        };
        let id = match name.contains('/') {
            true => name.clone(),
            false => format!("{}/{name}", case.topic.name),
        };
        let same_variant = case
            .variant
            .as_ref()
            .and_then(|it| self.get(&format!("{id}-{it}")));
        let twin = same_variant.or_else(|| self.get(&id));
        let twin = twin.ok_or_else(|| case.error("twin", format!("there is no case `{id}`")))?;
        for &standard in Standard::ALL {
            let Some(level) = case.level(standard).filter(|&it| it != Level::Open) else {
                continue;
            };
            // A user's file must still load after a release has lowered the twin that it names.
            let when_written = twin.level_in_release(standard, case.since());
            let levels = [
                twin.level(standard),
                when_written.filter(|_| !case.is_builtin),
            ];
            // A wallet that may refuse the twin would be called inconclusive for doing so.
            if twin.expects_refusal(standard) || levels.iter().flatten().all(|&it| it > level) {
                let cause = format!(
                    "under {standard}, `{}` must be accepted at level {level} or higher",
                    twin.id
                );
                return Err(case.error("twin", cause));
            }
        }
        Ok(Some(twin.id.clone()))
    }
}

fn files_below<'a>(folder: &Dir<'a>) -> Vec<&'a File<'a>> {
    let deeper = folder.dirs().flat_map(files_below);
    folder.files().chain(deeper).collect()
}

#[cfg(test)]
mod tests {
    use include_dir::DirEntry;

    use super::*;

    macro_rules! file_of {
        ($topic:literal) => {
            DirEntry::File(File::new(
                "cases.json",
                concat!(
                    r#"{"format":1,"since":"0.1.0","base":"minimal","topic":""#,
                    $topic,
                    r#"","cases":[{"name":"a","rule":"plan.shape","why":"","expect":"accept"}]}"#
                )
                .as_bytes(),
            ))
        };
    }

    #[test]
    fn built_in_files_are_loaded_at_every_depth() {
        const INNER: Dir<'_> = Dir::new("plan/inner", &[file_of!("plan/two")]);
        const PLAN: Dir<'_> = Dir::new("plan", &[file_of!("plan/one"), DirEntry::Dir(INNER)]);
        const ROOT: Dir<'_> = Dir::new("", &[file_of!("plan/zero"), DirEntry::Dir(PLAN)]);
        let corpus = Corpus::embedded(&ROOT).unwrap();
        let ids = Vec::from_iter(corpus.cases().iter().map(Case::id));
        assert_eq!(ids, ["plan/one/a", "plan/two/a", "plan/zero/a"]);
    }
}
