"""No command costs the user an input or a finished fit, or lets a name act on the terminal."""

import errno
from pathlib import Path

import pytest

import obverse as ov
from tests.api.small_studies import ROUTE_RULES, route_model, write_routes
from tests.cli.test_commands import contents, obverse


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("wed.lp").write_text(route_model((20, 15, 1)))
    Path("start.sol").write_text("road_a 1\n")
    Path("rules.csv").write_text(ROUTE_RULES)
    obverse("fit", write_routes(Path("s")), "--features", "rules.csv", "--out", "fit.json")


@pytest.mark.parametrize(
    "line",
    [
        "predict fit.json wed.lp --out s/mon.sol",
        "predict fit.json wed.lp --out link.sol",
        "predict fit.json wed.lp --study s --out s/features.csv",
        "predict fit.json wed.lp --study s --out rules.csv",
        "predict fit.json wed.lp --start start.sol --out start.sol",
        "report fit.json s --out rules.csv",
        "fit s --resume fit.json --out rules.csv",
    ],
)
def test_no_output_replaces_an_input(line):
    Path("link.sol").symlink_to("s/tue.sol")
    before = contents(Path())
    assert "would overwrite" in obverse(*line.split(), status=2).stderr
    assert contents(Path()) == before


def test_a_checkpoint_that_cannot_be_written_costs_nothing():
    Path("next.json.partial").mkdir()
    result = obverse("fit", "s", "--out", "next.json")
    assert result.stderr.count("no checkpoint") == 1
    assert ov.load("next.json").verdict == "exact"
    with pytest.warns(UserWarning, match="no checkpoint"):
        assert ov.fit("s", checkpoint="nowhere/fit.json").verdict == "exact"


def test_another_fit_may_remove_the_checkpoint(monkeypatch):
    save = ov.Fit.save
    monkeypatch.setattr(
        ov.Fit, "save", lambda fit, path: (save(fit, path), Path(f"{path}.partial").unlink())
    )
    obverse("fit", "s", "--out", "fit.json")


def test_a_diagnosis_with_no_answer_leaves_the_fit():
    result = obverse("fit", "s", "--conflict", "--time-limit", "0", "--out", "next.json")
    assert "No conflict was proved" in result.stderr
    assert ov.load("next.json").stopped_by == "time_limit"


@pytest.mark.parametrize("fails", ["_CacheImpl", "_save_overload"])
def test_a_kernel_runs_where_its_code_cannot_be_cached(fails, monkeypatch):
    from numba.core import caching

    from obverse.runtime.compiled import kernel

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    if fails == "_CacheImpl":
        monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", full)
    else:
        monkeypatch.setattr(caching.Cache, fails, full)
    assert kernel(lambda x: x + 1)(1) == 2


@pytest.mark.parametrize("code", ["\x1b[2J", "\x9b2J", "\x07", "\u202e"])
def test_control_codes_in_names_are_shown_as_text(code):
    Path("s/features.csv").write_text(ROUTE_RULES.replace("toll", f"to{code}ll"), encoding="utf-8")
    shown = [
        obverse("fit", "s", "--out", "fit.json").output,
        obverse("predict", "fit.json", "wed.lp", "--no-confidence").output,
        obverse("fit", "s", "--fix", "toll=1", status=2).output,
        repr(ov.load("fit.json")),
    ]
    assert all(code not in text and f"to{repr(code)[1:-1]}ll" in text for text in shown)


def test_nor_does_a_checkpoint_or_a_report_from_python():
    before = contents(Path())
    with pytest.raises(ov.InputError, match="would overwrite"):
        ov.fit("s", checkpoint="s/mon.sol")
    with pytest.raises(ov.InputError, match="would overwrite"):
        ov.report("fit.json", "s", out="fit.json")
    assert contents(Path()) == before
    ov.fit("s", checkpoint="fit.json")
