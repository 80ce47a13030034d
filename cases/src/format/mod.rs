//! The case file format. Its JSON Schema is generated from these types and their comments.

mod ask;
mod edit;
mod file;
mod local_file;
mod network;
mod node;
mod parse;
mod scenario;

pub use ask::*;
pub(crate) use edit::{Occurrence, Patch, PatchOp, TextEdit, WideEncoding};
pub(crate) use file::{CaseSpec, Each, FORMAT, Reuse, TopicFile};
pub use file::{Expect, KeyShape};
pub use local_file::*;
pub use network::*;
pub use node::*;
pub(crate) use parse::{parse, section};
pub use scenario::*;

#[cfg(test)]
mod tests {
    use serde_json::Value;

    /// Stands in the schema for the operations of all sibling contracts.
    pub(super) struct AnyOperation;

    impl schemars::JsonSchema for AnyOperation {
        fn schema_name() -> std::borrow::Cow<'static, str> {
            "Operation".into()
        }

        fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
            let each = crate::sibling::contracts().map(|it| (it.operations)(generator));
            schemars::json_schema!({ "anyOf": Vec::from_iter(each) })
        }
    }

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
