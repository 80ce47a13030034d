"""Stands in for your wallet. It reads an inline plan and checks little: never sign with it."""

import base64
import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote_to_bytes


class InvalidPlan(Exception):
    """The wallet does not take this reference."""


@dataclass
class Step:
    kind: str
    to: str
    data: str
    value: int


@dataclass
class Plan:
    chain_id: int
    sender: str
    steps: list[Step]


def resolve(reference: str) -> Plan:
    try:
        plan = json.loads(inline_body(text(json.loads(reference)["url"])))
        steps = [step(it) for it in plan["ordered_steps"]]
        return Plan(quantity(plan["chain_id"]), text(plan["sender"]), steps)
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise InvalidPlan(f"not a plan: {error}") from error


def inline_body(url: str) -> bytes:
    if not url.startswith("data:"):
        raise InvalidPlan("this wallet takes only data: references")
    header, payload = url.split(",", 1)
    body = unquote_to_bytes(payload)
    return base64.b64decode(body) if header.endswith(";base64") else body


def step(value: Any) -> Step:
    call = value["transaction"]
    return Step(text(value["kind"]), text(call["to"]), text(call["data"]), quantity(call["value"]))


def quantity(value: Any) -> int:
    return int(text(value), 0)


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise InvalidPlan("expected a string")
    return value
