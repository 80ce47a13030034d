"""Refusals, and the checks on JSON that the envelope and the plan share."""

import json
import re
from typing import Any, NoReturn

MAX_BODY = 16 << 20


class Refusal(Exception):
    """The wallet will not take this reference."""


class Expired(Refusal):
    """The producer no longer has the body."""


def require(holds: object, message: str) -> None:
    if not holds:
        raise Refusal(message)


def parse_json(text: str | bytes) -> Any:
    try:
        # Given bytes, `json.loads` would guess at UTF-16.
        text = text.decode() if isinstance(text, bytes) else text
        return json.loads(text, object_pairs_hook=_without_repeats, parse_constant=_no_constant)
    except (ValueError, RecursionError) as cause:
        raise Refusal(f"not JSON: {cause}") from cause


def fields(value: Any, name: str, required: str, optional: str = "") -> dict[str, Any]:
    """The value, if it is an object with exactly these space-separated keys."""
    require(isinstance(value, dict), f"{name} is not an object")
    missing = set(required.split()) - set(value)
    require(not missing, f"{name} lacks {sorted(missing)}")
    require(set(value) <= {*required.split(), *optional.split()}, f"{name} has an unknown field")
    return dict(value)


def text_like(value: Any, name: str, pattern: str) -> str:
    require(isinstance(value, str) and re.fullmatch(pattern, value), f"{name} is ill-formed")
    return str(value)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    require(len(members) == len(pairs), "a key is repeated")
    return members


def _no_constant(name: str) -> NoReturn:
    raise Refusal(f"{name} is not JSON")
