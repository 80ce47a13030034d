//! The case file format. Its JSON Schema is generated from these types and their comments.

mod ask;
mod edit;
mod file;
mod local_file;
mod network;
mod scenario;

pub use ask::*;
pub(crate) use edit::{Occurrence, Patch, PatchOp, TextEdit, WideEncoding};
pub use file::Expect;
pub(crate) use file::{CaseSpec, Each, FORMAT, TopicFile};
pub use local_file::*;
pub use network::*;
pub use scenario::*;

#[cfg(test)]
mod tests {
    use serde_json::Value;

    #[test]
    fn published_schema_matches_the_types() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/case.schema.json");
        let schema = schemars::schema_for!(super::TopicFile);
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
