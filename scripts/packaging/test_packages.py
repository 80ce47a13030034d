"""What a newcomer does with the packages in DIST. scripts/packaging/test starts this."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
DIST = Path(os.environ["DIST"])
SHARD = os.environ.get("SHARD")
WORKFLOW = ".github/workflows/conformance.yml"
# All that the newcomer has on PATH, besides Python or Node.
TOOLS = ["bash", "sh", "env", "mkdir", "sleep", "unshare", "uname", "basename"]
# Greets the suite, says that it has a request, and never answers it.
STALLING = """read -r _; echo '{"id":1,"protocol":1,"name":"s","version":"1","profiles":["plan"]}'
read -r _; echo > stalling; sleep 600"""


class Newcomer(unittest.TestCase):
    """An empty folder, and a PATH with no Rust."""

    def setUp(self):
        home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder, self.tools = home / "wallet", home / "bin"
        self.folder.mkdir()
        self.tools.mkdir()
        self.provide(*TOOLS)
        self.env = {
            **os.environ,
            "PATH": f"{self.folder}/.venv/bin:{self.tools}",
            "GITHUB_STEP_SUMMARY": str(home / "summary"),
            "PLAN_CONFORMANCE_ISOLATE": "1",
            "PLAN_CONFORMANCE_LATE_WAIT": "0.01" if SHARD else "2.5",
            "npm_config_audit": "false",
            "npm_config_fund": "false",
        }
        self.start = time.monotonic()

    def provide(self, *tools):
        for tool in tools:
            (self.tools / tool).symlink_to(Path(shutil.which(tool)).resolve())

    def sh(self, line, status=0, **variables):
        if SHARD and not re.search(r" (plan|fetch)/", line):
            line = line.replace("plan-conformance run ", f"plan-conformance run --shard {SHARD} ")
        ran = subprocess.run(
            ["bash", "-ec", line],
            cwd=self.folder,
            env={**self.env, **variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        self.assertEqual(ran.returncode, status, f"{line}\n{ran.stdout[-4000:]}")
        if "--write-known-failures" in line:
            print(f"(a report after {time.monotonic() - self.start:.0f} s) ", end="", flush=True)
        return ran.stdout

    def follow(self, said):
        """Runs the commands that `init` printed. Each run meets the stand-in's faults."""
        for line in re.findall(r"^    (\S.*)", said, re.MULTILINE):
            is_run = " run " in line
            output = self.sh(line, int(is_run))
            self.assertEqual("not conformant" in output, is_run, output)

    def assert_workflow_works(self):
        """A push is green, until the list loses a line. The night's fuzzing finds a fault."""
        steps = yaml.safe_load((self.folder / WORKFLOW).read_text())["jobs"]["conformance"]["steps"]
        named = {it.get("name"): it for it in steps}
        for step in steps:
            if step is not named["Fuzz"] and not step.get("run", "").startswith("sudo "):
                self.play(step, 0)
        self.assertIn("not conformant", Path(self.env["GITHUB_STEP_SUMMARY"]).read_text())
        result = json.loads((self.folder / "conformance-results/result.json").read_bytes())
        self.assertEqual(result["network"], "sealed")

        known = self.folder / "conformance/known-failures.txt"
        known.write_text("".join(known.read_text().splitlines(keepends=True)[:-1]))
        self.play(named["Run the cases"], 1)
        self.play(named["Fuzz"], 1)
        self.assertTrue(list(self.folder.glob("conformance-results/findings/*.json")))

    def play(self, step, status):
        def shortened(text):
            return text.replace("--seconds 1800", "--seconds 1800 --max-findings 1")

        if "run" in step:
            self.sh(shortened(step["run"]), status)
        elif step["uses"].startswith("./"):
            inputs = {name.upper(): shortened(value) for name, value in step["with"].items()}
            if SHARD and "COMMAND" not in inputs:
                inputs["ARGUMENTS"] += f" --shard {SHARD}"
            self.sh(f"{step['uses']}/scripts/action run", status, **inputs)

    def assert_program_is_whole(self, program):
        """It starts itself in the namespace and as the reference wallet, and signals reach it."""
        self.assertIn("network sealed", self.sh(f"{program} run --network sealed fetch/basic/"))
        self.sh(f"{program} run plan/no-such-case", 2)
        result, stalling = self.folder / "stopped.json", self.folder / "stalling"
        for sent, status in [(signal.SIGINT, 2), (signal.SIGTERM, 2), (signal.SIGKILL, -9)]:
            run = subprocess.Popen(
                [program, "run", "plan/accepted/minimal", "--timeout=600", "--json", result]
                + ["--", "sh", "-c", STALLING],
                cwd=self.folder,
                env=self.env,
                stdout=subprocess.PIPE,
            )
            self.addCleanup(run.kill)
            while not stalling.exists():
                self.assertIsNone(run.poll())
                time.sleep(0.01)
            run.send_signal(sent)
            # Its stdout ends only when the program has, and its copy in the namespace too.
            run.communicate(timeout=120)
            self.assertEqual((run.returncode, result.exists()), (status, status == 2), sent)
            stalling.unlink()


