"""Puts a Python wallet behind the suite's protocol. Copy this file, and call your own wallet."""

import json
import sys
from typing import Any

import routed
from wallet import Expired, Network, Refusal, resolve

network = Network()


def answer(request: dict[str, Any]) -> dict[str, Any]:
    global network
    if request["op"] == "hello":
        offered = request["network"]
        if offered["mode"] == "routed":
            network = routed.Gateway(offered["dns"], offered["socks5"], offered["ca_file"])
        profiles = ["plan"] if offered["mode"] == "none" else ["plan", "fetch"]
        return {"protocol": 1, "name": "python-example", "version": "1.0", "profiles": profiles}
    if request["op"] != "resolve":
        return {"outcome": "error", "message": f"unknown operation {request['op']}"}
    try:
        plan = resolve(request["reference"], network)
    except Refusal as refusal:  # Any other exception is a crash, and must not pass for a refusal.
        reason = "expired" if isinstance(refusal, Expired) else None
        return {"outcome": "refused", "message": str(refusal), "reason": reason}
    steps = [
        {"kind": it.kind, "to": it.to, "data": "0x" + it.data.hex(), "value": str(it.value)}
        for it in plan.steps
    ]
    view = {"chain_id": str(plan.chain_id), "sender": plan.sender, "steps": steps}
    return {"outcome": "accepted", "plan": view}


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], **answer(request)}), flush=True)
