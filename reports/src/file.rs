use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Report, inert, write_atomically};

/// The version of the result format that this release writes.
pub const FORMAT: u64 = 1;

/// The JSON Schema of the result file.
pub const SCHEMA: &str = include_str!("../result.schema.json");

/// Over a hundred times the size of a full run, and ten times that of one in which every case
/// fails with a log.
const MAX_MIB: u64 = 128;
/// Each profile is a row, a column and a file in some output.
const MAX_PROFILES: usize = 100;

/// Why bytes are not a result file that this release can read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The file is cut short, or is something else.
    #[error("not a plan-conformance result file: {0}")]
    Malformed(String),
    /// A later release wrote it.
    #[error("the result file has format {0}, and this release reads {FORMAT}; upgrade the suite")]
    OtherFormat(u64),
}

/// Why a path gave no report. The message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", inert(&.path.to_string_lossy(), 1000))]
pub struct FileError {
    path: PathBuf,
    cause: String,
}

impl Report {
    /// Reads the result file at `path`, which holds at most 128 MiB.
    ///
    /// # Errors
    /// Names the file and the cause.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let failed = |cause: String| FileError {
            path: path.into(),
            cause,
        };
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes))
            .map_err(|cause| failed(cause.to_string()))?;
        if bytes.len() as u64 > MAX_MIB << 20 {
            return Err(failed(format!("a result file is at most {MAX_MIB} MiB")));
        }
        Self::from_json(&bytes).map_err(|cause| failed(cause.to_string()))
    }

    /// Reads the contents of a result file.
    ///
    /// # Errors
    /// Names the cause and the place.
    pub fn from_json(bytes: &[u8]) -> Result<Self, ReadError> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a `format`")]
        struct Version {
            format: std::num::NonZeroU64,
        }

        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = bytes {
            let cause = "it is UTF-16; save it as UTF-8";
            return Err(ReadError::Malformed(cause.into()));
        } else if bytes.trim_ascii().is_empty() {
            return Err(ReadError::Malformed("it is empty".into()));
        }
        let Version { format } = serde_json::from_slice(bytes).map_err(malformed)?;
        if format.get() != FORMAT {
            return Err(ReadError::OtherFormat(format.get()));
        }
        let report: Self = serde_json::from_slice(bytes).map_err(malformed)?;
        report.check().map_err(ReadError::Malformed)?;
        Ok(report)
    }

    /// Writes the result file, so that `path` holds either all of it or what it held before.
    ///
    /// # Errors
    /// Fails if the file cannot be written.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let mut json = serde_json::to_vec_pretty(self)?;
        json.push(b'\n');
        write_atomically(path, &json)
    }

    /// Refuses what no run writes, and no output could show truthfully.
    pub(crate) fn check(&self) -> Result<(), String> {
        let mut ids = HashSet::with_capacity(self.cases.len());
        if let Some(case) = self.cases.iter().find(|it| !ids.insert(&it.id)) {
            return Err(format!("the case {} is there twice", inert(&case.id, 200)));
        }
        let profiles: HashSet<_> = self.cases.iter().map(|it| &it.profile).collect();
        let lists = [
            self.profiles.len(),
            self.whole_profiles.len(),
            self.required.len(),
        ];
        if lists.into_iter().fold(profiles.len(), usize::max) > MAX_PROFILES {
            return Err(format!("it has over {MAX_PROFILES} profiles"));
        }
        Ok(())
    }
}

fn malformed(cause: serde_json::Error) -> ReadError {
    // serde quotes the value that it refuses, however long, and gives the place after it.
    let place = format!(" at line {} column {}", cause.line(), cause.column());
    let message = inert(cause.to_string().trim_end_matches(&place), 200);
    let cut = if cause.is_eof() {
        "it is cut short: "
    } else {
        ""
    };
    ReadError::Malformed(format!("{cut}{message}{place}"))
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    #[test]
    fn published_schema_matches_the_types() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/result.schema.json");
        let schema = schemars::schema_for!(crate::Report);
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            std::fs::write(path, serde_json::to_string_pretty(&schema).unwrap() + "\n").unwrap();
        }
        let published: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        assert!(
            &published == schema.as_value(),
            "stale: run scripts/regenerate"
        );
    }
}
