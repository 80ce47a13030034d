//! How the node misbehaves, in words.

use super::names::Names;
use super::{counted, listed};
use crate::format::{BroadcastFault, Keeps, NodeAnswer, NodeFault};

/// What follows "From now on, the node".
pub(super) fn faults(all: &[NodeFault], names: &Names) -> String {
    match all {
        [] => fault(&NodeFault::None, names),
        _ => Vec::from_iter(all.iter().map(|it| fault(it, names))).join(". It also "),
    }
}

pub(super) fn caller(from: Option<&str>, names: &Names) -> String {
    match from.map(|it| names.address(it)).as_deref() {
        None => "a stranger".into(),
        Some("account") => "the owner, outside the wallet,".into(),
        Some(address) => format!("the address {address}"),
    }
}

fn fault(fault: &NodeFault, names: &Names) -> String {
    let methods = |all: &[String]| match all {
        [] => "any request".into(),
        _ => listed(all.iter().map(|it| format!("`{it}`")), "or"),
    };
    let fixed = match fault {
        NodeFault::None => "works normally",
        NodeFault::Down => "closes every connection without an answer",
        NodeFault::BadGateway => "answers every request with HTTP 502 and a page of HTML",
        NodeFault::Overloaded => "answers every request with a JSON-RPC error",
        NodeFault::CannotRunCalls => "gives a JSON-RPC error when it is asked to run a call",
        NodeFault::OtherChain => "says that it serves chain 1",
        NodeFault::RevertInErrorData => "gives revert data only in `error.data`",
        NodeFault::RevertInReturnData => "gives revert data only in `returnData`",
        NodeFault::RevertOtherCode => "reports a revert with the code -32000, and not 3",
        NodeFault::RevertWithoutBytes => "reports a revert without its data",
        NodeFault::RevertWithoutError => "reports a simulated revert without an `error`",
        NodeFault::BatchReversed => "answers a JSON-RPC batch in reverse order",
        NodeFault::ZeroGas => "reports 0 gas in simulations and estimates",
        NodeFault::SendRejected => "rejects every transaction",
        NodeFault::SendAlreadyKnown => "takes a transaction, but answers \"already known\"",
        NodeFault::SlowBlocks => "mines a transaction only after a short delay",
        NodeFault::FrontRun { to, data } => {
            return format!(
                "mines a stranger's call of {} just before the wallet's transaction",
                names.call(to, data)
            );
        }
        NodeFault::Broadcast(it) => return broadcast(it, names),
        NodeFault::Answers {
            methods: all,
            about,
            with,
            skip,
            times,
        } => {
            let about = about
                .as_ref()
                .map(|it| format!(" about {}", names.address(it)));
            let skip = (*skip > 0).then(|| format!(", after {}", counted(*skip, "true answer")));
            let limits = [skip, how_often(*times)]
                .map(Option::unwrap_or_default)
                .concat();
            return format!(
                "answers {}{} {}{limits}",
                methods(all),
                about.unwrap_or_default(),
                answer(with, names)
            );
        }
        NodeFault::RevertAs(error) => {
            return format!("reports a revert as {}", names.value(&error.to_string()));
        }
        NodeFault::Tip(wei) => return format!("suggests a tip of {wei} wei for each unit of gas"),
        NodeFault::Interleave {
            after,
            from,
            to,
            data,
            times,
        } => {
            let (caller, call) = (caller(from.as_deref(), names), names.call(to, data));
            let times = how_often(times.or(Some(1))).unwrap_or_default();
            return format!(
                "lets {caller} call {call} just after it has answered {}{times}",
                methods(after)
            );
        }
    };
    fixed.into()
}

fn broadcast(fault: &BroadcastFault, names: &Names) -> String {
    let types = listed(fault.types.iter().map(u8::to_string), "or");
    let what = match &*types {
        "" => "the wallet's transaction".into(),
        types => format!("the wallet's transaction of type {types}"),
    };
    let keeps = match fault.keeps {
        Keeps::It => format!("takes {what}"),
        Keeps::Nothing => format!("drops {what}"),
        Keeps::Another => format!("drops {what}, since another one has just used its nonce"),
        Keeps::ItLater => format!("gets {what} only when it next mines its pool"),
    };
    let then = fault
        .then
        .as_ref()
        .map(|it| format!(". After that it {}", faults(it, names)));
    let rest = [how_often(fault.times), then]
        .map(Option::unwrap_or_default)
        .concat();
    format!(
        "{keeps}, and answers {}{rest}",
        answer(&fault.answer, names)
    )
}

fn answer(answer: &NodeAnswer, names: &Names) -> String {
    match answer {
        NodeAnswer::Close => "by closing the connection".into(),
        NodeAnswer::Silence => "with silence".into(),
        NodeAnswer::Late(milliseconds) => format!("{milliseconds} ms late"),
        NodeAnswer::Status(status) => format!("with HTTP {status} and a page of HTML"),
        NodeAnswer::Error(error) => format!("with the error {}", names.value(&error.to_string())),
        NodeAnswer::Result(result) => {
            format!("with the false result {}", names.value(&result.to_string()))
        }
    }
}

fn how_often(times: Option<u8>) -> Option<String> {
    times.map(|it| format!(" ({})", counted(it, "time")))
}
