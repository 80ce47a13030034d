"""The suite against the official Python SDK. SUITE names the program."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SUITE = os.environ.get("SUITE", "plan-conformance")
HERE = Path(__file__).parent
STDIO = ["--", sys.executable, "server.py"]


class Audit(unittest.TestCase):
    def audit(self, *arguments: str, status: int = 0) -> str:
        command = [SUITE, "audit", *arguments]
        ran = subprocess.run(command, cwd=HERE, capture_output=True, text=True, check=False)
        self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
        return ran.stdout + ran.stderr

    def passes(self, *target: str, checks: int) -> None:
        said = self.audit("--strict", "--calls", "calls.json", *target)
        self.assertNotIn("missed", said)
        self.assertRegex(said, rf"\nproducer +{checks} .*  conformant\n")

    def listen(self, *arguments: str) -> str:
        """Starts a server for the length of a test, and gives its origin."""
        server = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=HERE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(server.communicate)
        self.addCleanup(server.kill)
        for line in server.stderr or []:
            if found := re.search(r"running on (http://127\.0\.0\.1:\d+)", line):
                return found[1]
        self.fail("the server did not start")

    def test_passes_on_stdio(self) -> None:
        self.passes(*STDIO, checks=19)

    def test_passes_over_http_and_through_the_redirect(self) -> None:
        origin = self.listen("server.py", "0")
        for path in ["/mcp", "/mcp/"]:
            self.passes(origin + path, checks=22)

    def test_old_transport_gets_a_hint(self) -> None:
        origin = self.listen("-c", "import server; server.mcp.run('sse', port=0)")
        self.assertIn("HTTP+SSE", self.audit("--calls", "calls.json", f"{origin}/sse", status=2))

    def test_first_calls_file_passes_as_it_is_written(self) -> None:
        calls = Path(self.enterContext(tempfile.TemporaryDirectory()), "calls.json")
        self.audit("--write-calls", str(calls), *STDIO)
        written = json.loads(calls.read_text())["calls"]
        self.assertEqual([it["expect"] for it in written], ["reference", "reference"])
        self.audit("--calls", str(calls), *STDIO)
