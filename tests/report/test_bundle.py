import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import verify
from tests.report.examples import answer
from verify.errors import InputError
from verify.report.folder import MANIFEST, OutputFolder

EDGES = "from,to,cost\nann,=1+1,5\nann,é b,5\n=1+1,é b,5\né b,dan,1\ndan,eve,0.1\n"


@pytest.fixture
def result():
    return verify.certify(verify.generate("gaussian", n=12, k=4, mu=4.0, seed=1))


def commands_in(report):
    return [shlex.split(line)[1:] for line in re.findall("^hcverify .*", report.read_text(), re.MULTILINE)]


@pytest.mark.parametrize(("command", "claim"), [("certify", "recovered"), ("solve", "optimal")])
def test_a_bundle_is_checked_elsewhere_by_the_commands_in_its_report(tmp_path, cli, monkeypatch, command, claim):
    data = tmp_path / "edges.csv"
    data.write_text(EDGES)
    assert cli(command, data, "--k", 3, "--weight", "cost", "--bundle", tmp_path / "new" / "bundle").status == 0
    data.unlink()
    monkeypatch.chdir((tmp_path / "new" / "bundle").rename(tmp_path / "sent"))
    check, again = commands_in(Path("report.md"))
    checked = cli(*check, "--json").json
    assert (checked["valid"], checked["claim"], checked["value"]) == (True, claim, 15)
    assert set(checked["community"]) == {"ann", "=1+1", "é b"}
    assert cli(*again, "--json").json["community"] == checked["community"]
    assert Path("labels.txt").read_text().splitlines() == verify.load("data.npz").labels.tolist()


@pytest.mark.parametrize("typed", [False, True])
def test_the_commands_in_a_report_run(tmp_path, cli, monkeypatch, typed):
    monkeypatch.chdir(tmp_path)
    Path("my edges.csv").write_text(EDGES)
    words = ["certify", "my edges.csv", "--k", "3", "--weight", "cost", "--report", "r.md", "--time-limit", "60"]
    monkeypatch.setattr(sys, "argv", ["hcverify", *words] if typed else [""])
    cli(*words)
    again, check = commands_in(Path("r.md"))
    assert ("--time-limit" in again) == typed
    assert cli(*again).out.startswith("recovered")
    assert cli(*check).out.startswith("valid: recovered")


def test_a_p_value_has_no_proof_to_bundle(tmp_path, result):
    tested = verify.significance(result.instance, null="shuffle", draws=0)
    with pytest.raises(InputError, match="certify, solve or partition"):
        verify.write_bundle(tested, tmp_path)


def test_a_new_bundle_replaces_the_old_unless_that_proves_more(tmp_path, result):
    (tmp_path / "thesis.tex").write_text("mine")
    undecided = answer(result.instance, result.k, "undecided")
    assert verify.write_bundle(undecided, tmp_path) and not (tmp_path / "proof.npz").exists()
    assert verify.write_bundle(result, tmp_path)
    assert not verify.write_bundle(undecided, tmp_path)
    assert verify.check(tmp_path / "data.npz", tmp_path / "proof.npz").valid
    assert (tmp_path / "report.md").read_text().startswith(f"# {result.verdict}")
    assert (tmp_path / "thesis.tex").read_text() == "mine"


@pytest.mark.parametrize("edited", [False, True])
def test_a_file_of_the_users_own_stops_the_whole_bundle(tmp_path, result, edited):
    if edited:
        verify.write_bundle(result, tmp_path)
    (tmp_path / "report.md").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=r"report\.md would be lost"):
        verify.write_bundle(result, tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_version_1_of_the_manifest_is_read(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "formats" / "files-v1.json", tmp_path / MANIFEST)
    (tmp_path / "labels.txt").write_bytes(b"0\n")
    assert OutputFolder(tmp_path).owns("labels.txt")


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2, "sha256": {}}'])
def test_an_unreadable_manifest_is_refused(tmp_path, text):
    (tmp_path / MANIFEST).write_text(text)
    with pytest.raises(InputError, match="cannot read"):
        OutputFolder(tmp_path)
