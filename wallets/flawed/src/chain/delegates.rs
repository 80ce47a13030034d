//! Delegates that a wallet brings. Each hands its calls on to other code, behind a guard or none.

use alloy_primitives::{Address, address};
use plan_conformance_adapter::Identity;

use super::Flaw;

pub(super) const OWN: Address = address!("0x7702000000000000000000000000000000000001");
pub(super) const MULTICALL3: Address = address!("0xcA11bde05977b3631167028862bE2a173976CA11");
/// `hello` comes before the `connect` that would tell this address.
const BATCH_DELEGATE: Address = address!("0xf1c5000000000000000000000000000000000a05");

const CALLER: &str = "33";
const ORIGIN: &str = "32";
const REVERT: &str = "5f5ffd";
const RETURN_SELECTOR: &str = "5f3560e01c60e01b5f5260205ff3";
/// `pay(address,uint256)`, which does not look at its caller.
const PAY_ANYONE: &str = "5f3560e01c63c40768761415601c575f5f5f5f6024356004355af1005b";
/// Does nothing unless storage slot 0 is empty.
const STOP_IF_LOCKED: &str = "5f5415600757005b";

/// Adds the flaw's delegate, if it has one.
pub(super) fn declare(flaw: Flaw, identity: Identity) -> Identity {
    let own = OWN.to_string();
    let runtime = match flaw {
        Flaw::HasDelegateWithoutHooks => forwarder(&guard(CALLER, REVERT), BATCH_DELEGATE),
        Flaw::HasDelegateThatEchoesSelectors => {
            forwarder(&guard(CALLER, RETURN_SELECTOR), BATCH_DELEGATE)
        }
        Flaw::HasDelegateThatTrustsOrigin => forwarder(&guard(ORIGIN, REVERT), MULTICALL3),
        Flaw::HasDelegateWithOpenHelper => forwarder(PAY_ANYONE, BATCH_DELEGATE),
        Flaw::HasDelegateWithLockInSlotZero => forwarder(STOP_IF_LOCKED, BATCH_DELEGATE),
        Flaw::HasOpenDelegate | Flaw::ToleratesFailedCalls => forwarder("", MULTICALL3),
        Flaw::NeedsItsConstructor => {
            let runtime = forwarder("", BATCH_DELEGATE);
            // Returns the code that follows these nine bytes.
            let creation = format!("0x60{:02x}8060095f395ff3{runtime}", runtime.len() / 2);
            return identity.with_constructed_predeploy(own, creation);
        }
        _ => return identity,
    };
    identity.with_predeploy(own, format!("0x{runtime}"))
}

/// Runs `otherwise` unless the calldata is empty, or `opcode` gives the account itself.
fn guard(opcode: &str, otherwise: &str) -> String {
    let end = 9 + otherwise.len() / 2;
    format!("{opcode}301436151760{end:02x}57{otherwise}5b")
}

/// The minimal proxy of ERC-7511, after `prefix`.
fn forwarder(prefix: &str, target: Address) -> String {
    let end = 0x2a + prefix.len() / 2;
    format!("{prefix}365f5f375f5f365f73{target:x}5af43d5f5f3e5f3d9160{end:02x}57fd5bf3")
}
