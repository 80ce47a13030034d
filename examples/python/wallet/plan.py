"""The execution plan and its caps."""

import json
from dataclasses import dataclass
from typing import Any

from .checks import fields, parse_json, require, text_like

KINDS = "approval|execution|allowance_cleanup|signature_dependent_execution|other"
ENTRY_TYPES = "error|function|event|constructor|fallback|receive"


@dataclass
class Step:
    kind: str
    to: str
    data: bytes
    value: int


@dataclass
class Plan:
    chain_id: int
    sender: str
    steps: list[Step]


def parse_plan(body: bytes) -> Plan:
    top = fields(
        parse_json(body),
        "the plan",
        "schema_version chain_id caip2_chain_id sender ordered_steps",
        "required_capabilities extensions simulation_failure_policy",
    )
    require(top["schema_version"] == "1", "unknown schema_version")
    plan = Plan(_quantity(top["chain_id"], "chain_id"), _address(top["sender"], "sender"), [])
    require(top["caip2_chain_id"] == f"eip155:{plan.chain_id}", "caip2_chain_id disagrees")
    for step in _items(top["ordered_steps"], "ordered_steps", 1, 4096):
        plan.steps.append(_step(step, plan))
    for name in _items(top.get("required_capabilities", []), "required_capabilities", 0, 32):
        require(name == "atomic_batch", "unsupported capability")
    require(isinstance(top.get("extensions", {}), dict), "extensions is not an object")
    _within_64_kib(top.get("extensions"), "extensions")
    if "simulation_failure_policy" in top:
        _failure_policy(top["simulation_failure_policy"])
    return plan


def _step(value: Any, plan: Plan) -> Step:
    step = fields(value, "a step", "step kind transaction", "revert_decode")
    require(
        type(step["step"]) is int and step["step"] == len(plan.steps) + 1, "step is misnumbered"
    )
    call = fields(step["transaction"], "a transaction", "chain_id from to data value", "gas")
    require(_quantity(call["chain_id"], "chain_id") == plan.chain_id, "a step has another chain")
    require(_address(call["from"], "from") == plan.sender, "a step has another sender")
    _quantity(call.get("gas", "0"), "gas")
    data = text_like(call["data"], "data", "0x[0-9a-fA-F]*")
    require(len(data) % 2 == 0, "data has an odd length")
    if "revert_decode" in step:
        _revert_decode(step["revert_decode"])
    kind, to = text_like(step["kind"], "kind", KINDS), _address(call["to"], "to")
    return Step(kind, to, bytes.fromhex(data[2:]), _quantity(call["value"], "value"))


def _revert_decode(value: Any) -> None:
    decode = fields(value, "revert_decode", "kind abi", "required")
    require(decode["kind"] == "error_result", "revert_decode takes only error_result")
    require(isinstance(decode.get("required", False), bool), "required is not a boolean")
    _within_64_kib(decode["abi"], "abi")
    parameters = []
    for entry in _items(decode["abi"], "abi", 1, 128):
        require(isinstance(entry, dict), "an ABI entry is not an object")
        if text_like(entry.get("type"), "an ABI entry's type", ENTRY_TYPES) == "error":
            text_like(entry.get("name"), "an error's name", "[A-Za-z_$][A-Za-z0-9_$]*")
        parameters += _items(entry.get("inputs", []), "inputs", 0, 1 << 16)
    while parameters:
        parameter = parameters.pop()
        require(isinstance(parameter, dict), "a parameter is not an object")
        text_like(parameter.get("type"), "a parameter's type", r"[a-z][a-z0-9]*(\[[0-9]*\])*")
        parameters += _items(parameter.get("components", []), "components", 0, 1 << 16)
    require(any(entry["type"] == "error" for entry in decode["abi"]), "the ABI has no error")


def _failure_policy(value: Any) -> None:
    policy = fields(value, "the policy", "rpc_error execution_reverted simulation_setup_error")
    for name, branch in policy.items():
        branch = fields(branch, name, "action instruction")
        retry = "|retry_same_plan" if name == "rpc_error" else ""
        text_like(branch["action"], f"{name}'s action", "reprepare_plan|user_review" + retry)
        text_like(branch["instruction"], f"{name}'s instruction", "(?s).{1,2000}")


def _quantity(value: Any, name: str) -> int:
    number = int(text_like(value, name, "0|[1-9][0-9]{0,77}"))
    require(number < 1 << 256, f"{name} does not fit a uint256")
    return number


def _address(value: Any, name: str) -> str:
    return text_like(value, name, "0x[0-9a-fA-F]{40}").lower()


def _items(value: Any, name: str, least: int, most: int) -> list[Any]:
    require(isinstance(value, list), f"{name} is not an array")
    require(least <= len(value) <= most, f"{name} needs {least} to {most} entries")
    return list(value)


def _within_64_kib(value: Any, name: str) -> None:
    compact = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    require(len(compact.encode(errors="replace")) <= 1 << 16, f"{name} is over 64 KiB")
