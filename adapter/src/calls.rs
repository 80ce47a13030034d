//! The operations of the profile `calls`, which follows EIP-5792.

use serde_json::Value;

requests! {
    /// A request to send calls.
    pub struct Order {
        /// The one parameter of `wallet_sendCalls`.
        pub params: Value,
    }

    /// A request of another method of EIP-5792.
    pub struct Query {
        /// `wallet_getCallsStatus`, `wallet_showCallsStatus` or `wallet_getCapabilities`.
        pub method: String,
        /// Its JSON-RPC parameters.
        pub params: Value,
    }
}
