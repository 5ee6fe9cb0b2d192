from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import verify
from verify.proof import community
from verify.proof.arithmetic import definite
from verify.proof.claims import Facts
from verify.study.selftest import try_property
from verify.study.selftest.properties import PROPERTIES

BY_NAME = {each.name: each for each in PROPERTIES}


@pytest.mark.parametrize("name", BY_NAME)
def test_the_property_holds(name, tmp_path):
    outcome = try_property(BY_NAME[name], 20, 1, tmp_path)
    assert outcome.passed, (outcome.reason, outcome.files)
    assert outcome.tested >= outcome.examples / 2 >= 10


def trusting(monkeypatch):
    """A checker with a tolerance of 1e-9 on eigenvalues."""
    factorise = definite.lapack.dpotrf
    monkeypatch.setattr(definite, "_residual_above", lambda *_: 0)
    monkeypatch.setattr(definite.lapack, "dpotrf", lambda a, lower: factorise(a + 1e-9 * np.eye(len(a)), lower=lower))


def credulous(monkeypatch):
    monkeypatch.setitem(community.RULES, "separation", lambda *_: Facts(recovered=True))


@pytest.mark.parametrize(
    ("fault", "name"), [(trusting, "singular"), (trusting, "threshold"), (credulous, "enumeration")]
)
def test_a_planted_fault_is_found_and_its_shrunken_instance_saved(fault, name, monkeypatch, tmp_path):
    fault(monkeypatch)
    outcome = try_property(BY_NAME[name], 50, 1, tmp_path / "failures")
    assert not outcome.passed
    case, proof = outcome.files
    assert verify.load(case).n <= 6
    assert verify.check(case, proof, recheck=True).valid
    assert not verify.check(case, proof, recheck=True, exact=True).valid


def test_the_command_reports_its_seed_and_leaves_no_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli("selftest", "--examples", 1, "--json")
    assert (run.status, run.json["passed"], len(run.json["properties"])) == (0, True, len(PROPERTIES))
    assert run.json["seed"] >= 0
    assert not list(tmp_path.iterdir())


def test_a_traceback_is_a_failure_with_status_1(cli, tmp_path, monkeypatch):
    def divides(instance, rng):
        """It divides."""
        return 1 / 0

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(import_module("verify.study.selftest"), "PROPERTIES", [replace(PROPERTIES[0], test=divides)])
    run = cli("selftest", "--seed", 3, "--report", "report.html")
    (saved,) = Path("selftest-failures").iterdir()
    assert run.status == 1
    assert all(
        "ZeroDivisionError" in text and saved.name in text for text in (run.out, Path("report.html").read_text())
    )
    assert verify.load(saved).n == 4


@pytest.mark.parametrize("option", [("--examples", 0), ("--seed", -1)])
def test_bad_options_are_refused(cli, option):
    run = cli("selftest", *option)
    assert (run.status, "whole number" in run.err) == (2, True)
