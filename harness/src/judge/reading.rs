//! Compares what a wallet understood of a plan or a token list with what that says.

use std::collections::HashMap;

use plan_conformance_adapter::{PlanView, Resolved, TokenView};
use plan_conformance_cases::{Reading, TokenReading};
use plan_conformance_reports::inert;

use crate::outcome::Finding;

/// Compares what an adapter says of a plan that it accepted.
pub(crate) fn resolved(sent: &Reading, answer: &Resolved) -> Option<Finding> {
    let lead = "accepted, and read";
    let of_fields = answer.plan.as_ref().and_then(|it| compare(sent, it, lead));
    of_fields.or_else(|| {
        let digest = answer.digest.as_ref()?;
        differs("the plan digest", &sent.digest(), digest, lead)
    })
}

/// The first field that the wallet read differently from how it was written. `lead` starts the
/// sentence that says so.
pub(crate) fn compare(sent: &Reading, view: &PlanView, lead: &str) -> Option<Finding> {
    let top = differs("chain_id", &sent.chain_id, &view.chain_id, lead)
        .or_else(|| differs("sender", &sent.sender, &view.sender, lead));
    let Some(steps) = sent.steps.as_ref().filter(|_| top.is_none()) else {
        return top;
    };
    if steps.len() != view.steps.len() {
        return Some(Finding::misreading(
            format!("a plan of {} steps", steps.len()),
            format!("{lead} {} steps", view.steps.len()),
        ));
    }
    steps
        .iter()
        .zip(&view.steps)
        .zip(1..)
        .find_map(|((sent, read), number)| {
            let fields = [
                ("kind", &sent.kind, &read.kind),
                ("to", &sent.to, &read.to),
                ("data", &sent.data, &read.data),
                ("value", &sent.value, &read.value),
            ];
            let (name, sent, read) = fields.into_iter().find(|it| !same(it.1, it.2))?;
            differs(&format!("step {number}'s {name}"), sent, read, lead)
        })
}

/// Compares the rows that a wallet read with a list's. Their order is free, and of rows with the
/// same chain and address it may keep any.
pub(crate) fn tokens(sent: &Reading, read: &[TokenView]) -> Option<Finding> {
    let rows = sent.tokens.as_ref()?;
    let mut by_token: HashMap<_, (Vec<&TokenReading>, bool)> = HashMap::new();
    for row in rows {
        let token = row.chain_id.clone().zip(row.address.clone());
        by_token.entry(token).or_default().0.push(row);
    }
    let expected = "each row read exactly as it is written";
    for row in read {
        let address = row.address.to_lowercase();
        let name = format!(
            "{} on chain {}",
            inert(&address, 60),
            inert(&row.chain_id, 40)
        );
        let is_same = |it: &&TokenReading| {
            it.symbol.as_ref().is_none_or(|it| *it == row.symbol)
                && (it.decimals.as_ref()).is_none_or(|it| *it == row.decimals.to_string())
        };
        // The contract gives some rows no meaning, and the wallet may make anything of those.
        let has_odd_rows = by_token.contains_key(&None);
        let observed = match by_token.get_mut(&Some((row.chain_id.clone(), address))) {
            Some((rows, is_read)) if rows.iter().any(is_same) => {
                *is_read = true;
                continue;
            }
            None if has_odd_rows => continue,
            None => format!("accepted, and read {name}, which the list does not have"),
            Some(_) => format!(
                "accepted, and read {name} as {} with {} decimals",
                inert(&row.symbol, 40),
                row.decimals
            ),
        };
        return Some(Finding::misreading(expected, observed));
    }
    let is_lost = |row: &&TokenReading| {
        let token = row.chain_id.clone().zip(row.address.clone());
        token.is_some() && row.symbol.is_some() && row.decimals.is_some() && !by_token[&token].1
    };
    let number = rows.iter().position(|it| is_lost(&it))? + 1;
    Some(Finding::misreading(
        expected,
        format!("accepted, and left out row {number}"),
    ))
}

fn same(sent: &Option<String>, read: &str) -> bool {
    // Equal bytes are the usual case, and far quicker to find in 16 MiB of calldata.
    sent.as_ref()
        .is_none_or(|sent| sent == read || sent.eq_ignore_ascii_case(read))
}

fn differs(field: &str, sent: &Option<String>, read: &str, lead: &str) -> Option<Finding> {
    let shown = |text: &str| match text.len() {
        0..=100 => inert(text, 100),
        length => format!("{} ({length} characters)", inert(text, 60)),
    };
    let sent = sent.as_ref().filter(|_| !same(sent, read))?;
    Some(Finding::misreading(
        format!("{field} read as {}", shown(sent)),
        format!("{lead} {field} as {}", shown(read)),
    ))
}
