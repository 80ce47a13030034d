"""A small producer on the official MCP SDK. With a port as its argument, it serves HTTP."""

import base64
import json
import sys
from typing import Annotated, Any

from Crypto.Hash import keccak
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import JSONResponse

WORKFLOW = "transfers://docs/execution-plan"
HANDOFF = """Ask the wallet for its account and network, and pass them as sender and chain_id.
Hand the reference to the wallet as it is. Do not re-prepare a plan you hold.
If the wallet reports that the reference has expired, call the tool again."""

Address = Annotated[str, Field(pattern=r"^0x[0-9a-fA-F]{40}$")]
Quantity = Annotated[str, Field(pattern=r"^(0|[1-9][0-9]{0,76})$")]

mcp = MCPServer("python-producer", instructions=HANDOFF)


class Prepared(BaseModel):
    execution_plan_reference: dict[str, Any]


@mcp.tool()
def prepare_transfer(sender: Address, chain_id: Quantity, to: Address, wei: Quantity) -> Prepared:
    """Prepare a transfer of ether."""
    if int(to, 16) == 0:
        raise ToolError(json.dumps({"code": "burn_refused", "message": "Nobody holds it."}))
    return Prepared(execution_plan_reference=reference(sender, chain_id, to, wei))


@mcp.tool()
def prepare_tip(sender: Address, chain_id: Quantity, to: Address) -> str:
    """Prepare a tip of one gwei."""
    envelope = reference(sender, chain_id, to, "1000000000")
    return f"Give this reference to the wallet:\n{json.dumps(envelope)}"


@mcp.resource(WORKFLOW, mime_type="text/markdown")
def workflow() -> str:
    """How a plan gets to the wallet."""
    return f"# From a plan to a signature\n\n{HANDOFF}\n"


@mcp.custom_route("/", methods=["GET"])
async def discovery(_: Request) -> JSONResponse:
    return JSONResponse(
        {
            "mcp_endpoint": "/mcp",
            "mcp_transport": "streamable-http",
            "tools": ["prepare_transfer", "prepare_tip"],
            "tool_catalog_revision": 1,
            "resources": [WORKFLOW],
            "polling_guidance": {"tools_seconds": 86_400},
            "rate_limit_contract": "none",
            "safety": {
                "signs_transactions": False,
                "submits_transactions": False,
                "requires_wallet_validation": True,
            },
        }
    )


def reference(sender: str, chain_id: str, to: str, wei: str) -> dict[str, Any]:
    sender = checksummed(sender)
    call = {"chain_id": chain_id, "from": sender, "to": checksummed(to), "data": "0x", "value": wei}
    plan = {
        "schema_version": "1",
        "chain_id": chain_id,
        "caip2_chain_id": f"eip155:{chain_id}",
        "sender": sender,
        "ordered_steps": [{"step": 1, "kind": "execution", "transaction": call}],
    }
    # Hash the very bytes that are published.
    body = json.dumps(plan).encode()
    return {
        "kind": "artifact_reference",
        "artifact_type": "execution_plan",
        "url": f"data:application/json;base64,{base64.b64encode(body).decode()}",
        "integrity": {"algorithm": "keccak256", "value": f"0x{keccak256(body)}"},
        "bytes": len(body),
    }


def checksummed(address: str) -> str:
    digits = address[2:].lower()
    pairs = zip(digits, keccak256(digits.encode()), strict=False)
    return "0x" + "".join(digit.upper() if nibble >= "8" else digit for digit, nibble in pairs)


def keccak256(data: bytes) -> str:
    return keccak.new(data=data, digest_bits=256).hexdigest()


if __name__ == "__main__":
    if len(sys.argv) > 1:
        mcp.run(transport="streamable-http", port=int(sys.argv[1]))
    else:
        mcp.run()
