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

pub(super) fn post_json(url: &str, body: &Value) -> reqwest::Result<()> {
    let request = client()?
        .post(url)
        .header("content-type", "application/json");
    request.body(body.to_string()).send().map(drop)
}

fn client() -> reqwest::Result<Client> {
    #[allow(deprecated, reason = "ring builds much faster than aws-lc")]
    let provider = rustls::crypto::ring::default_provider();
    _ = provider.install_default();
    Client::builder().no_proxy().build()
}
