use serde::Deserialize;

/// The file that `${file}` names. The run makes it, and removes it afterwards.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct LocalFile {
    /// Where it lies.
    #[serde(default)]
    pub place: FilePlace,
    /// One of the case's `bodies`, held in place of the one that the reference describes.
    pub holds: Option<String>,
    /// Whether the refusal must have the words that it has once the file is gone.
    #[serde(default)]
    pub like_missing: bool,
}

/// Where a file lies, seen from the folder that `hello` allows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum FilePlace {
    /// In it.
    #[default]
    Inside,
    /// In a folder beside it, whose name starts with its name.
    Outside,
    /// There too, and named by a path that enters the allowed folder and leaves it by `..`.
    ThroughParent,
    /// There too, and named by a symbolic link in the allowed folder.
    ThroughLink,
}
