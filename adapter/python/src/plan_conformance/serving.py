"""Speaks the adapter protocol on stdin and stdout."""

import asyncio
import functools
import inspect
import json
import os
import sys
import traceback
from collections.abc import Awaitable
from typing import Any, Literal, Protocol, TextIO

from .messages import Hello, Identity

_PROTOCOL = 1
_ANSWER_OK = {"connect", "simulate", "discard", "pending_reviews", "set_policy", "read"}
_GIVE_THEIR_OWN = {"send", "send_reference", "resend", "review", "calls_send"}


class Refusal(Exception):
    """The wallet said no. Pass on its own message: some cases look at it."""

    def __init__(
        self,
        message: str,
        *,
        code: int | None = None,
        reason: Literal["expired", "reserved_kind", "digest_mismatch"] | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.reason = reason


class Adapter(Protocol):
    """An object with `hello`, and a method for each other operation that its profiles use.

    A method has the operation's name, and may be `async`. It takes the request's fields as one
    dict, and returns the answer's fields or `None`.
    """

    def hello(self, request: Hello, /) -> Identity | Awaitable[Identity]: ...


def serve(adapter: Adapter) -> None:
    """Answers requests until stdin closes. All else that is written to stdout goes to stderr."""
    with _take_stdout() as answers:
        for line in sys.stdin.buffer:
            if line.strip():
                print(_answer(adapter, line), file=answers, flush=True)


def _take_stdout() -> TextIO:
    # The suite would take a log line in JSON for an answer. C code and children write there too.
    answers = open(os.dup(1), "w", encoding="ascii", newline="\n")  # noqa: SIM115
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return answers


def _answer(adapter: Adapter, line: bytes) -> str:
    number = None
    try:
        request = json.loads(line)
        number = request.pop("id")
        return json.dumps({**_call(adapter, request.pop("op"), request), "id": number})
    except Refusal as refusal:
        details = {"message": str(refusal), "code": refusal.code, "reason": refusal.reason}
        return json.dumps({"id": number, "outcome": "refused", **details})
    except Exception as error:  # noqa: BLE001 (a bug must not pass for a refusal)
        # The suite shows the end of the log with the failure.
        traceback.print_exc()
        message = f"{type(error).__name__}: {error}"
        return json.dumps({"id": number, "outcome": "error", "message": message})


def _call(adapter: Adapter, op: str, request: dict[str, Any]) -> dict[str, Any]:
    method = None if op.startswith("_") else getattr(adapter, op, None)
    if method is None:
        raise NotImplementedError(f"the adapter does not implement `{op}`")
    fields = method(request)
    if inspect.isawaitable(fields):
        fields = _loop().run_until_complete(fields)
    return {**_usual_fields(op), **({} if fields is None else fields)}


def _usual_fields(op: str) -> dict[str, Any]:
    if op == "hello":
        return {"protocol": _PROTOCOL}
    if op in _GIVE_THEIR_OWN:
        return {}
    return {"outcome": "ok" if op in _ANSWER_OK else "accepted"}


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    # One for all requests, since a wallet's connections belong to the loop that made them.
    return asyncio.new_event_loop()
