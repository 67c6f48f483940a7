"""How columns are found, and what becomes of columns of text."""

import csv
import io
import math
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import obverse as ov
from obverse.studies.case_tables import read_decisions


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text, name="t.csv"):
    Path(name).write_text(text, "utf-8")
    return name


def one_case(cells, feature="x"):
    table = {"id": [1] * len(cells), "y": [1] + [0] * (len(cells) - 1), "x": cells}
    return ov.read_choices(table, case="id", chosen="y", features=[feature])[0].problem


def test_text_gives_features_that_last_through_a_saved_fit():
    # Against diesel, petrol is taken three times in four, and gas once in three.
    pairs = [("petrol", "diesel")] * 3 + [("diesel", "Petrol"), ("gas", "diesel")]
    pairs += [("diesel", "gas")] * 2
    text = "id,y,fuel\n" + "".join(f"{k},1,{a}\n{k},0,{b}\n" for k, (a, b) in enumerate(pairs))
    cases = ov.read_choices(saved(text), case="id", chosen="y", features=["fuel"])
    ov.fit(cases, method="logit").save("fit.json")
    weights = {"fuel=gas vs diesel": -math.log(2), "fuel=Petrol vs diesel": math.log(3)}
    assert ov.load("fit.json").weights == pytest.approx(weights, abs=0.01)

    for fuels, share in ((["petrol", "gas"], 6 / 7), (["diesel", "gas"], 2 / 3)):
        long, wide = {"id": [1, 1], "fuel": fuels}, {"fuel_a": fuels[:1], "fuel_b": fuels[1:]}
        for table, case in ((long, "id"), (wide, None)):
            predicted = ov.predict_choices("fit.json", table, case=case).columns
            assert predicted["probability"][0] == pytest.approx(share, abs=0.01)
    with pytest.raises(ov.InputError, match=r"row 1: .* no weight for 'coal', only for diesel"):
        ov.predict_choices("fit.json", {"id": [1, 1], "fuel": ["gas", "coal"]}, case="id")


@given(st.lists(st.text("ab:= vs*é", min_size=1, max_size=6).filter(str.strip), min_size=2))
def test_any_levels_are_read_again_by_their_features_names(cells):
    levels = [" ".join(cell.split()) for cell in [*cells, "z"]]
    first = one_case(levels)
    table = {"id": [1] * len(levels), "y": [1] + [0] * len(cells), "x": levels}
    (again,) = ov.read_choices(table, case="id", chosen="y", features=first.feature_names)
    expected = pd.get_dummies(levels, drop_first=True).to_numpy().tolist()
    assert first.features.tolist() == again.problem.features.tolist() == expected


@pytest.mark.parametrize(
    ("cells", "feature", "expected"),
    [
        (["4WD", "FWD", "RWD"], "x", {"x=FWD vs 4WD": [0, 1, 0], "x=RWD vs 4WD": [0, 0, 1]}),
        (["M", "F"], "x", {"x=M vs F": [1, 0]}),
        (["Y", "N"], "x", {"x": [1, 0]}),
        ([3, 2], "x=*", {"x=3 vs 2": [1, 0]}),
        (["a", "b", "c"], "x=b", {"x=b": [0, 1, 0]}),
    ],
)
def test_which_features_a_column_gives(cells, feature, expected):
    problem = one_case(cells, feature)
    assert dict(zip(problem.feature_names, problem.features.T.tolist(), strict=True)) == expected


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["4", "l2", "4"], "row 1: in column 'x', 'l2' is not a number"),
        (["yes", "no", "yse"], "'yes' is not a number|'yse'"),
        (["5 min", "1 h"], "'5 min' is not a number"),
        (["EUR 5", "EUR 7"], "'EUR 5' is not a number"),
        (["free", "none", "$5"], "not a number"),
        (["a", "b", None], "row 2: 'x' is blank"),
        (["a", "b", "#N/A"], "row 2: .* missing value"),
        (["a", "A"], "in every row"),
        ([f"remark {k}" for k in range(201)], "201 different texts"),
    ],
)
def test_a_faulty_column_does_not_become_levels(cells, cause):
    with pytest.raises(ov.InputError, match=cause):
        one_case(cells)


def test_text_may_count_for_one_alternative_and_names_may_be_decomposed():
    table = {"mode": ["Bär", "b"], "Größe_Bär": [1, 2], "Größe_b": [3, 4], "sex": ["f", "m"]}
    _, case = ov.read_choices(table, chosen="mode", features=["Gro\u0308ße", "sex:Ba\u0308r"])
    assert case.problem.feature_names == ("Größe", "sex:Bär=m vs f")
    assert case.problem.features.tolist() == [[2, 1], [4, 0]]


def test_a_case_is_found_however_its_file_spells_it():
    path = Path(saved("case,variable,value\nKöln,Mu\u0308nster,1\n7.0,x,2\n"))
    found = read_decisions(path, ["Ko\u0308ln", "7"])
    assert {case: each.values for case, each in found.items()} == {
        "Ko\u0308ln": {"Münster": 1},
        "7": {"x": 2},
    }


PRICES = {"mode": list("abab"), "price_a": [4, 5, 9, 4], "price_b": [9, 8, 6, 5]}


