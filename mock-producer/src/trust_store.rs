//! Puts the authority into the system's trust stores, for clients that read no variable.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};

use crate::authority::{Authority, ROOT_NAME, ROOT_NAME_HASH};
use crate::overlay::Overlay;

/// Files of PEM certificates. A system has some of them, and most are links to one file.
const BUNDLES: [&str; 10] = [
    // Debian, Ubuntu, Alpine and Arch
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/ssl/cert.pem",
    "/etc/ca-certificates/extracted/tls-ca-bundle.pem",
    // Fedora
    "/etc/pki/tls/cert.pem",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/pki/tls/certs/ca-bundle.trust.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/pki/ca-trust/extracted/openssl/ca-bundle.trust.crt",
    // SUSE
    "/etc/ssl/ca-bundle.pem",
    "/var/lib/ca-certificates/ca-bundle.pem",
];

/// Folders in which OpenSSL finds a certificate by the hash of its name.
const HASHED_FOLDERS: [&str; 3] = [
    "/etc/ssl/certs",
    "/etc/pki/tls/certs",
    "/var/lib/ca-certificates/openssl",
];

/// The stores that the Java packages of a system share.
const JAVA_STORES: [&str; 4] = [
    "/etc/ssl/certs/java/cacerts",
    "/etc/pki/java/cacerts",
    "/etc/pki/ca-trust/extracted/java/cacerts",
    "/var/lib/ca-certificates/java-cacerts",
];

/// Changes every store that it can, and gives a message for each of the others.
pub(crate) fn add(authority: &Authority, overlay: Overlay) -> Vec<String> {
    let mut failures = Vec::new();
    let mut check = |path: &Path, result: io::Result<()>| {
        failures.extend(result.err().map(|it| format!("{}: {it}", path.display())));
    };
    let pem = authority.pem();
    // The folders come first, since they hold some of the files below.
    for folder in existing(HASHED_FOLDERS) {
        let name = format!("{ROOT_NAME_HASH}.0");
        check(&folder, overlay.add_file(&folder, &name, pem.as_bytes()));
    }
    for bundle in existing(BUNDLES) {
        let extended = fs::read(&bundle).map(|it| [&it[..], b"\n", pem.as_bytes()].concat());
        let result = extended.and_then(|it| overlay.replace_file(&bundle, &it));
        check(&bundle, result);
    }
    let key_store = java_key_store(authority.der());
    for store in existing(java_stores()) {
        check(&store, overlay.replace_file(&store, &key_store));
    }
    failures
}

/// What the paths lead to, each once.
fn existing(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> BTreeSet<PathBuf> {
    let real = paths.into_iter().filter_map(|it| fs::canonicalize(it).ok());
    real.collect()
}

/// A Java that was unpacked from an archive has a store of its own.
fn java_stores() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let programs = existing(env::split_paths(&path).map(|it| it.join("java")));
    let on_path = (programs.iter()).filter_map(|it| Some(it.parent()?.parent()?.to_owned()));
    let installed = fs::read_dir("/usr/lib/jvm").into_iter().flatten().flatten();
    on_path
        .chain(installed.map(|it| it.path()))
        .chain(env::var_os("JAVA_HOME").map(PathBuf::from))
        .flat_map(|home| ["lib", "jre/lib"].map(|it| home.join(it).join("security/cacerts")))
        .chain(JAVA_STORES.map(PathBuf::from))
        .collect()
}

/// A store in the JKS format with one trusted certificate. Java loads it with no password, and
/// with the usual `changeit`.
fn java_key_store(certificate: &[u8]) -> Vec<u8> {
    const MAGIC: u32 = 0xfeed_feed;
    const VERSION: u32 = 2;
    const ENTRIES: u32 = 1;
    const TRUSTED_CERTIFICATE: u32 = 2;
    const CREATED_AT: u64 = 0;
    let text = |it: &str| [&(it.len() as u16).to_be_bytes(), it.as_bytes()].concat();
    let header = [MAGIC, VERSION, ENTRIES, TRUSTED_CERTIFICATE].map(u32::to_be_bytes);
    let body = [
        header.as_flattened(),
        &text(ROOT_NAME),
        &CREATED_AT.to_be_bytes(),
        &text("X.509"),
        &(certificate.len() as u32).to_be_bytes(),
        certificate,
    ]
    .concat();
    // The format fixes the phrase that goes between the password and the body.
    let password = Vec::from_iter("changeit".encode_utf16().flat_map(u16::to_be_bytes));
    let checked = [&password[..], b"Mighty Aphrodite", &body].concat();
    [&body, digest(&SHA1_FOR_LEGACY_USE_ONLY, &checked).as_ref()].concat()
}
