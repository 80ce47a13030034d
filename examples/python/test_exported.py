"""Runs the exported cases under pytest, with no harness and no adapter."""

import json
import os
from pathlib import Path

import pytest

from wallet import Network, Refusal, resolve

FOLDER = Path(os.environ["EXPORTED_CASES"])
INDEX = json.loads((FOLDER / "index.json").read_bytes())
CASES = [it for it in INDEX["cases"] if it["profile"] == "plan" and it["level"] == "required"]


@pytest.mark.parametrize("case", CASES, ids=lambda it: it["id"])
def test_verdict(case):
    reference = (FOLDER / case["reference"]).read_bytes().decode()
    if case["expect"] == "refuse":
        with pytest.raises(Refusal):
            resolve(reference, Network())
    else:
        values = [str(it.value) for it in resolve(reference, Network()).steps]
        assert values == [it["value"] for it in case["plan"]["steps"]]
