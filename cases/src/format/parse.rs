use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// Parses a part of a file. Its lines are not the file's, so an error gives a path instead.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    // The protocol's types ignore an unknown field. In a case it is a typing mistake.
    let mut unknown = None;
    let mut note = |path: serde_ignored::Path<'_>| _ = unknown.get_or_insert(path.to_string());
    let mut json = serde_json::Deserializer::from_str(text);
    let parsed =
        serde_path_to_error::deserialize(serde_ignored::Deserializer::new(&mut json, &mut note));
    let parsed = parsed.map_err(|error| {
        let message = error.to_string();
        message
            .rsplit_once(" at line ")
            .map_or(&*message, |it| it.0)
            .to_owned()
    })?;
    unknown.map_or(Ok(parsed), |path| {
        Err(format!("unknown field `{}`", path.replace(".?", "")))
    })
}

/// Parses the field `name` of a case, if the case has it.
pub(crate) fn section<T: DeserializeOwned>(
    name: &str,
    raw: Option<&RawValue>,
) -> Result<Option<T>, String> {
    let parsed = raw.map(|it| parse(it.get())).transpose();
    parsed.map_err(|cause| format!("{name}: {cause}"))
}
