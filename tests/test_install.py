"""The package works when installed away from the checkout, from a wheel or a git URL."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# The dependencies and the build back end are those already installed, so no network is needed.
OFFLINE = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", folder, ROOT)
    return next(folder.glob("obverse-*.whl"))


def git_url(folder):
    shutil.copytree(ROOT / "src", folder / "src")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message", "The working tree")
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_works(source, tmp_path):
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", *OFFLINE, "--target", site, source(tmp_path / "in"))
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}

    home = run(sys.executable, "-c", "import obverse; print(obverse.__file__)", **outside)
    study = ROOT / "tests/data/studies/scip"
    # A fit compiles for seconds in each new copy, so one is enough.
    command, key = ("fit", "weights") if source is wheel else ("check", "passed")
    printed = json.loads(run(site / "bin/obverse", command, study, "--json", **outside))

    assert Path(home.strip()).is_relative_to(site)
    assert (site / "obverse/py.typed").exists()
    assert printed[key] and printed.get("verdict", "exact") == "exact"
