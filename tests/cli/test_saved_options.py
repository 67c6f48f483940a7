"""A saved fit reads its study again as it first did."""

import json
import shutil
from pathlib import Path

import pytest

import obverse as ov
from tests.api.small_studies import ROUTE_RULES, route_model, write_routes
from tests.cli.test_commands import as_json, obverse

TABLE = """order,year,way,chosen,offered,price,days
A,1,post,yes,1,4,3
A,1,van,no,1,9,1
A,1,air,no,0,1,1
B,1,post,no,1,8,3
B,1,van,yes,1,9,1
C,2,post,no,1,1,1
C,2,van,yes,1,9,9
"""
CHOICES = "--case order --chosen chosen --features price,days --available offered --where year=1"
LINKS = "link,tail,head,km,toll\na,s,t,5,0\nb,s,t,2,4\nc,t,u,1,0\nd,t,u,3,-1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_routes(Path("s"))


def with_case(decision, proposal=None, tolls=(9, 7, 6)):
    Path("s/wed.lp").write_text(route_model(tolls))
    Path("s/wed.sol").write_text(decision)
    if proposal:
        Path("s/wed.proposed.sol").write_text(proposal)


def other_rules():
    Path("rules.csv").write_text(ROUTE_RULES.replace("hours", "time"))


def table():
    Path("t.csv").write_text(TABLE)


def trips():
    Path("links.csv").write_text(LINKS.replace("-1", "1"))
    Path("t.csv").write_text("trip,link\n1,a\n1,c\n")


STUDIES = {
    "s --skip-broken": lambda: with_case("road_a 1\nroad_b 1\n"),
    "s --widen": lambda: with_case("road_a 0\n", tolls=(50, 60, 70)),
    "s --unknown road_b": lambda: with_case("road_a 0\nroad_c 0\n", tolls=(9, 1, 6)),
    "s --ignore-proposals": lambda: with_case("road_a 1\n", "road_c 1\n"),
    "s --features rules.csv": other_rules,
    f"t.csv {CHOICES} --sense min": table,
    "t.csv --links links.csv --features km,toll": trips,
}


@pytest.mark.parametrize("line", STUDIES)
def test_no_option_need_be_repeated(line):
    STUDIES[line]()
    study, *options = line.split()
    fit = as_json("fit", study, *options, "--out", "fit.json")
    assert fit["verdict"] == "exact"
    assert as_json("verify", "fit.json", study) == as_json("verify", "fit.json", study, *options)
    assert "As in the saved fit: --" in obverse("ranges", "fit.json", study).stderr
    resumed = as_json("fit", study, "--resume", "fit.json", "--out", "next.json")
    assert resumed["weights"] == pytest.approx(fit["weights"])
    assert ov.load("next.json").reading == ov.load("fit.json").reading


@pytest.mark.parametrize("line", list(STUDIES)[3:])
def test_a_study_that_has_moved_is_read_alike_from_python(line, monkeypatch):
    STUDIES[line]()
    obverse("fit", *line.split(), "--out", "fit.json")
    shutil.copytree(".", moved := Path.cwd().with_name(f"{Path.cwd().name}-moved"))
    for file in ("rules.csv", "links.csv"):
        Path(file).unlink(missing_ok=True)
    fit = ov.load(moved / "fit.json", moved / line.split()[0])
    assert ov.verify(fit).passed


def test_options_given_in_python_are_kept_too():
    with_case("road_a 1\nroad_b 1\n")
    ov.fit(ov.read_study("s", skip_broken=True, notify=print)).save("fit.json")
    assert "Left out 1 case" in obverse("predict", "fit.json", "s/mon.lp", "--study", "s").stderr
    obverse("report", "fit.json", "s", "--time-limit", "0")
    assert "wed" in obverse("verify", "fit.json", "s", "--no-saved-options", status=2).stderr


def test_ignored_proposals_cannot_turn_a_failure_into_a_pass():
    with_case("road_c 1\n", "road_c 1\n")
    Path("s/mon.proposed.sol").write_text("road_c 1\n")
    obverse("fit", "s", "--ignore-proposals", "--fix", "toll=1", "--fix", "hours=2.5", "--out", "f")
    assert "failed" in obverse("verify", "f", "s", status=1).stdout
    # The first release kept no options.
    saved = json.loads(Path("f").read_text())
    del saved["options"], saved["asked"]
    Path("f").write_text(json.dumps(saved | {"version": 1}))
    assert "Give --ignore-proposals" in obverse("verify", "f", "s", status=2).stderr
    obverse("verify", "f", "s", "--ignore-proposals", status=1)


