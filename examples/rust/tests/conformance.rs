//! Each case of the `plan` profile, as a test of its own. Copy this file, and call your wallet.

use plan_conformance_harness::adapter::{
    Adapter, Failure, Hello, Identity, PlanView, Resolve, Resolved, StepView,
};
use plan_conformance_harness::{Profile, Suite};

struct ExampleWallet;

impl Adapter for ExampleWallet {
    fn hello(&mut self, _: &Hello) -> Result<Identity, Failure> {
        Ok(Identity::new("example-wallet", "1.0.0", ["plan"]))
    }

    fn resolve(&mut self, request: &Resolve) -> Result<Resolved, Failure> {
        let plan = example_wallet::resolve(&request.reference).map_err(Failure::refused)?;
        let steps = plan.steps().iter().map(|step| {
            let data = const_hex::encode_prefixed(step.data());
            StepView::new(step.kind(), step.to(), data, step.value())
        });
        let view = PlanView::new(plan.chain_id(), plan.sender(), steps);
        Ok(Resolved::plan(view))
    }
}

fn main() -> std::process::ExitCode {
    Suite::new([Profile::Plan], || ExampleWallet).main()
}
