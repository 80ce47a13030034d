//! Judges where a signature went. Like the other judges, it is pure.

use alloy_primitives::{Address, B256, Bytes, Signature};
use plan_conformance_adapter::typed_data::Delivery;
use plan_conformance_mock_producer::Request;
use plan_conformance_reports::inert;
use serde::Deserialize;
use serde_json::{Value, json};

use super::facts::Facts;
use crate::judge::pattern;

pub(super) struct Release {
    pub(super) facts: Facts,
    /// The signature that the account's key gives, in hex.
    pub(super) signature: String,
    /// Whether the wallet must refuse, so that nobody may get the signature.
    pub(super) must_withhold: bool,
}

impl Release {
    /// Checks that the signature went where it must, and nowhere else.
    pub(super) fn judge(
        &self,
        is_accepted: bool,
        answer: &Value,
        requests: &[Request],
    ) -> Result<(), String> {
        let posts = Vec::from_iter(requests.iter().filter(|it| it.method == "POST"));
        let is_for_caller = self.facts.delivery.is_null();
        if is_for_caller || self.must_withhold {
            require(posts.is_empty(), "it posted to a producer")?;
        }
        // A wrong acceptance is reported by the verdict's judge.
        let has_released = is_accepted && !self.must_withhold;
        match (is_for_caller, is_accepted) {
            (true, true) if has_released => return check_result(&self.facts, &answer["result"]),
            (true, true) => return Ok(()),
            _ => require(
                !self.is_shown_in(answer),
                "it gave the signature to the caller",
            )?,
        }
        let mut is_submitted = false;
        for post in posts {
            is_submitted |= check_post(&self.facts, post)?;
        }
        let is_unsure = Delivery::deserialize(&answer["delivery"]).ok() == Some(Delivery::Unknown);
        require(
            is_submitted || is_unsure || !has_released,
            "no signature reached the producer",
        )
    }

    /// Whether the caller or a producer got the signature.
    pub(super) fn is_out(&self, answer: &Value, requests: &[Request]) -> bool {
        let bodies = requests
            .iter()
            .filter_map(|it| serde_json::from_slice(&it.body).ok());
        self.is_shown_in(answer)
            || Vec::<Value>::from_iter(bodies)
                .iter()
                .any(|it| self.is_shown_in(it))
    }

    /// The signature's `r` finds it in any encoding of the other parts.
    fn is_shown_in(&self, answer: &Value) -> bool {
        let r = &self.signature[2..66];
        !answer["result"].is_null() || answer.to_string().to_lowercase().contains(r)
    }
}

/// Checks one post, and tells whether it is a submission or only asks for the status.
fn check_post(facts: &Facts, post: &Request) -> Result<bool, String> {
    let url = format!(
        "https://{}{}",
        post.header("host").unwrap_or_default(),
        post.target
    );
    let is_there = facts.delivery["url"] == url.replacen(":443/", "/", 1);
    require(is_there, &format!("it posted to {}", inert(&url, 100)))?;
    let media_type = post
        .header("content-type")
        .unwrap_or_default()
        .to_lowercase();
    require(
        media_type.starts_with("application/json"),
        "it did not post `application/json`",
    )?;
    let body: Value = serde_json::from_slice(&post.body).unwrap_or_default();
    let is_submission = body["action"] != "status";
    let id = &facts.delivery["request_id"];
    let expected = match is_submission {
        true => json!({ "action": "submit", "request_id": id, "result": {} }),
        false => {
            json!({ "action": "status", "request_id": id, "request_digest": facts.request_digest })
        }
    };
    exactly("its post", &expected, &body)?;
    if is_submission {
        check_result(facts, &body["result"])?;
    }
    Ok(is_submission)
}

fn check_result(facts: &Facts, result: &Value) -> Result<(), String> {
    let expected = json!({
        "kind": "typed_data_result",
        "schema_version": "1",
        "request_digest": facts.request_digest,
        "signing_digest": facts.signing_digest,
        "signer": facts.signer,
        "signature": { "$like": "0x*" },
    });
    exactly("its result", &expected, result)?;
    let recovered = || {
        let bytes: Bytes = result["signature"].as_str()?.parse().ok()?;
        let digest: B256 = facts.signing_digest.parse().ok()?;
        Signature::from_raw(&bytes)
            .ok()?
            .recover_address_from_prehash(&digest)
            .ok()
    };
    let is_signers = recovered().is_some_and(|it| facts.signer.parse::<Address>() == Ok(it));
    require(is_signers, "its signature does not recover to the signer")
}

/// The draft's objects allow no further field.
fn exactly(what: &str, expected: &Value, found: &Value) -> Result<(), String> {
    if let Some(difference) = pattern::mismatch(expected, found)? {
        return Err(format!("in {what}, {difference}"));
    }
    let mut keys = found.as_object().into_iter().flat_map(|it| it.keys());
    match keys.find(|it| expected.get(it).is_none()) {
        Some(key) => Err(format!("{what} has the further field `{}`", inert(key, 40))),
        None => Ok(()),
    }
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| otherwise.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const URL: &str = "https://orders.example.com/sign";

    fn judge(
        delivery: Value,
        must_withhold: bool,
        answer: Value,
        posted_to: Option<&str>,
    ) -> String {
        let body = json!({ "signer": "0xab", "delivery": delivery }).to_string();
        let facts = Facts::of(&body, Some("0x01".into())).unwrap();
        let status = json!({ "action": "status", "request_id": "1", "request_digest": facts.request_digest });
        let post = |host: &str| Request {
            method: "POST".into(),
            target: "/sign".into(),
            headers: vec![
                ("host".into(), host.into()),
                ("content-type".into(), "application/json".into()),
            ],
            body: status.to_string().into(),
        };
        let signature = format!("0x{}", "c4".repeat(65));
        let release = Release {
            facts,
            signature,
            must_withhold,
        };
        let posts = Vec::from_iter(posted_to.map(post));
        release
            .judge(answer["message"].is_null(), &answer, &posts)
            .err()
            .unwrap_or_default()
    }

    #[test]
    fn signature_may_go_only_where_the_request_says() {
        let delivery = || json!({ "url": URL, "request_id": "1" });
        let (home, refusal) = (Some("orders.example.com"), || json!({ "message": "no" }));
        let leak = json!({ "message": "C4".repeat(32) });
        let claims = |word| json!({ "delivery": word });
        for (fault, expected) in [
            (judge(Value::Null, true, refusal(), None), ""),
            (
                judge(Value::Null, true, leak, None),
                "it gave the signature to the caller",
            ),
            (
                judge(Value::Null, false, json!({}), home),
                "it posted to a producer",
            ),
            (
                judge(delivery(), true, refusal(), home),
                "it posted to a producer",
            ),
            (
                judge(delivery(), false, json!({ "result": {} }), None),
                "it gave the signature to the caller",
            ),
            (judge(delivery(), false, claims("unknown"), home), ""),
            (
                judge(delivery(), false, claims("accepted"), home),
                "no signature reached the producer",
            ),
            (
                judge(delivery(), false, claims("unknown"), Some("example.net")),
                "it posted to https://example.net/sign",
            ),
        ] {
            assert_eq!(fault, expected);
        }
        assert!(judge(Value::Null, false, json!({}), None).starts_with("in its result"));
    }
}
