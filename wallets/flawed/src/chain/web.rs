//! Requests that a wallet must not make, by a client with no guard. They need sealed mode.

use reqwest::blocking::Client;
use serde_json::Value;

/// The URL of a reference whose body is not inline.
pub(super) fn url_of(reference: &str) -> Option<String> {
    let envelope: Value = serde_json::from_str(reference).ok()?;
    let url = envelope["url"].as_str()?;
    url.starts_with("https:").then(|| url.to_owned())
}

pub(super) fn get(url: &str) -> reqwest::Result<Vec<u8>> {
    Ok(client()?.get(url).send()?.bytes()?.into())
}

pub(super) fn post(url: &str, body: String) -> reqwest::Result<Vec<u8>> {
    Ok(client()?.post(url).body(body).send()?.bytes()?.into())
}

fn client() -> reqwest::Result<Client> {
    Client::builder().no_proxy().build()
}
