//! The folder of a site. A list in it names the files that are ours, so that a rebuild removes
//! exactly those that it no longer writes, and leaves a `CNAME` or a `.git` alone.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path};

use plan_conformance_reports::write_atomically;

use crate::{SiteError, parallel};

const LIST: &str = ".plan-conformance-site";

pub(crate) struct Folder<'a> {
    root: &'a Path,
    earlier: String,
}

impl<'a> Folder<'a> {
    /// Checks that `root` is absent, empty or an earlier site.
    pub(crate) fn open(root: &'a Path) -> Result<Self, SiteError> {
        let earlier = match fs::read_dir(root).map(|mut it| it.next().is_none()) {
            Ok(true) => String::new(),
            Ok(false) => {
                fs::read_to_string(root.join(LIST)).map_err(|_| SiteError::Foreign(root.into()))?
            }
            Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
            Err(cause) => return Err(failed(root)(cause)),
        };
        Ok(Self { root, earlier })
    }

    /// Makes `files`, each at its relative path, the only files of ours.
    pub(crate) fn replace<T: Sync>(
        self,
        files: &[(String, T)],
        render: impl Fn(&T) -> String + Sync,
    ) -> Result<(), SiteError> {
        let fresh: BTreeSet<_> = files.iter().map(|it| &*it.0).collect();
        let earlier: BTreeSet<_> = self.earlier.lines().collect();
        fs::create_dir_all(self.root).map_err(failed(self.root))?;
        // Listed before they exist, so that the build after an interrupted one can clean up.
        self.list(fresh.union(&earlier))?;

        let folders: BTreeSet<_> = fresh
            .iter()
            .filter_map(|it| Path::new(*it).parent())
            .collect();
        for folder in folders.into_iter().map(|it| self.root.join(it)) {
            fs::create_dir_all(&folder).map_err(failed(&folder))?;
        }
        parallel::map(files, |(path, file)| self.write(path, &render(file)))?;
        for stale in earlier.difference(&fresh) {
            self.remove(Path::new(stale))
                .map_err(failed(&self.root.join(stale)))?;
        }
        self.list(fresh.iter())
    }

    fn list<'b>(&self, paths: impl Iterator<Item = &'b &'b str>) -> Result<(), SiteError> {
        self.write(LIST, &paths.flat_map(|it| [it, "\n"]).collect::<String>())
    }

    fn write(&self, path: &str, contents: &str) -> Result<(), SiteError> {
        let path = self.root.join(path);
        write_atomically(&path, contents.as_bytes()).map_err(failed(&path))
    }

    fn remove(&self, stale: &Path) -> io::Result<()> {
        // Anyone can edit the list, and it must not reach outside the folder.
        let is_plain = stale
            .components()
            .all(|it| matches!(it, Component::Normal(_)));
        let root = self.root.canonicalize()?;
        let path = root.join(stale);
        let is_inside = path.canonicalize().is_ok_and(|it| it.starts_with(&root));
        if is_plain && is_inside && path.is_file() {
            fs::remove_file(&path)?;
            for folder in path.ancestors().skip(1).take_while(|it| *it != root) {
                // This fails for a folder that still holds something, as it should.
                let _ = fs::remove_dir(folder);
            }
        }
        Ok(())
    }
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> SiteError {
    move |cause| SiteError::Write(path.into(), cause)
}
