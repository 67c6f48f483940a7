"""Every `python` and `sh` block in the README and the docs runs, and prints what the page shows.

The blocks of a page run in order, in one scratch folder that holds a copy of `examples/`. A `text`
block straight after one is its output, where `...` stands for anything. Commands that install or
build are fenced as `bash`, and are not run here.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import obverse as ov
from obverse.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(
    r"^```(python|sh|shell)\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL
)
# These may have no build yet for the newest Python.
LATE_TOOLS = re.compile(r"^(?:import|from) (cvxpy|linopy|ortools)\b", re.MULTILINE)
each_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix()
)


def run_shell(script):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-ec", script], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
    return done.stdout


def run_lines(script):
    """Run plain `obverse` commands in this process, since each start would take a second."""
    if "<<" in script:
        return run_shell(script)
    printed = []
    for line in script.replace("\\\n", " ").splitlines():
        if re.fullmatch(r"obverse [^|<>;&$*#]*", line):
            done = CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)
            assert done.exit_code == 0, f"{line}\n{done.output}"
            printed.append(done.stdout)
        else:
            printed.append(run_shell(line))
    return "".join(printed)


def is_run_in_the_tutorial(code):
    tutorial = EXAMPLE.findall((ROOT / "docs/hospital.md").read_text(encoding="utf-8"))
    return set(code.splitlines()) <= {line for _, own, _ in tutorial for line in own.splitlines()}


@each_page
def test_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for tool in LATE_TOOLS.findall(page.read_text(encoding="utf-8")):
        pytest.importorskip(tool)
    for language, code, shown in EXAMPLE.findall(page.read_text(encoding="utf-8")):
        if page.name == "README.md" and not shown and is_run_in_the_tutorial(code):
            continue
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
            printed = capsys.readouterr().out
        else:
            printed = run_shell(code) if page.name == "README.md" else run_lines(code)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert not shown or doctest.OutputChecker().check_output(shown, printed, flags), printed


@each_page
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_site_builds_with_every_page_and_name_and_nothing_from_the_network(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    front, reference = (
        (tmp_path / name).read_text(encoding="utf-8") for name in ("index.html", "reference.html")
    )

    pages = {page.relative_to(ROOT / "docs").with_suffix(".html").as_posix() for page in PAGES[1:]}
    assert pages <= set(re.findall(r'href="([^"]+)" class="md-nav__link', front))
    entries = set(re.findall(r'<h\d id="obverse[\w.]*\.(\w+)"', reference))
    names = {*ov.__all__, *ov.theory.__all__}
    assert {name for name in names - entries if f'id="obverse{name}"' not in reference} == set()
    assert re.findall(r'<(?:script|link|img)[^>]*="(?:https?:)?//[^>]*', front + reference) == []