class Packages(Newcomer):
    def test_wheel_by_the_tutorial(self):
        (self.tools / "python3").symlink_to(Path(sys.executable).resolve())
        page = (ROOT / "docs/tutorial.md").read_text()
        output = ""
        for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
            lines = block.splitlines()
            if kind == "sh":
                output = "".join(
                    self.sh(it.replace("../plan-conformance/dist", str(DIST)), "# fails" in it)
                    for it in lines
                )
            elif kind == "text":
                for line in lines:
                    self.assertIn(" ".join(line.split()), " ".join(output.split()))
            else:
                self.assertEqual(kind, "diff")
                old, new = ("\n".join(it[1:] for it in lines if it[0] != sign) for sign in "+-")
                wallet = self.folder / "conformance/wallet.py"
                self.assertIn(old, wallet.read_text())
                wallet.write_text(wallet.read_text().replace(old, new))
        self.assertTrue(list(self.folder.glob(".venv/lib/*/*/plan_conformance/py.typed")))
        self.assert_workflow_works()
        self.assert_program_is_whole("plan-conformance")

    def test_npm_packages(self):
        self.provide("node", "npm", "npx")
        self.sh(f"npm install --save-dev {DIST}/plan-conformance-{{,linux-*-}}[0-9]*.tgz")
        self.follow(self.sh("npx plan-conformance init typescript"))
        self.assert_workflow_works()
        self.assert_program_is_whole("node_modules/.bin/plan-conformance")

        modules = ROOT / "adapter/typescript/node_modules"
        self.sh(
            f"node {modules}/typescript/bin/tsc --noEmit --strict --module nodenext --skipLibCheck "
            f"--checkJs --typeRoots {modules}/@types conformance/*.mts {ROOT}/cli/npm/launcher.js"
        )
        shutil.rmtree(next(self.folder.glob("node_modules/plan-conformance-linux-*")))
        self.assertIn("is not installed", self.sh("node_modules/.bin/plan-conformance list", 2))

    def test_rust_starter(self):
        runner = self.tools.parent / "plan-conformance"
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--target", runner]
            + ["--find-links", DIST, "plan-conformance"],
            check=True,
        )
        self.env |= {
            "PATH": f"{runner}/bin:{os.environ['PATH']}",
            "RUNNER_TEMP": str(runner.parent),
            "GITHUB_OUTPUT": os.devnull,
            "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0",
        }
        self.env.pop("CARGO_TARGET_DIR", None)
        said = self.sh("plan-conformance init rust")
        crate, builds = self.folder / "conformance", ROOT / "target/rust-starter"
        builds.mkdir(exist_ok=True)
        (crate / "target").symlink_to(builds)
        (crate / "vendor").mkdir()
        (crate / "vendor/plan-conformance").symlink_to(ROOT)
        shutil.copy(ROOT / "Cargo.lock", crate)
        self.follow(said)
        self.assert_workflow_works()
        self.sh("cargo fmt --check --manifest-path conformance/Cargo.toml")


if __name__ == "__main__":
    unittest.main()
