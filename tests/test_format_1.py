"""The second promise: what the first release wrote opens in every later version."""

import json
import subprocess
import sys
import tarfile
from fractions import Fraction
from pathlib import Path

import pytest
import torch
from jsonschema import Draft202012Validator
from safetensors import safe_open

from certificates.checker import EVIDENCE_KINDS
from certificates.fields import load
from verify import check, load_weights
from verify.upgrade import opened

ROOT = Path(__file__).parent.parent
FROZEN = ROOT / "tests" / "data" / "format-1"
FIXTURES = sorted(FROZEN.rglob("*.json"))
SCHEMA = Draft202012Validator(json.loads((ROOT / "certificates" / "schema.json").read_bytes()))


def test_every_kind_of_evidence_has_a_fixture():
    assert {load(path)["evidence"]["kind"] for path in FIXTURES} == set(EVIDENCE_KINDS) - {"instance"}


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_it_is_accepted_and_fits_the_schema(path):
    certificate = check(path)
    assert certificate.verdict == load(path)["verdict"]
    SCHEMA.validate(certificate.document)


def test_the_schema_can_refuse():
    document = check(FIXTURES[0]).document
    assert not SCHEMA.is_valid(document | {"verdict": "obvious"})
    assert not SCHEMA.is_valid(document | {"evidence": {"kind": "proof"}})


def test_the_standard_library_names_the_command():
    run = subprocess.run(
        [sys.executable, "-S", "-E", "-m", "certificates", *FIXTURES],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert run.stdout.count("icl-verify upgrade") == len(FIXTURES)


@pytest.mark.parametrize("path", sorted(FROZEN.glob("exports/certify-*")), ids=lambda path: path.stem)
def test_exported_weights_give_the_certified_prediction(path):
    certificate = load(FROZEN / "users" / f"{path.stem}.json")
    with safe_open(path, "pt") as file:
        readout, tokens = json.loads(file.metadata()["icl-verify"])["readout"], file.get_tensor("tokens")
    if certificate["result"]["layers"] > 1000:
        assert sum(weights.numel() for weights in load_weights(path).parameters()) > 0
        return
    with torch.no_grad():
        output = load_weights(path).double()(tokens.double())
    prediction = output[-1, readout["coordinates"][0]].item() + readout["offset"]
    eps = float(Fraction(certificate["tolerances"][0]["required"]))
    assert prediction == pytest.approx(float(certificate["result"]["references"][0][0]), abs=eps)


def test_a_saved_module_and_a_compiled_map_load():
    with safe_open(FROZEN / "exports" / "certify-ridge-newton-schulz.safetensors", "pt") as file:
        tokens = file.get_tensor("tokens")
    exported, saved, covariance = (
        load_weights(FROZEN / "exports" / f"{name}.safetensors")
        for name in ("certify-ridge-newton-schulz", "saved-module", "compile-covariance")
    )
    assert torch.equal(exported(tokens), saved(tokens))
    context = torch.tensor([[-1.0, 0.0], [1.0, 2.0]], dtype=torch.float64)
    assert covariance(context).flatten().tolist() == pytest.approx([1, 1], abs=1e-3)


@pytest.mark.slow
def test_the_whole_catalogue_opens():
    with tarfile.open(FROZEN / "catalogue.tar.xz") as archive:
        certificates = [json.load(archive.extractfile(member)) for member in archive if member.isfile()]
    assert len(certificates) == 232
    assert [opened(each).verdict for each in certificates] == [each["verdict"] for each in certificates]
