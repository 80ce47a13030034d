//! The place of a value, kept on the stack and spelled out only for a violation.

use std::fmt;

/// Escaping doubles a key, and a body can be one key of 16 MiB.
const MAX_KEY_BYTES: usize = 4096;

/// A JSON pointer, linked from its last segment to the root.
pub(crate) enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl Path<'_> {
    pub(crate) fn key<'a>(&'a self, key: &'a str) -> Path<'a> {
        Path::Key(self, key)
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Index(parent, index) => write!(f, "{parent}/{index}"),
            Self::Key(parent, key) => {
                write!(f, "{parent}/")?;
                let key = &key[..key.floor_char_boundary(MAX_KEY_BYTES)];
                let mut start = 0;
                for (index, byte) in key.bytes().enumerate() {
                    if let b'~' | b'/' = byte {
                        f.write_str(&key[start..index])?;
                        f.write_str(if byte == b'~' { "~0" } else { "~1" })?;
                        start = index + 1;
                    }
                }
                f.write_str(&key[start..])
            }
        }
    }
}
