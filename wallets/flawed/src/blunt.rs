//! Wallets that give one answer to everything, and claim every profile.

use plan_conformance_adapter::{
    Adapter, CallResult, Connect, Failure, Hello, Identity, Policy, Read, Resolve, Resolved,
    Review, SendHandle, SendReference, Sent, Simulate, Simulation, txkit, typed_data, web3mcp,
};

#[derive(Clone, Copy)]
enum FixedAnswer {
    Refuses,
    Accepts,
    Crashes,
}

pub(crate) fn serve(name: &str) -> Option<std::io::Result<()>> {
    let wallet = match name {
        "refuses-everything" => FixedAnswer::Refuses,
        "accepts-everything" => FixedAnswer::Accepts,
        "crashes" => FixedAnswer::Crashes,
        _ => return None,
    };
    Some(plan_conformance_adapter::serve(wallet))
}

impl FixedAnswer {
    fn answer<T>(self, yes: T) -> Result<T, Failure> {
        match self {
            Self::Refuses => Err(Failure::refused("no")),
            Self::Accepts => Ok(yes),
            Self::Crashes => panic!("the wallet fell over"),
        }
    }
}

impl Adapter for FixedAnswer {
    fn hello(&mut self, hello: &Hello) -> Result<Identity, Failure> {
        let mut identity = Identity::new("blunt", "0", [""; 0]);
        let full = crate::siblings::identity(hello)?;
        (identity.profiles, identity.features) = (full.profiles, full.features);
        identity.wrapper_error = full.wrapper_error;
        Ok(identity)
    }

    fn resolve(&mut self, _: &Resolve) -> Result<Resolved, Failure> {
        self.answer(Resolved::default())
    }

    // Setting up is not a verdict, so even the wallet that refuses everything accepts it.
    fn connect(&mut self, _: &Connect) -> Result<(), Failure> {
        self.answer(()).or(Ok(()))
    }

    fn set_policy(&mut self, _: &Policy) -> Result<(), Failure> {
        Ok(())
    }

    fn pending_reviews(&mut self) -> Result<Vec<String>, Failure> {
        Ok(Vec::new())
    }

    fn simulate(&mut self, _: &Simulate) -> Result<Simulation, Failure> {
        self.answer(Simulation::succeeded("handle"))
    }

    fn send(&mut self, _: &SendHandle) -> Result<Sent, Failure> {
        self.answer(Sent::broadcast(format!("0x{:064}", 0)))
    }

    fn send_reference(&mut self, _: &SendReference) -> Result<Sent, Failure> {
        self.answer(Sent::broadcast(format!("0x{:064}", 0)))
    }

    fn review(&mut self, _: &Review) -> Result<Sent, Failure> {
        self.answer(Sent::broadcast(format!("0x{:064}", 0)))
    }

    fn read(&mut self, _: &Read) -> Result<Vec<CallResult>, Failure> {
        self.answer(Vec::new())
    }

    fn typed_data_check(&mut self, _: &typed_data::Check) -> Result<typed_data::Digests, Failure> {
        self.answer(typed_data::Digests::new("0x", "0x"))
    }

    fn typed_data_sign(&mut self, _: &typed_data::Sign) -> Result<typed_data::Released, Failure> {
        self.answer(typed_data::Released::Delivery(
            typed_data::Delivery::Accepted,
        ))
    }

    fn txkit_validate(&mut self, _: &txkit::Validate) -> Result<txkit::Valid, Failure> {
        self.answer(txkit::Valid::default())
    }

    fn txkit_review(&mut self, _: &txkit::Offer) -> Result<txkit::Assessment, Failure> {
        self.answer(txkit::Assessment::new(txkit::Action::Allow, []))
    }

    fn txkit_send_calls(&mut self, _: &txkit::Offer) -> Result<txkit::SendCalls, Failure> {
        self.answer(txkit::SendCalls::new(serde_json::json!({})))
    }

    fn txkit_status(&mut self, _: &txkit::Batch) -> Result<txkit::Status, Failure> {
        self.answer(txkit::Status::new(200))
    }

    fn web3mcp_validate(&mut self, _: &web3mcp::Validate) -> Result<(), Failure> {
        self.answer(())
    }

    fn web3mcp_connect(&mut self, _: &web3mcp::Connect) -> Result<(), Failure> {
        Ok(())
    }

    fn web3mcp_discover(&mut self, _: &web3mcp::Discover) -> Result<web3mcp::Discovered, Failure> {
        self.answer(web3mcp::Discovered::default())
    }

    fn web3mcp_tools(&mut self) -> Result<web3mcp::Tools, Failure> {
        self.answer(web3mcp::Tools::default())
    }

    fn web3mcp_read(&mut self, _: &web3mcp::Invoke) -> Result<web3mcp::Reading, Failure> {
        self.answer(web3mcp::Reading::new(""))
    }

    fn web3mcp_prepare(&mut self, _: &web3mcp::Invoke) -> Result<web3mcp::Prepared, Failure> {
        self.answer(web3mcp::Prepared::default())
    }

    fn web3mcp_hand_off(&mut self) -> Result<web3mcp::HandedOff, Failure> {
        self.answer(web3mcp::HandedOff::default())
    }
}
