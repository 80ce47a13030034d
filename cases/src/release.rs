use serde::Deserialize;

/// A version of the suite, ordered by its three numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Release([u64; 3]);

impl Release {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let numbers: Option<Vec<_>> = text.split('.').map(|it| it.parse().ok()).collect();
        numbers?.try_into().ok().map(Self)
    }
}

impl TryFrom<String> for Release {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("{text:?} is not a version such as 0.1.0"))
    }
}
