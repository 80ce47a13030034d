use plan_conformance_adapter::Sibling;

/// How a case is played. The loader decides it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// One `resolve` of a reference.
    Resolve,
    /// Steps on a chain.
    Scenario,
    /// The same for a wallet that gets the parameters of `wallet_sendCalls`.
    Calls,
    /// One request about the body, with no key and no chain.
    Ask(Sibling),
    /// One request to sign the body behind a reference.
    Sign(Sibling),
    /// Requests to a host that reads a chain, of which the last is judged.
    Host(Sibling),
}

impl Kind {
    /// Whether the case has a `scenario`.
    pub fn has_steps(self) -> bool {
        matches!(self, Self::Scenario | Self::Calls)
    }

    /// Whether the case needs a node.
    pub fn needs_chain(self) -> bool {
        self.has_steps() || matches!(self, Self::Host(_))
    }

    /// Whether the case has an account of its own, with a key.
    pub fn has_account(self) -> bool {
        self.needs_chain() || matches!(self, Self::Sign(_))
    }

    /// Whether the wallet gets a reference, and not the body itself.
    pub fn has_reference(self) -> bool {
        matches!(self, Self::Resolve | Self::Scenario | Self::Sign(_))
    }
}
