//! Mistakes that come after the answer: a plan is refused, and sent all the same.

use std::thread;
use std::time::Duration;

use plan_conformance_adapter::{Adapter, Connect, Failure, Hello, SendHandle, Simulate};
use plan_conformance_reference_wallet::ReferenceAdapter;

/// The latest requests, from which a second wallet can send the latest plan.
#[derive(Clone, Default)]
pub(super) struct Requests {
    pub(super) hello: Option<Hello>,
    pub(super) connect: Option<Connect>,
    pub(super) simulate: Option<Simulate>,
}

impl Requests {
    pub(super) fn send_after(&self, milliseconds: u64) {
        let requests = self.clone();
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(milliseconds));
            requests.send()
        });
    }

    /// The second wallet has been given no policy, so it allows everything.
    fn send(self) -> Result<(), Failure> {
        let (Some(hello), Some(connect), Some(simulate)) =
            (self.hello, self.connect, self.simulate)
        else {
            return Ok(());
        };
        let mut wallet = ReferenceAdapter::default();
        wallet.hello(&hello)?;
        wallet.connect(&connect)?;
        let handle = wallet.simulate(&simulate)?.handle.unwrap_or_default();
        wallet.send(&SendHandle::new(handle)).map(drop)
    }
}
