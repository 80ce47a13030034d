//! Wallets that give one answer to everything, and claim every profile.

use plan_conformance_adapter::{
    Adapter, CallResult, Connect, Failure, Hello, Identity, Policy, Read, Resolve, Resolved,
    Review, SendHandle, Sent, Simulate, Simulation,
};

#[derive(Clone, Copy)]
enum Blunt {
    Refuses,
    Accepts,
    Crashes,
}

pub(crate) fn serve(name: &str) -> Option<std::io::Result<()>> {
    let wallet = match name {
        "refuses-everything" => Blunt::Refuses,
        "accepts-everything" => Blunt::Accepts,
        "crashes" => Blunt::Crashes,
        _ => return None,
    };
    Some(plan_conformance_adapter::serve(wallet))
}

impl Blunt {
    fn answer<T>(self, yes: T) -> Result<T, Failure> {
        match self {
            Self::Refuses => Err(Failure::refused("no")),
            Self::Accepts => Ok(yes),
            Self::Crashes => panic!("the wallet fell over"),
        }
    }
}

impl Adapter for Blunt {
    fn hello(&mut self, _: &Hello) -> Result<Identity, Failure> {
        let profiles = ["plan", "fetch", "execute", "policy", "reads", "tokens"];
        Ok(Identity::new("blunt", "0", profiles))
    }

    fn resolve(&mut self, _: &Resolve) -> Result<Resolved, Failure> {
        self.answer(Resolved::default())
    }

    // Setting up is no verdict, so even the wallet that refuses everything goes along with it.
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

    fn review(&mut self, _: &Review) -> Result<Sent, Failure> {
        self.answer(Sent::broadcast(format!("0x{:064}", 0)))
    }

    fn read(&mut self, _: &Read) -> Result<Vec<CallResult>, Failure> {
        self.answer(Vec::new())
    }
}
