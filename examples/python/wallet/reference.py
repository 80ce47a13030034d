"""From an envelope to a verified body."""

import base64
from urllib.parse import unquote_to_bytes

from Crypto.Hash import keccak

from .checks import MAX_BODY, Refusal, fields, parse_json, require, text_like
from .fetch import Network, fetch
from .plan import Plan, parse_plan


def resolve(reference: str, network: Network) -> Plan:
    envelope = parse_json(reference)
    require(isinstance(envelope, dict), "the reference is not an object")
    require(envelope.get("kind") == "artifact_reference", "not an artifact reference")
    require(envelope.get("artifact_type") == "execution_plan", "not an execution plan")
    url = envelope.get("url")
    require(isinstance(url, str), "url is not a string")
    digest, length = None, envelope.get("bytes")
    if "integrity" in envelope:
        integrity = fields(envelope["integrity"], "integrity", "algorithm value")
        require(integrity["algorithm"] == "keccak256", "the algorithm is not keccak256")
        digest = bytes.fromhex(text_like(integrity["value"], "digest", "0x[0-9a-fA-F]{64}")[2:])
    if "bytes" in envelope:
        require(
            type(length) is int and 0 <= length <= MAX_BODY, "bytes is not a length within the cap"
        )

    if url.startswith("data:"):
        body = _inline_body(url)
    else:
        require(digest is not None and length is not None, "integrity and bytes are required")
        body = fetch(url, network)
    require(len(body) <= MAX_BODY, "the body is over 16 MiB")
    require(length in (None, len(body)), "the body has another length")
    if digest is not None:
        require(digest == keccak.new(digest_bits=256, data=body).digest(), "the digest differs")
    return parse_plan(body)


def _inline_body(url: str) -> bytes:
    header, comma, payload = url.partition(",")
    require(comma, "the data: URI has no payload")
    text_like(
        header.lower(), "the data: header", "data:application/json(;charset=[^;]+)?(;base64)?"
    )
    try:
        body = unquote_to_bytes(payload)
        return base64.b64decode(body, validate=True) if header.endswith(";base64") else body
    except ValueError as cause:
        raise Refusal(f"bad payload: {cause}") from cause
