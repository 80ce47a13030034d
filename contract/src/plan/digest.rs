//! The text that the plan digest is taken over.

use std::fmt;

use super::Plan;

/// Compact JSON with keys in the fixed order of ERC-8410, which is not sorted.
pub(super) struct CanonicalForm<'a>(pub &'a Plan);

impl fmt::Display for CanonicalForm<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Plan {
            chain_id,
            sender,
            steps,
            ..
        } = self.0;
        write!(
            f,
            r#"{{"schema_version":"1","chain_id":"{chain_id}","sender":"{sender}","ordered_steps":["#
        )?;
        for (number, step) in (1..).zip(steps) {
            let separator = if number == 1 { "" } else { "," };
            let (kind, to, value) = (step.kind(), step.to(), step.value());
            let data = const_hex::encode_prefixed(step.data());
            write!(
                f,
                r#"{separator}{{"step":{number},"kind":"{kind}","transaction":"#
            )?;
            write!(f, r#"{{"chain_id":"{chain_id}","from":"{sender}","#)?;
            write!(f, r#""to":"{to}","data":"{data}","value":"{value}"}}}}"#)?;
        }
        f.write_str("]}")
    }
}
