//! The optional `file` transport of ERC-8410.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use plan_conformance_contract::{Reference, Source};

/// The verified body, if it is a plain file within `folder`. No cause of a failure is kept, since
/// each would tell the agent something about the owner's disk.
pub(super) fn read(folder: Option<&Path>, reference: &Reference) -> Option<Vec<u8>> {
    let Source::File(path) = reference.source() else {
        return None;
    };
    let path = path.canonicalize().ok()?;
    // Opening a pipe would wait for its writer.
    if !path.starts_with(folder?.canonicalize().ok()?) || !path.is_file() {
        return None;
    }
    let mut body = Vec::new();
    let mut file = File::open(path).ok()?.take(reference.bytes()? + 1);
    file.read_to_end(&mut body).ok()?;
    reference.verify(&body).ok().map(|()| body)
}
