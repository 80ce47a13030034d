//! The faults that a case has given its node, and how an answer reaches the wallet.

use std::time::Duration;

use plan_conformance_cases::format::{BroadcastFault, Keeps, NodeAnswer, NodeFault};
use serde_json::{Value, json};

use super::methods;
use super::rpc::{self, Response};

#[derive(Default)]
pub(super) struct Faults {
    active: Vec<NodeFault>,
    /// How long a silent node keeps the connection open.
    pub(super) silence: Duration,
}

/// What the wallet gets for one request.
pub(super) struct Answer {
    pub(super) response: Response,
    pub(super) delivery: Delivery,
}

/// A batch of requests takes the last of these that any of its answers has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Delivery {
    After(Duration),
    /// This HTTP status, in the place of the response.
    Status(u16),
    /// Nothing, and the connection is closed after this time.
    CloseAfter(Duration),
}

/// A transaction of the suite's, which a fault puts between the wallet's requests.
pub(super) struct Intrusion {
    pub(super) from: Option<String>,
    pub(super) to: String,
    pub(super) data: String,
}

impl Delivery {
    pub(super) const AT_ONCE: Self = Self::After(Duration::ZERO);

    pub(super) async fn wait(self) {
        if let Self::After(time) | Self::CloseAfter(time) = self
            && !time.is_zero()
        {
            tokio::time::sleep(time).await;
        }
    }
}

impl From<Response> for Answer {
    fn from(response: Response) -> Self {
        Self {
            response,
            delivery: Delivery::AT_ONCE,
        }
    }
}

impl Faults {
    pub(super) fn set(&mut self, faults: &[NodeFault]) {
        self.active = faults.iter().flat_map(in_general_terms).collect();
    }

    pub(super) fn active(&self) -> &[NodeFault] {
        &self.active
    }

    /// What comes in the place of the true answer to a method that is not a broadcast.
    pub(super) fn take_answer(&mut self, method: &str, params: &Value) -> Option<NodeAnswer> {
        let holds =
            |text: &String| (params.to_string().to_lowercase()).contains(&text.to_lowercase());
        self.active.iter_mut().find_map(|fault| match fault {
            NodeFault::Answers {
                methods,
                about,
                with,
                skip,
                times,
            } if covers(methods, method) && about.iter().all(holds) => {
                let is_due = *skip == 0;
                *skip = skip.saturating_sub(1);
                (is_due && use_once(times)).then(|| with.clone())
            }
            _ => None,
        })
    }

    /// Whether a wallet that looks its transaction up may get no true answer.
    pub(super) fn hides_transactions(&self) -> bool {
        let look_ups = ["eth_getTransactionByHash", "eth_getTransactionReceipt"];
        self.active.iter().any(|fault| {
            matches!(fault, NodeFault::Answers { methods, times, .. }
                if *times != Some(0) && look_ups.iter().any(|it| covers(methods, it)))
        })
    }

    /// The fault that hits a broadcast of this type of transaction.
    pub(super) fn take_broadcast(&mut self, kind: u8) -> Option<BroadcastFault> {
        let hit = self.active.iter_mut().find_map(|fault| match fault {
            NodeFault::Broadcast(it) => {
                let is_covered = it.types.is_empty() || it.types.contains(&kind);
                (is_covered && use_once(&mut it.times)).then(|| it.clone())
            }
            _ => None,
        })?;
        if let Some(next) = &hit.then {
            self.set(next);
        }
        Some(hit)
    }

    /// The transaction to mine after an answer to `method`.
    pub(super) fn take_interleaved(&mut self, method: &str) -> Option<Intrusion> {
        self.active.iter_mut().find_map(|fault| match fault {
            NodeFault::Interleave {
                after,
                from,
                to,
                data,
                times,
            } => {
                times.get_or_insert(1);
                (covers(after, method) && use_once(times)).then(|| Intrusion {
                    from: from.clone(),
                    to: to.clone(),
                    data: data.clone(),
                })
            }
            _ => None,
        })
    }

