"""The fields of `hello` and `resolve`, as on the wire. Large numbers are decimal strings."""

from typing import Literal, TypedDict


class _Network(TypedDict):
    mode: Literal["sealed", "routed", "none"]


class Network(_Network, total=False):
    """How the wallet reaches the test hosts. `dns` and `socks5` are `address:port`."""

    ca_file: str
    dns: str
    socks5: str


class _Hello(TypedDict):
    protocol: int
    standard: Literal["ekubo", "erc-8410"]
    timeout_ms: int
    network: Network


class Hello(_Hello, total=False):
    """The first request."""

    files: str


class _Identity(TypedDict):
    name: str
    version: str
    profiles: list[str]


class Identity(_Identity, total=False):
    """The answer to `hello`."""

    features: list[str]
    remarks: list[str]
    cache_ms: int
    predeploys: list[dict[str, str | bool]]
    wrapper_error: str


class Context(TypedDict):
    """The chain and account that the valid body would name."""

    chain_id: str
    sender: str


class Resolve(TypedDict):
    """A reference to fetch, verify and validate. `reference` is the envelope, as JSON text."""

    artifact_type: Literal["execution_plan", "read_calls", "token_list"]
    reference: str
    context: Context


class StepView(TypedDict):
    """One step of a plan."""

    kind: str
    to: str
    data: str
    value: str


class PlanView(TypedDict):
    """A plan, built from the wallet's parsed values."""

    chain_id: str
    sender: str
    steps: list[StepView]


class TokenView(TypedDict):
    """One row of a token list."""

    chain_id: str
    address: str
    symbol: str
    decimals: int


class Resolved(TypedDict, total=False):
    """What the wallet understood of a body that it accepts."""

    plan: PlanView
    digest: str
    tokens: list[TokenView]
