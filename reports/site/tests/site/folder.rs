//! Building again leaves no stale page, and destroys nothing that is not ours.

use std::fs;

use crate::{CORPUS, build_in, files, other, passing, site};

#[test]
fn rebuild_removes_our_stale_files_and_keeps_the_user_s() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("new/site");
    build_in(&out, vec![other("old.json", passing("old"))]).unwrap();
    fs::write(out.join("CNAME"), "example.com").unwrap();
    build_in(&out, vec![other("new.json", passing("new"))]).unwrap();

    let mut rebuilt = files(&out);
    assert_eq!(rebuilt.remove("CNAME").as_deref(), Some("example.com"));
    assert!(rebuilt == site(vec![other("new.json", passing("new"))]));
    assert!(!out.join("badges/old").exists());
}

#[test]
fn folder_of_something_else_is_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("index.html"), "mine").unwrap();
    let error = build_in(folder.path(), vec![other("a.json", passing("a"))]).unwrap_err();
    assert!(error.to_string().contains("neither empty nor a site"));
    assert_eq!(Vec::from_iter(files(folder.path()).into_values()), ["mine"]);
}

#[test]
fn edited_list_removes_nothing_outside_the_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (out, precious) = (folder.path().join("site"), folder.path().join("precious"));
    fs::create_dir(&out).unwrap();
    fs::write(&precious, "").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path(), out.join("link")).unwrap();
    let list = format!("../precious\nlink/precious\n\n{}\n", precious.display());
    fs::write(out.join(".plan-conformance-site"), list).unwrap();
    build_in(&out, vec![other("a.json", passing("a"))]).unwrap();
    assert!(precious.exists());
}

#[test]
fn bad_input_is_found_before_anything_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let twice = vec![
        other("one/a.json", passing("x")),
        other("two/a.json", passing("y")),
    ];
    let error = build_in(folder.path(), twice).unwrap_err().to_string();
    assert!(error.starts_with("one/a.json and two/a.json would get the same address"));

    let broken = plan_conformance_site::build(
        folder.path(),
        &CORPUS,
        &Default::default(),
        Vec::new(),
        &|_| Err("no bytes".into()),
    );
    assert_eq!(broken.unwrap_err().to_string(), "no bytes");
    assert!(files(folder.path()).is_empty());
}