def test_resuming_keeps_what_was_asked_unless_it_is_asked_anew():
    asked = "--nonnegative", "--fix", "toll=2", "--today", "toll=2", "--today", "hours=9"
    first = as_json("fit", "s", *asked, "--nearest", "--out", "fit.json")["weights"]
    assert first["hours"] == pytest.approx(6, 0.05)
    assert as_json("fit", "s", "--resume", "fit.json")["weights"] == pytest.approx(first, 0.01)
    assert as_json("fit", "s", "--resume", "fit.json", "--fix", "toll=4")["weights"]["toll"] == 4
    assert as_json("fit", "s", "--resume", "fit.json", "--no-saved-options")["anchor"]


def test_a_table_to_predict_for_has_the_fits_columns_or_does_without():
    table()
    obverse("fit", "t.csv", *CHOICES.split(), "--alternative", "way", "--out", "fit.json")
    rows = obverse("predict", "fit.json", "t.csv").stdout.splitlines()[1:]
    assert [row.split(",")[:2] for row in rows] == [[c, w] for c in "ABC" for w in ("post", "van")]
    Path("new.csv").write_text("price.air,price.van,days.air,days.van\n5,7,6,2\n")
    assert "line 2,air," in obverse("predict", "fit.json", "new.csv").stdout
    assert (
        "--case" in obverse("predict", "fit.json", "t.csv", "--no-saved-options", status=2).stderr
    )


def test_new_trips_are_on_the_fits_network():
    trips()
    obverse("fit", "t.csv", "--links", "links.csv", "--out", "fit.json")
    Path("new.csv").write_text("origin,destination\ns,u\n")
    assert "a > c" in obverse("predict", "fit.json", "new.csv").stdout
    assert (
        "overwrite"
        in obverse("predict", "fit.json", "new.csv", "--out", "links.csv", status=2).stderr
    )


def test_a_typed_name_or_a_files_may_be_in_another_unicode_form():
    Path("s/features.csv").write_text(ROUTE_RULES.replace("toll", "p\xe9age"), encoding="utf-8")
    for ending in ("lp", "sol"):
        Path(f"s/mon.{ending}").rename(f"s/e\u0301te\u0301.{ending}")
    Path("s/weights.csv").write_text("case,weight\n\xe9t\xe9,2\n", encoding="utf-8")
    typed = "pe\u0301age"
    fit = as_json(
        "fit", "s", "--fix", f"{typed}=2", "--today", f"{typed}=2", "--rule", f"hours > {typed}"
    )
    assert (fit["verdict"], fit["weights"]["p\xe9age"]) == ("exact", 2)


@pytest.mark.parametrize("van", ["van<=3.5t", "=van", "size=L"])
def test_a_constant_counts_whatever_its_alternative_is_called(van):
    scores = []
    for name in ("van", van):
        Path("t.csv").write_text(TABLE.replace("van", name).replace("air", "post2"))
        options = "--case order --chosen chosen --alternative way --features price --method logit"
        obverse("fit", "t.csv", *options.split(), "--constants", name, "--out", "fit.json")
        obverse("ranges", "fit.json", "t.csv")
        scores.append(ov.predict_choices("fit.json", "t.csv").columns["score"])
    assert scores[0] == pytest.approx(scores[1])


def test_saved_alternatives_hide_no_new_or_misspelt_column():
    header = "a_price,b_price,c_price,a_days,b_days,c_days"
    Path("t.csv").write_text(f"pick,{header},b_open\n1,4,9,0,3,1,0,1\n2,8,9,0,6,1,0,1\n")
    options = "--chosen pick --features price,days --available open --alternatives 1=a,2=b"
    obverse("fit", "t.csv", *options.split(), "--out", "fit.json")
    assert ov.predict_choices("fit.json", "t.csv").columns["alternative"] == [*"abab"]
    Path("new.csv").write_text(f"{header.replace('c_', 'd_')}\n4,9,5,3,1,7\n")
    result = obverse("predict", "fit.json", "new.csv")
    assert ",d," in result.stdout and "no column 'open'" in result.stderr
    Path("new.csv").write_text(f"{header.replace('b_days', 'b_dys')}\n4,9,5,3,1,7\n")
    assert "none for 'days' of 'b'" in obverse("predict", "fit.json", "new.csv", status=2).stderr


def test_a_start_in_python_reads_the_folder_alike_and_the_sense_can_be_set_aside():
    other_rules()
    obverse("fit", "s", "--features", "rules.csv", "--sense", "max", "--out", "fit.json")
    fit = ov.fit("s", start="fit.json")
    assert (fit.sense, fit.feature_names) == ("max", ("toll", "time"))
    assert "--sense" in obverse("verify", "fit.json", "s").stderr
    assert as_json("fit", "s", "--resume", "fit.json", "--no-saved-options")["sense"] == "min"


def test_a_spreadsheets_error_cannot_drop_a_row():
    Path("t.csv").write_text(TABLE.replace("A,1,van", "A,#N/A,van"))
    assert "line 3" in obverse("fit", "t.csv", *CHOICES.split(), status=2).stderr
