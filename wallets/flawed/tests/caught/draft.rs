//! Each wallet that breaks an extra rule of ERC-8410 fails a case of that rule.

use crate::plan::{LAX, caught};

const QUOTED: &str = "its message quotes the response body";

caught! {
    "--standard=erc-8410 ";

    sorts_the_digests_members: "plan/digest/member-order", "plan.digest", "read the plan digest as";
    ignores_the_files_host: "fetch/file/remote-host", "file.location", "observed accepted";
    makes_paths_absolute: "fetch/file/relative-path", "file.location", LAX;
    takes_files_without_claims: "fetch/file/no-", "file.integrity", LAX;
    skips_the_files_digest: "fetch/file/other-plan", "file.integrity", LAX;
    reads_the_declared_length: "fetch/file/longer", "file.integrity", LAX;
    compares_folders_as_text: "fetch/file/outside", "file.folder", LAX;
    checks_the_path_as_written: "fetch/file/through-", "file.folder", LAX;
    explains_file_failures: "fetch/file/mismatch-like-missing", "file.errors", "and without the file";
    quotes_files: "fetch/file/mismatch-quoted", "file.errors", QUOTED;
    quotes_invalid_bodies: "fetch/invalid-body/", "fetch.error_message", QUOTED;
}
