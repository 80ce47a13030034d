use std::io::{self, Write};
use std::path::Path;

use serde::Deserialize;

use crate::Report;

/// The version of the result format that this release writes.
pub const FORMAT: u64 = 1;

/// Why bytes are no result file that this release can read.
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

impl Report {
    /// Reads the contents of a result file.
    ///
    /// # Errors
    /// Names the cause and the place.
    pub fn from_json(bytes: &[u8]) -> Result<Self, ReadError> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }

        let malformed = |cause: serde_json::Error| ReadError::Malformed(cause.to_string());
        match serde_json::from_slice(bytes).map_err(malformed)? {
            Version { format: FORMAT } => serde_json::from_slice(bytes).map_err(malformed),
            Version { format } => Err(ReadError::OtherFormat(format)),
        }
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
}

fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    // Renaming would replace a device such as /dev/stdout, where it should be written to.
    if path.exists() && !path.is_file() {
        return std::fs::write(path, contents);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // `File::create` gives the user's usual permissions, where a temporary file's are private.
    let mut file = tempfile::Builder::new().make_in(folder, |it| std::fs::File::create_new(it))?;
    file.write_all(contents)?;
    file.persist(&path)?;
    Ok(())
}
