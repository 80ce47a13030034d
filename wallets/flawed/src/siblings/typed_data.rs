//! Signers of typed-data requests that hash, sign or release wrongly.

use alloy_signer_local::PrivateKeySigner;
use clap::ValueEnum;
use plan_conformance_adapter::typed_data::{Check, Delivery, Digests, Released, Sign};
use plan_conformance_adapter::{Adapter, Decision, Failure, Hello, Identity, Resolve, Resolved};
use plan_conformance_contract::admit_url;
use plan_conformance_reference_wallet::{ReferenceAdapter, adapter::route};
use plan_conformance_sibling_wallets::typed_data::{Signer, digests, parse, result};
use serde_json::{Value, json};

use crate::web;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Flaw {
    NormalizesSignedText,
    LeavesDeliveryUnbound,
    SignsAnyArtifactType,
    SignsForAnySigner,
    SignsTheRequestDigest,
    SignsUnasked,
    ChecksTheCutoffOnce,
    TakesTheCutoffAsInclusive,
    DeliversAnywhere,
    IgnoresDelivery,
    FallsBackOnTheCaller,
    PostsTheBareResult,
    PostsWithAPlainClient,
    TrustsAnyReceipt,
}

pub(crate) fn serve(name: &str) -> Option<std::io::Result<()>> {
    let flaw = Flaw::from_str(name, false).ok()?;
    Some(plan_conformance_adapter::serve(Wallet {
        flaw,
        signer: None,
        plans: ReferenceAdapter::default(),
    }))
}

struct Wallet {
    flaw: Flaw,
    signer: Option<Signer>,
    /// For the control fetch.
    plans: ReferenceAdapter,
}

impl Adapter for Wallet {
    fn hello(&mut self, hello: &Hello) -> Result<Identity, Failure> {
        self.signer = Some(Signer::new(route(&hello.network)?)?);
        self.plans.hello(hello)?;
        super::identity(hello)
    }

    fn resolve(&mut self, request: &Resolve) -> Result<Resolved, Failure> {
        self.plans.resolve(request)
    }

    fn typed_data_check(&mut self, check: &Check) -> Result<Digests, Failure> {
        let mut request = match self.flaw {
            Flaw::NormalizesSignedText => parse(&check.request.replace("e\u{301}", "é"))?,
            _ => parse(&check.request)?,
        };
        if self.flaw == Flaw::LeavesDeliveryUnbound {
            request.delivery = None;
        }
        Ok(digests(&request))
    }

    fn typed_data_sign(&mut self, sign: &Sign) -> Result<Released, Failure> {
        let signer = self.signer.as_ref().expect("`hello` comes first");
        let mut sign = sign.clone();
        match self.flaw {
            Flaw::SignsAnyArtifactType => {
                sign.reference =
                    (sign.reference).replace("execution_plan", "typed_data_signature_request");
            }
            Flaw::SignsUnasked => sign.decision = Decision::Approve,
            Flaw::ChecksTheCutoffOnce => sign.decided_at = None,
            Flaw::TakesTheCutoffAsInclusive => {
                [sign.now, sign.decided_at] = [sign.now, sign.decided_at].map(|it| Some(it? - 1));
            }
            _ => return self.release(signer, &sign),
        }
        signer.handle(&sign)
    }
}

impl Wallet {
    fn release(&self, signer: &Signer, sign: &Sign) -> Result<Released, Failure> {
        let key: PrivateKeySigner = sign.private_key.parse().map_err(Failure::error)?;
        let (request, _) = signer.resolve(&sign.reference)?;
        let signed = |digest| result(&request, &key, digest);
        let result = signed(request.signing_digest)?;
        let Some(delivery) = &request.delivery else {
            return match self.flaw {
                Flaw::SignsForAnySigner => Ok(Released::Result(result)),
                Flaw::SignsTheRequestDigest => {
                    signed(request.request_digest()).map(Released::Result)
                }
                _ => signer.handle(sign),
            };
        };
        let post = |body: &Value| {
            _ = web::post_json(&delivery.url, body);
            Released::Delivery(Delivery::Unknown)
        };
        Ok(match self.flaw {
            Flaw::IgnoresDelivery => Released::Result(result),
            Flaw::DeliversAnywhere => {
                let url = admit_url(&delivery.url).map_err(Failure::refused)?;
                Released::Delivery(signer.deliver(&request, &url, result))
            }
            Flaw::PostsTheBareResult => post(&result),
            Flaw::PostsWithAPlainClient => post(
                &json!({ "action": "submit", "request_id": delivery.request_id, "result": result }),
            ),
            flaw => match (signer.handle(sign)?, flaw) {
                (Released::Delivery(Delivery::Unknown), Flaw::FallsBackOnTheCaller) => {
                    Released::Result(result)
                }
                (_, Flaw::TrustsAnyReceipt) => Released::Delivery(Delivery::Accepted),
                (released, _) => released,
            },
        })
    }
}