@pytest.mark.parametrize(
    ("title", "cells", "count"),
    [
        ("price_min", [4, 5, 6, 4], 2),
        ("Avg price", [6.5, 6.5, 7.5, 4.5], 2),
        ("price_paid", [4, 8, 9, 5], 2),
        ("price_rail", [7, 7, 6, 2], 3),
        ("price_summe", [13, 13, 15, 9], None),
        ("price_max", [20, 30, 20, 10], None),
        ("price_per_km_a", [2, 3, 2, 2], None),
    ],
)
def test_a_summary_is_no_alternative(title, cells, count):
    table = PRICES | {title: cells}
    if count is None:
        with pytest.raises(ov.InputError, match=f"'{title}' is of an alternative.* as a,b or"):
            ov.read_choices(table, chosen="mode", features="price")
    else:
        assert (
            len(ov.read_choices(table, chosen="mode", features="price")[0].problem.features)
            == count
        )


@pytest.mark.parametrize(
    ("marks", "names"),
    [
        (["pick2", "pick1"], "12"),
        ([2, 1], ["_alt1", "_alt2"]),
        (["Plan B", "Plan A"], ["_a", "_b"]),
    ],
)
def test_a_choice_may_have_a_word_before_its_code(marks, names):
    table = {"pick": marks} | {f"fare{name}": [k, k] for k, name in enumerate(names)}
    assert [c.decision for c in ov.read_choices(table, chosen="pick", features="fare")] == [1, 0]


def test_alternatives_may_be_called_0_and_1():
    table = {"id": list("aabb"), "alt": [0, 1, 0, 1], "y": [1, 1, 0, 0], "x": [1, 2, 3, 4]}
    cases = ov.read_choices(table, case="id", chosen="y", alternative="alt", features="x")
    assert [case.decision for case in cases] == [1, 0]


def tntp(header, *rows):
    lines = [f"<NUMBER OF LINKS> {len(rows)}", "~ roads from a survey", header, "~ north", *rows]
    return saved("\n".join(lines), "net.tntp")


@pytest.mark.parametrize(
    ("header", "row", "toll"),
    [
        ("", "1 2 9 5 6 0 4 0 7 1;", [7]),
        (
            "~ init_node term_node capacity length free_flow_time b power speed x y",
            "1 2 9 5 6 0 4 0 7 1",
            [],
        ),
        ("~ Init node Term node Toll Length (km) Free Flow Time Type ;", "1 2 7 5 6 main ;", [7]),
        ("~\thead node\ttail node\tfftt(min)\tlane count\tlength", "2\t1\t6\tinf\t5", []),
    ],
)
def test_tntp_columns_are_found_by_their_header(header, row, toll):
    network = ov.Network.read(tntp(header, row))
    assert (network.tail, network.head, network.features.tolist()) == ([1], [2], [[5, 6, *toll]])


def test_a_tntp_column_with_a_name_of_its_own_is_asked_for():
    path = tntp("~ from to capacity miles fftt", "1 2 9 5 6")
    assert ov.Network.read(path, ["miles"]).features.tolist() == [[5]]
    with pytest.raises(ov.InputError, match="'miles' in place of 'length'"):
        ov.Network.read(path)


EDGES = """,u,v,key,osmid,highway,lanes,oneway,length,travel_time
0,11,12,0,"[5, 6]",primary,"['2', '3']",True,200,20
1,12,13,0,7,primary,,False,200,20
2,11,13,0,8,track,1,False,300,70
"""


def test_the_edges_of_osmnx_need_no_options():
    frame = pd.read_csv(saved(EDGES))
    frame.iloc[[2, 0, 1]].to_parquet("t.parquet")
    for source in ("t.csv", "t.parquet", frame.set_index(["u", "v", "key"])):
        (trip,) = ov.read_trips(saved('nodes\n"[11, 12, 13]"\n', "trips.csv"), source)
        assert trip.problem.feature_names == ("length", "travel_time")
        assert trip.features.tolist() == [400, 40]


def test_links_may_have_named_ends_and_features_of_text():
    links, ends = saved(EDGES.replace("u,v", "von,nach")), ["von", "nach"]
    trips = saved("Trips\nnodes\n11,12,13\n", "trips.csv")
    with pytest.raises(ov.InputError, match="--ends"):
        ov.read_trips(trips, links)
    fit = ov.fit(ov.read_trips(trips, links, features=["length", "highway"], ends=ends))
    assert list(fit.weights) == ["length", "highway=track vs primary"]
    predicted = ov.predict_trips(fit, {"origin": [11], "destination": [13]}, links, ends=ends)
    assert predicted.columns["nodes"] == [["11", "12", "13"]]


def test_predicted_names_are_never_formulas():
    fit = ov.fit([ov.Observation(ov.Choice([[1], [2]], ["x"]), 0)])
    names = ["@SUM(1)", "-2+3", "-2", "a;=1"]
    table = {"id": ["=1+1"] * 4, "alt": names, "x": [1, 2, 3, 4]}
    text = str(ov.predict_choices(fit, table, case="id"))
    rows = list(csv.reader(io.StringIO(text)))[1:]
    assert [row[1] for row in rows] == [" @SUM(1)", " -2+3", "-2", "a;=1"]
    assert {row[0] for row in rows} == {" =1+1"}
    assert '"a;=1"' in text
    assert float(rows[0][3]) < 0