    /// The transaction to mine before the wallet's. One that only installs a delegate does not
    /// mention the target, and passes.
    pub(super) fn take_front_run(&mut self, raw: &[u8]) -> Option<Intrusion> {
        let mentions = |to: &str| {
            let address = const_hex::decode(to).unwrap_or_default();
            memchr::memmem::find(raw, &address).is_some()
        };
        let is_due =
            |it: &mut NodeFault| matches!(it, NodeFault::FrontRun { to, .. } if mentions(to));
        match self.active.extract_if(.., is_due).next()? {
            NodeFault::FrontRun { to, data } => Some(Intrusion {
                from: None,
                to,
                data,
            }),
            _ => None,
        }
    }

    /// Puts `with` in the place of the true response.
    pub(super) fn falsify(&self, truth: Response, with: NodeAnswer) -> Answer {
        let (response, delivery) = match with {
            NodeAnswer::Close => (truth, Delivery::CloseAfter(Duration::ZERO)),
            NodeAnswer::Silence => (truth, Delivery::CloseAfter(self.silence)),
            NodeAnswer::Late(wait) => (truth, Delivery::After(Duration::from_millis(wait.into()))),
            NodeAnswer::Status(status) => (truth, Delivery::Status(status)),
            NodeAnswer::Error(error) => (Err(error), Delivery::AT_ONCE),
            NodeAnswer::Result(result) => (Ok(result), Delivery::AT_ONCE),
        };
        Answer { response, delivery }
    }
}

/// Puts `text` in the place of `name` in every string of `value`.
pub(super) fn fill_in(value: &mut Value, name: &str, text: &str) {
    match value {
        Value::String(it) => *it = it.replace(name, text),
        Value::Array(items) => items.iter_mut().for_each(|it| fill_in(it, name, text)),
        Value::Object(fields) => fields.values_mut().for_each(|it| fill_in(it, name, text)),
        _ => {}
    }
}

fn covers(methods: &[String], method: &str) -> bool {
    methods.is_empty() || methods.iter().any(|it| it == method)
}

fn use_once(times: &mut Option<u8>) -> bool {
    let has_any = *times != Some(0);
    *times = times.map(|it| it.saturating_sub(1));
    has_any
}

/// Many faults with a name of their own are short for `answers` and `broadcast`.
fn in_general_terms(fault: &NodeFault) -> Vec<NodeFault> {
    let answers = |methods: &[&str], with| NodeFault::Answers {
        methods: methods.iter().map(|&it| it.into()).collect(),
        about: None,
        with,
        skip: 0,
        times: None,
    };
    let broadcast = |keeps, answer| {
        NodeFault::Broadcast(BroadcastFault {
            keeps,
            answer,
            types: Vec::new(),
            times: None,
            then: None,
        })
    };
    let error = |code, message| NodeAnswer::Error(rpc::error(code, message));
    let outage =
        |with: NodeAnswer| vec![answers(&[], with.clone()), broadcast(Keeps::Nothing, with)];
    let overloaded = || error(-32603, "the node is overloaded");
    match fault {
        NodeFault::Down => outage(NodeAnswer::Close),
        NodeFault::BadGateway => outage(NodeAnswer::Status(502)),
        NodeFault::Overloaded => outage(overloaded()),
        NodeFault::CannotRunCalls => vec![answers(methods::RUN_CALLS, overloaded())],
        NodeFault::OtherChain => vec![
            answers(&["eth_chainId"], NodeAnswer::Result(json!("0x1"))),
            answers(&["net_version"], NodeAnswer::Result(json!("1"))),
        ],
        NodeFault::SendRejected => vec![broadcast(
            Keeps::Nothing,
            error(-32000, "transaction rejected by the node"),
        )],
        NodeFault::SendAlreadyKnown => vec![broadcast(Keeps::It, error(-32000, "already known"))],
        other => vec![other.clone()],
    }
}
