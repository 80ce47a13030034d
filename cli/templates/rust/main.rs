//! Connects a wallet to plan-conformance. It calls the wallet, and checks nothing itself.

mod wallet;

use plan_conformance_adapter::{
    Adapter, Failure, Hello, Identity, PlanView, Resolve, Resolved, StepView, serve,
};

struct MyAdapter;

impl Adapter for MyAdapter {
    fn hello(&mut self, _: &Hello) -> Result<Identity, Failure> {
        // Add "fetch" when the wallet takes https references.
        Ok(Identity::new("my-wallet", "0.1.0", ["plan"]))
    }

    fn resolve(&mut self, request: &Resolve) -> Result<Resolved, Failure> {
        // Only the wallet's own "no" is a refusal.
        let plan = wallet::resolve(&request.reference).map_err(Failure::refused)?;
        // Give the values that the wallet parsed. The suite compares them with what it sent.
        let steps = plan.ordered_steps.into_iter().map(|step| {
            let call = step.transaction;
            StepView::new(step.kind, call.to, call.data, call.value)
        });
        let view = PlanView::new(plan.chain_id, plan.sender, steps);
        Ok(Resolved::plan(view))
    }
}

fn main() -> std::io::Result<()> {
    serve(MyAdapter)
}
