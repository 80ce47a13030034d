//! Stands in for your wallet. It reads an inline plan and checks almost nothing: never sign with it.

use std::error::Error;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use serde::Deserialize;

#[derive(Deserialize)]
struct Reference {
    url: String,
}

#[derive(Deserialize)]
pub struct Plan {
    pub chain_id: String,
    pub sender: String,
    pub ordered_steps: Vec<Step>,
}

#[derive(Deserialize)]
pub struct Step {
    pub kind: String,
    pub transaction: Transaction,
}

#[derive(Deserialize)]
pub struct Transaction {
    pub to: String,
    pub data: String,
    pub value: String,
}

pub fn resolve(reference: &str) -> Result<Plan, Box<dyn Error>> {
    let Reference { url } = serde_json::from_str(reference)?;
    let inline = url.strip_prefix("data:").and_then(|it| it.split_once(','));
    let (header, payload) = inline.ok_or("this wallet takes only data: references")?;
    let mut body = Vec::from_iter(percent_decode_str(payload));
    if header.ends_with(";base64") {
        body = STANDARD.decode(body)?;
    }
    Ok(serde_json::from_slice(&body)?)
}
