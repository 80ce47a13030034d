"""An adapter in front of stock web3.py. It takes a plan on trust, and validates nothing."""

import argparse
import asyncio
import base64
import inspect
import json
import sys
import traceback
from collections.abc import Awaitable
from typing import Any, TypeVar

import web3
from ens import ENS, AsyncENS
from eth_account import Account
from eth_account.signers.local import LocalAccount
from hexbytes import HexBytes
from web3 import AsyncWeb3, HTTPProvider, Web3, WebSocketProvider
from web3.middleware import SignAndSendRawMiddlewareBuilder
from web3.types import BlockStateCallV1, TxParams, Wei

T = TypeVar("T")
Json = dict[str, Any]
Node = Web3 | AsyncWeb3[WebSocketProvider]

POLLING_INTERVAL = 0.05
CALL = [
    {"name": "to", "type": "address"},
    {"name": "value", "type": "uint256"},
    {"name": "data", "type": "bytes"},
]
EXECUTE = {
    "type": "function",
    "name": "execute",
    "inputs": [{"name": "calls", "type": "tuple[]", "components": CALL}],
}


class Adapter:
    def __init__(self, websocket: bool) -> None:
        self.websocket = websocket
        self.node: Node | None = None
        self.wallet: Wallet | None = None

    async def answer(self, request: Json) -> Json:
        match request["op"]:
            case "hello":
                identity = {"protocol": 1, "name": "web3.py", "version": web3.__version__}
                return {**identity, "profiles": ["execute", "web3mcp"], "features": ["host"]}
            case "connect":
                node = await self.connect(request["rpc_url"])
                self.wallet = Wallet(node, request["private_key"], request["batch_delegate"])
                return {"outcome": "ok"}
            case "simulate" if self.wallet:
                return await self.wallet.simulate(request["reference"], str(request["id"]))
            case "send" if self.wallet:
                return await self.wallet.send(request["handle"])
            case "web3mcp_connect":
                await self.connect(request["rpc_url"])
                return {"outcome": "ok"}
            case "web3mcp_discover" if self.node:
                return await discover(self.node, request["name"])
        raise ValueError(f"unexpected operation {request['op']}")

    async def connect(self, url: str) -> Node:
        await self.disconnect()
        if self.websocket:
            self.node = await AsyncWeb3(WebSocketProvider(url.replace("http:", "ws:", 1)))
        else:
            self.node = Web3(HTTPProvider(url))
        return self.node

    async def disconnect(self) -> None:
        node, self.node, self.wallet = self.node, None, None
        if isinstance(node, AsyncWeb3):
            await node.provider.disconnect()


class Wallet:
    """Sends one call as it is, and several as a batch."""

    def __init__(self, node: Node, private_key: str, delegate: str) -> None:
        self.eth = node.eth
        self.account: LocalAccount = Account.from_key(private_key)
        self.delegate = Web3.to_checksum_address(delegate)
        self.designator = HexBytes(f"0xef0100{delegate[2:]}")
        self.plans: dict[str, list[TxParams]] = {}
        node.middleware_onion.inject(SignAndSendRawMiddlewareBuilder.build(self.account), layer=0)

    async def simulate(self, reference: str, handle: str) -> Json:
        calls = calls_of(reference)
        block: BlockStateCallV1 = {"calls": [self.transaction(calls)]}
        if len(calls) > 1:
            block["stateOverrides"] = {self.account.address: {"code": self.designator}}
        blocks = await result(self.eth.simulate_v1({"blockStateCalls": [block]}, "latest"))
        call = blocks[0]["calls"][0]
        if call["status"] == 0:
            failure = {"class": "execution_reverted", "revert_data": call["returnData"].to_0x_hex()}
            return {"outcome": "ok", "failure": failure}
        self.plans[handle] = calls
        return {"outcome": "ok", "handle": handle}

    async def send(self, handle: str) -> Json:
        calls = self.plans.pop(handle, None)
        if calls is None:
            return {"outcome": "refused", "message": "the handle is unknown"}
        transaction, address = self.transaction(calls), self.account.address
        if len(calls) > 1 and await result(self.eth.get_code(address)) != self.designator:
            # The transaction uses up a nonce before its authorization is checked.
            nonce = await result(self.eth.get_transaction_count(address)) + 1
            chain_id = await result(self.eth.chain_id)
            authorization = Account.sign_authorization(
                {"chainId": chain_id, "address": self.delegate, "nonce": nonce}, self.account.key
            )
            transaction["authorizationList"] = [authorization]
        sent = await result(self.eth.send_transaction(transaction))
        await result(self.eth.wait_for_transaction_receipt(sent, poll_latency=POLLING_INTERVAL))
        return {"outcome": "sent", "transaction_hash": sent.to_0x_hex()}

    def transaction(self, calls: list[TxParams]) -> TxParams:
        address = self.account.address
        if len(calls) == 1:
            return {**calls[0], "from": address}
        data = self.eth.contract(abi=[EXECUTE]).encode_abi("execute", [calls])
        return {"from": address, "to": address, "data": data}


def calls_of(reference: str) -> list[TxParams]:
    body = json.loads(reference)["url"].removeprefix("data:application/json;base64,")
    steps = json.loads(base64.b64decode(body, validate=True))["ordered_steps"]
    return [
        {
            "to": Web3.to_checksum_address(it["to"]),
            "value": Wei(int(it["value"])),
            "data": it["data"],
        }
        for it in (step["transaction"] for step in steps)
    ]


async def discover(node: Node, name: str) -> Json:
    names = node.ens
    assert isinstance(names, ENS | AsyncENS)
    manifest = await result(names.get_text(name, "org.web3mcp.manifest"))
    digest = await result(names.get_text(name, "org.web3mcp.digest"))
    if digest != Web3.keccak(text=manifest).to_0x_hex():
        return {"outcome": "refused", "message": "the digest is wrong"}
    trust = {}
    for alias, address in json.loads(manifest)["contracts"].items():
        # `name` also makes the forward look-up, to see that the name points back.
        primary = await result(names.name(Web3.to_checksum_address(address)))
        trust[alias] = "owner-verified" if f".{primary or ''}".endswith(f".{name}") else "name-only"
    return {"outcome": "accepted", "trust": trust}


async def result(value: Awaitable[T] | T) -> T:
    """Lets one adapter drive both `Web3` and `AsyncWeb3`, the only one with a WebSocket."""
    return await value if inspect.isawaitable(value) else value


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--websocket", action="store_true")
    adapter = Adapter(parser.parse_args().websocket)
    # Read in a thread, so that the event loop can serve the socket meanwhile.
    while line := await asyncio.to_thread(sys.stdin.readline):
        request = json.loads(line)
        try:
            answer = await adapter.answer(request)
        except Exception as cause:  # noqa: BLE001 (any of them fails the case, and is not a refusal)
            traceback.print_exc()
            answer = {"outcome": "error", "message": repr(cause)}
        print(json.dumps({"id": request["id"], **answer}), flush=True)
    await adapter.disconnect()


asyncio.run(main())
