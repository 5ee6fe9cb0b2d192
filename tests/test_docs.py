"""Every example in the manual runs: each page's `python` blocks and `$ hcverify` lines, in order, in one folder."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|console|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=name)
def test_examples_run(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "cases", tmp_path / "cases")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "toml":
            Path(code.split()[1]).write_text(code)  # Its first line is a comment with the file's name.
        elif language == "console":
            for line in re.findall(r"^\$ hcverify (.*)", code, re.MULTILINE):
                stated = re.search(r"# exit status (\d+)", line)
                run = cli(*shlex.split(line, comments=True))
                assert run.status == (int(stated[1]) if stated else 0), (line, run.out, run.err)
        elif code.startswith(">>>"):
            examples = doctest.DocTestParser().get_doctest(code, namespace, page.name, str(page), 0)
            assert not doctest.DocTestRunner().run(examples, clear_globs=False).failed
            namespace = examples.globs
        else:
            exec(code, namespace)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
