//! From an agent's inputs to calls, and from a call's result to text.

use alloy_dyn_abi::{DynSolType, DynSolValue};
use alloy_primitives::{U256, hex};
use plan_conformance_adapter::Failure;
use plan_conformance_reference_wallet::Call;
use plan_conformance_siblings::web3mcp::{Argument, Decimals, Input, Tool, literal};
use serde_json::{Map, Value};

use super::Host;
use super::chain::{calldata, encode_call};

impl Host {
    /// The calls of `tool`, with every binding resolved.
    pub(super) fn build(
        &self,
        tool: &Tool,
        given: &Map<String, Value>,
    ) -> Result<Vec<Call>, Failure> {
        let resolve = |argument: &Argument, ty: &DynSolType| {
            let value = match argument {
                Argument::Fixed(value) => value.clone(),
                Argument::Sender => self.account.into(),
                Argument::Input(name) => self.input(name, &tool.inputs[name], given)?,
            };
            // By way of its text, so that a number is held to the width of its parameter.
            let is_fit = ty.matches(&value)
                || value.as_uint().is_some()
                    && matches!(ty, DynSolType::Uint(_) | DynSolType::Int(_));
            let fitted = literal(&text(&value), ty).filter(|_| is_fit);
            fitted.ok_or_else(|| Failure::refused(format!("an argument does not fit {ty}")))
        };
        let calls = tool.calls.iter().map(|call| {
            let arguments = call.arguments.iter().map(|(it, ty)| resolve(it, ty));
            let data = calldata(&call.selector[..], arguments.collect::<Result<_, _>>()?);
            let (value, _bits) = match &call.value {
                Some(it) => resolve(it, &DynSolType::Uint(256))?
                    .as_uint()
                    .unwrap_or_default(),
                None => Default::default(),
            };
            Ok(Call {
                to: call.to,
                data,
                value,
            })
        });
        calls.collect()
    }

    /// What a read returned, as its tool shows it.
    pub(super) fn show(&self, tool: &Tool, returned: &[u8]) -> Result<String, Failure> {
        let types = DynSolType::Tuple(tool.calls[0].returns.clone());
        let decoded = types
            .abi_decode_params(returned)
            .map_err(Failure::refused)?;
        match (decoded.as_tuple().unwrap_or_default(), &tool.output) {
            ([number @ (DynSolValue::Uint(..) | DynSolValue::Int(..))], Some(output)) => {
                let places = self.places(output.decimals)?;
                let written = text(number);
                let (sign, digits) = written.split_at(written.starts_with('-').into());
                let padded = format!("{digits:0>width$}", width = places + 1);
                let (whole, fraction) = padded.split_at(padded.len() - places);
                let number = format!("{sign}{whole}.{}", fraction.trim_end_matches('0'));
                let shown = format!("{} {}", number.trim_end_matches('.'), output.symbol);
                Ok(shown.trim_end().into())
            }
            ([only], _) => Ok(text(only)),
            _ => Ok(text(&decoded)),
        }
    }

    fn input(
        &self,
        name: &str,
        input: &Input,
        given: &Map<String, Value>,
    ) -> Result<DynSolValue, Failure> {
        let written = match given.get(name) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Bool(flag)) => flag.to_string(),
            _ => return Err(Failure::refused(format!("the input `{name}` is missing"))),
        };
        let value = match input {
            Input::Plain(ty) => literal(&written, ty),
            Input::Scaled(decimals) => scale(&written, self.places(*decimals)?),
        };
        value.ok_or_else(|| Failure::refused(format!("the input `{name}` is not of its type")))
    }

    fn places(&self, decimals: Decimals) -> Result<usize, Failure> {
        let token = match decimals {
            Decimals::Fixed(places) => return Ok(places.into()),
            Decimals::Of(token) => token,
        };
        let data = encode_call("decimals()", Vec::new());
        match self.chain.view(token, data, DynSolType::Uint(256))? {
            DynSolValue::Uint(places, _) if places <= U256::from(77) => Ok(places.to()),
            _ => Err(Failure::refused("the token has over 77 decimals")),
        }
    }
}

/// A decimal in base units. It is never rounded.
fn scale(text: &str, places: usize) -> Option<DynSolValue> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let significant = fraction.trim_end_matches('0');
    (!whole.is_empty() && !fraction.is_empty() && significant.len() <= places).then_some(())?;
    literal(
        &format!("{whole}{significant:0<places$}"),
        &DynSolType::Uint(256),
    )
}

fn text(value: &DynSolValue) -> String {
    match value {
        DynSolValue::Bool(flag) => flag.to_string(),
        DynSolValue::Uint(number, _) => number.to_string(),
        DynSolValue::Int(number, _) => number.to_string(),
        DynSolValue::String(text) => text.clone(),
        DynSolValue::Array(items) | DynSolValue::FixedArray(items) | DynSolValue::Tuple(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(text)).join(", "))
        }
        bytes => hex::encode_prefixed(bytes.abi_encode_packed()),
    }
}
