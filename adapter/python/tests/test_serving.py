"""Drives `serve` in a child process, as the suite does."""

import json
import subprocess
import sys
import unittest
from pathlib import Path

ADAPTER = """
import asyncio, os
from plan_conformance import Refusal, serve

class Adapter:
    def hello(self, request):
        print('{"from": "print"}')
        os.system('echo {from a child}')
        return {"name": "é"}
    def resolve(self, request):
        if request["reference"] == "old":
            raise Refusal("gone", code=4001, reason="expired")
        return {"plan": {"set": {1}}} if request["reference"] == "odd" else 1 / 0
    async def connect(self, request):
        self.loop = asyncio.get_running_loop()
    async def send(self, request):
        return {"outcome": "sent", "same_loop": self.loop is asyncio.get_running_loop()}
    def txkit_validate(self, request):
        return {"envelope": request}

serve(Adapter())
"""


def exchange(*requests):
    lines = "".join(json.dumps({"id": 7, **it}) + "\r\n\r\n" for it in requests)
    ran = subprocess.run(
        [sys.executable, "-c", ADAPTER],
        cwd=Path(__file__).parent.parent / "src",
        input=lines,
        capture_output=True,
        text=True,
        check=True,
    )
    answers = [json.loads(it) for it in ran.stdout.splitlines()]
    assert [it.pop("id") for it in answers] == [7] * len(requests)
    return answers, ran.stderr


class Serving(unittest.TestCase):
    def test_log_goes_to_stderr(self):
        answers, log = exchange({"op": "hello"})
        self.assertEqual(answers, [{"protocol": 1, "name": "é"}])
        self.assertEqual(log, '{"from": "print"}\n{from a child}\n')

    def test_each_operation_gets_its_outcome_and_all_share_one_loop(self):
        answers, _ = exchange({"op": "connect"}, {"op": "send"}, {"op": "txkit_validate", "a": 1})
        self.assertEqual(answers[0], {"outcome": "ok"})
        self.assertEqual(answers[1], {"outcome": "sent", "same_loop": True})
        self.assertEqual(answers[2], {"outcome": "accepted", "envelope": {"a": 1}})

    def test_refusal_keeps_its_code_and_reason(self):
        answers, _ = exchange({"op": "resolve", "reference": "old"})
        details = {"message": "gone", "code": 4001, "reason": "expired"}
        self.assertEqual(answers, [{"outcome": "refused", **details}])

    def test_bug_is_an_error_and_never_a_refusal(self):
        bugs = [{"op": "resolve", "reference": it} for it in ["bad", "odd"]]
        answers, log = exchange(*bugs, {"op": "simulate"}, {"op": "__eq__"}, {})
        self.assertEqual([it["outcome"] for it in answers], ["error"] * 5)
        self.assertIn("does not implement `simulate`", answers[2]["message"])
        self.assertIn("ZeroDivisionError", log)
