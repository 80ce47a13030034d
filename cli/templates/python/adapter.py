"""Connects a wallet to plan-conformance. It calls the wallet, and checks nothing itself."""

from plan_conformance import Hello, Identity, Refusal, Resolve, Resolved, StepView, serve

import wallet


class Adapter:
    def hello(self, request: Hello) -> Identity:
        # Add "fetch" when the wallet takes https references.
        return {"name": "my-wallet", "version": "0.1.0", "profiles": ["plan"]}

    def resolve(self, request: Resolve) -> Resolved:
        try:
            plan = wallet.resolve(request["reference"])
        except wallet.InvalidPlan as error:  # Only the wallet's own "no" is a refusal.
            raise Refusal(str(error)) from error
        # Give the values that the wallet parsed. The suite compares them with what it sent.
        steps: list[StepView] = [
            {"kind": it.kind, "to": it.to, "data": it.data, "value": str(it.value)}
            for it in plan.steps
        ]
        return {"plan": {"chain_id": str(plan.chain_id), "sender": plan.sender, "steps": steps}}


serve(Adapter())
