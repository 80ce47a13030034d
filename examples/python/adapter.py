"""Puts a Python wallet behind the suite's protocol. Copy this file, and call your own wallet."""

import routed
import wallet
from plan_conformance import Hello, Identity, Refusal, Resolve, Resolved, StepView, serve


class Adapter:
    network = wallet.Network()

    def hello(self, request: Hello) -> Identity:
        offered = request["network"]
        if offered["mode"] == "routed":
            self.network = routed.Gateway(offered["dns"], offered["socks5"], offered["ca_file"])
        profiles = ["plan"] if offered["mode"] == "none" else ["plan", "fetch"]
        return {"name": "python-example", "version": "1.0", "profiles": profiles}

    def resolve(self, request: Resolve) -> Resolved:
        try:
            plan = wallet.resolve(request["reference"], self.network)
        except wallet.Expired as error:
            raise Refusal(str(error), reason="expired") from error
        except wallet.Refusal as error:  # Any other exception must not pass for a refusal.
            raise Refusal(str(error)) from error
        steps: list[StepView] = [
            {"kind": it.kind, "to": it.to, "data": "0x" + it.data.hex(), "value": str(it.value)}
            for it in plan.steps
        ]
        return {"plan": {"chain_id": str(plan.chain_id), "sender": plan.sender, "steps": steps}}


serve(Adapter())
