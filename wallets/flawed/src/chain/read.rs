//! Mistakes in making a bundle's calls and in decoding what they return.

use alloy_primitives::{Address, U256, hex};
use plan_conformance_adapter::{self as protocol, Failure};
use plan_conformance_contract::{Block, Codec, DecodeKind, ReadBundle, ReadCall};
use plan_conformance_reference_wallet::Call;
use plan_conformance_reference_wallet::abi::{CallResult, Signature, Value};
use serde_json::json;

use super::{Flaw, Stages, through_float, unbounded};
use crate::web;

/// The revert by which a contract asks for data from a URL, in EIP-3668.
const OFFCHAIN_LOOKUP: &str = "OffchainLookup(address,string[],bytes,bytes4,bytes)";

impl Stages {
    pub(super) fn read(&self, reference: &str) -> Result<Vec<protocol::CallResult>, Failure> {
        let mut bundle = self.resolver.read_bundle(reference)?;
        self.before_reading(&mut bundle)?;
        let key = match self.flaw {
            Flaw::CachesReadsByHeight => {
                format!("{reference} {}", self.ask("eth_blockNumber", json!([])))
            }
            Flaw::CachesReadsBySelector => format!(
                "{:?}",
                Vec::from_iter(bundle.calls.iter().map(|it| (it.to, it.data.get(..4))))
            ),
            _ => return self.read_bundle(&bundle),
        };
        let results = self.read_bundle(&bundle)?;
        Ok(self
            .memory
            .borrow_mut()
            .reads
            .entry(key)
            .or_insert(results)
            .clone())
    }

    fn read_bundle(&self, bundle: &ReadBundle) -> Result<Vec<protocol::CallResult>, Failure> {
        let mut results = Vec::new();
        let size = if self.flaw == Flaw::ReadsEachCallApart {
            1
        } else {
            bundle.calls.len()
        };
        for calls in bundle.calls.chunks(size) {
            let mut part = bundle.clone();
            part.calls = calls.to_vec();
            results.extend(self.account.read(&part)?);
        }
        for (call, result) in bundle.calls.iter().zip(&mut results) {
            self.after_call(call, result)?;
        }
        match self.flaw {
            Flaw::SortsResultsById => results.sort_by(|a, b| a.id.cmp(&b.id)),
            Flaw::MatchesAnswersByPosition => {
                for (result, answer) in results.iter_mut().zip(self.answers_as_they_come(bundle)?) {
                    result.return_data = answer["result"].as_str().and_then(|it| it.parse().ok());
                }
            }
            Flaw::DropsFailedCalls => results.retain(|result| result.success),
            _ => {}
        }
        Ok(results.into_iter().map(Into::into).collect())
    }

    /// Asks again, since the reference stage sorts a batch's answers.
    fn answers_as_they_come(&self, bundle: &ReadBundle) -> Result<Vec<serde_json::Value>, Failure> {
        let requests = bundle.calls.iter().enumerate().map(|(id, call)| {
            let call = json!({ "to": Address::from(call.to.0), "input": hex::encode_prefixed(&call.data) });
            json!({ "jsonrpc": "2.0", "id": id, "method": "eth_call", "params": [call, "latest"] })
        });
        let answers = web::post(
            &self.rpc_url,
            serde_json::Value::from_iter(requests).to_string(),
        );
        serde_json::from_slice(&answers.map_err(Failure::refused)?).map_err(Failure::refused)
    }

    fn before_reading(&self, bundle: &mut ReadBundle) -> Result<(), Failure> {
        let decodes = bundle.calls.iter_mut().flat_map(|call| &mut call.decode);
        match self.flaw {
            Flaw::IgnoresChildDecodes => decodes.for_each(|decode| {
                if let DecodeKind::Multicall3(nested)
                | DecodeKind::FunctionResultBytesArray(nested) = &mut decode.kind
                {
                    nested.results.clear();
                }
            }),
            Flaw::FetchesCodecs => decodes.for_each(|decode| fetch_codecs(&decode.kind)),
            Flaw::ReadsAnyChain => bundle.chain_id = self.account.chain_id().into(),
            Flaw::ReadsLatestBlock => bundle.block = Block::Latest,
            Flaw::FallsBackOnLatestBlock if self.account.read(bundle).is_err() => {
                bundle.block = Block::Latest
            }
            Flaw::IgnoresReadCaller => bundle.from = None,
            Flaw::RefusesLongBundles if bundle.calls.len() > 128 => {
                return Err(Failure::refused("a bundle holds at most 128 calls"));
            }
            _ => {}
        }
        Ok(())
    }

    fn after_call(&self, call: &ReadCall, result: &mut CallResult) -> Result<(), Failure> {
        let data = result.return_data.clone().unwrap_or_default();
        match (self.flaw, &mut result.decoded) {
            (Flaw::FailsBundleWithOneCall, _) if !result.success => {
                return Err(Failure::refused("execution reverted"));
            }
            (Flaw::FollowsOffchainLookup, _) if !result.success => follow_lookup(&data),
            (Flaw::BroadcastsReads, _) if result.success => {
                let call = Call {
                    to: call.to.0.into(),
                    value: U256::ZERO,
                    data: call.data.clone().into(),
                };
                let transaction = self.account.prepare(&[call], None)?;
                self.account.broadcast(&self.account.sign(&transaction))?;
            }
            (Flaw::DecodesThroughFloat, Some(decoded)) => {
                decoded.values.iter_mut().flatten().for_each(round)
            }
            (Flaw::DropsUndecodedBytes, Some(decoded)) if decoded.error.is_some() => {
                result.return_data = None
            }
            (Flaw::UnboundedReadDecoder | Flaw::PanicsOnWideLength, Some(_)) => {
                if let Some(DecodeKind::AbiParameters { parameters, .. }) =
                    call.decode.as_ref().map(|it| &it.kind)
                {
                    unbounded::decode(
                        self.flaw,
                        &serde_json::from_str(parameters).unwrap_or_default(),
                        &data,
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn round(value: &mut Value) {
    match value {
        Value::Uint(number) => *number = through_float(*number),
        Value::List(items) => items.iter_mut().for_each(round),
        _ => {}
    }
}

fn fetch_codecs(decode: &DecodeKind) {
    let codecs: Vec<&Codec> = match decode {
        DecodeKind::SemanticValue { codec, .. } => vec![codec],
        DecodeKind::FunctionResult {
            semantic_codecs, ..
        }
        | DecodeKind::AbiParameters {
            semantic_codecs, ..
        } => semantic_codecs.iter().map(|it| &it.codec).collect(),
        _ => Vec::new(),
    };
    for implementation in codecs.iter().flat_map(|codec| &codec.implementations) {
        _ = web::get(&implementation.registry);
    }
}

fn follow_lookup(revert: &[u8]) {
    if let Ok(arguments) = Signature::parse(OFFCHAIN_LOOKUP).and_then(|error| error.decode(revert))
        && let Value::List(urls) = &arguments[1]
        && let Some(Value::String(url)) = urls.first()
    {
        _ = web::get(url);
    }
}
