import json
import re

import pytest

import verify
from verify.paper.thresholds import gaussian
from verify.results.audit import Kind
from verify.study import audit as module
from verify.study.audit.checks import always, correction


@pytest.fixture(scope="module")
def result():
    return verify.audit(quick=True)


def only(monkeypatch, *statements):
    monkeypatch.setattr(module, "CHECKS", [check for check in module.CHECKS if check.statement in statements])


def test_every_check_passes(result):
    assert [(finding.statement, finding.evidence) for finding in result.findings if not finding.passed] == []
    assert result.exit_status == 0


def test_every_numbered_statement_has_a_check(result):
    named = " ".join(f.statement for f in result.findings if f.kind not in (Kind.CORRECTION, Kind.CAUTION))
    named = re.sub(r"Remarks (\d+) and (\d+)", r"Remark \1 Remark \2", named)
    for word, count in {"Theorem": 7, "Lemma": 15, "Corollary": 1, "Remark": 11}.items():
        assert set(map(int, re.findall(rf"{word} (\d+)", named))) == set(range(1, count + 1))


def test_a_correction_shows_both_forms_and_a_trend_shows_its_figures(result):
    for finding in result.findings:
        if finding.kind == Kind.CORRECTION:
            assert (finding.printed_holds, finding.corrected_holds) == (False, True)
        if finding.kind == Kind.ASYMPTOTIC:
            assert len(finding.rows) >= 2


def test_the_reports_hold_every_finding(result, tmp_path):
    for name in ("audit.md", "audit.json", "audit.html"):
        verify.write_report(result, tmp_path / name)
    assert len(json.loads((tmp_path / "audit.json").read_text())["findings"]) == len(result.findings)
    text = (tmp_path / "audit.md").read_text()
    assert text.count(": consistent\n") == sum(finding.kind == Kind.ASYMPTOTIC for finding in result.findings)


def test_a_check_of_nothing_does_not_pass():
    assert not always([], "cases").passed
    assert not always([True, False], "cases").passed
    assert not correction(printed=True, corrected=True, evidence="").passed
    assert not correction(printed=False, corrected=False, evidence="").passed


def test_the_command_writes_its_folder_again_but_spares_other_files(cli, monkeypatch, tmp_path):
    only(monkeypatch, "Lemma 2", "Appendix G")
    for _ in range(2):
        run = cli("audit", "--out", tmp_path / "audit", "--json")
        assert run.status == 0
        assert run.json["findings"] == json.loads((tmp_path / "audit" / "audit.json").read_text())["findings"]
    (tmp_path / "audit" / "audit.md").write_text("my notes")
    assert cli("audit", "--out", tmp_path / "audit").status == 2
    assert (tmp_path / "audit" / "audit.md").read_text() == "my notes"


def test_a_false_threshold_fails_the_audit(cli, monkeypatch):
    only(monkeypatch, "Theorem 3")
    monkeypatch.setattr(gaussian, "sdp_sufficient", lambda n, k: gaussian.information_limit(n, k) / 2)
    run = cli("audit", "--quick")
    assert run.status == 1
    assert "Theorem 3 (asymptotic): FAILED" in run.out
