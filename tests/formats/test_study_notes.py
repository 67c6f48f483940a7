"""What is said about a study whose models leave something in doubt."""

import pytest

from obverse.formats.features.rules import FeatureRule
from obverse.studies.models import read_study


def notes_on(folder, **options):
    notes = []
    read_study(folder, notify=notes.append, **options)
    return " ".join(" ".join(notes).split())


def mps(head="", rows="", tail="", kind="L"):
    numbers = "COLUMNS\n x gain 5 wood 3\n y gain 4 wood 4\nRHS\n R wood 12"
    return f"NAME\n{head}\nROWS\n N gain\n {kind} wood\n{rows}\n{numbers}\n{tail}\nENDATA"


@pytest.mark.parametrize(
    ("name", "text", "note"),
    [
        ("a.mps", mps("OBJSENSE MAX", " N tally"), "N rows gain, tally .* 'OBJNAME gain'"),
        ("a.mps", mps("OBJSENSE MAX\nOBJNAME gain", " N tally"), None),
        ("a.mps", mps("OBJSENSE MAX", tail="BOUNDS\n UP B xx 5"), "unused variables: xx"),
        ("a.mps", mps("OBJSENSE MAX", tail="BOUNDS\n UP B x 5\n UP B x 3"), "just one for x"),
        ("a.lp", "max\n x\nst\n x <= 4\nintegers\n x\nend", "taken as general integers"),
        ("a.lp", "max\n x\nst\nbounds\n x <= 4\nintegers\n x\nend", None),
    ],
)
def test_what_solvers_read_differently_is_pointed_out(write, tmp_path, name, text, note):
    write(name, text)
    write("a.sol", "x 4\n" + "y 0\n" * name.endswith("mps") + "xx 0" * ("xx" in text))
    if note is None:
        assert not notes_on(tmp_path)
    else:
        with pytest.warns(UserWarning, match=f"{name}: .*{note}"):
            read_study(tmp_path)


@pytest.mark.parametrize("kind", ["L", "E"])
def test_a_maximum_in_a_file_with_no_sense_is_pointed_out(write, tmp_path, kind):
    write("a.mps", mps(kind=kind))
    write("a.sol", "x 4\ny 0")
    assert "--sense max" in notes_on(tmp_path)
    assert not notes_on(tmp_path, sense="max") + notes_on(tmp_path, sense="min")
    write("a.sol", "x 0\ny 3")
    assert not notes_on(tmp_path)


@pytest.mark.parametrize("extension", ["lp", "mps"])
@pytest.mark.parametrize("named", [False, True])
def test_pyomo_numbers_are_not_taken_for_names_in_silence(write, tmp_path, extension, named):
    pyo = pytest.importorskip("pyomo.environ")
    for case, offer in enumerate(["ab", "bc"]):
        model = pyo.ConcreteModel()
        model.buy = pyo.Var(list(offer), bounds=(0, 4))
        model.cost = pyo.Objective(expr=sum(model.buy.values()) + 10)
        model.most = pyo.Constraint(expr=sum(model.buy.values()) <= 5)
        path = tmp_path / f"{case}.{extension}"
        model.write(str(path), io_options={"symbolic_solver_labels": named})
        write(f"{case}.sol", "objective value: 10")
    assert ("symbolic_solver_labels" in notes_on(tmp_path)) != named


@pytest.mark.parametrize(
    ("second", "rule", "is_noted"),
    [
        ("C0 + C1 + C2", None, True),
        ("C0 + C1 + C2", "C1", True),
        ("C0 + C1 + C2", "*", False),
        ("C0 + C1", None, False),
        ("C0 + C1 + C7", None, False),
    ],
)
def test_numbered_models_of_different_sizes(write, tmp_path, second, rule, is_noted):
    for case, terms in enumerate(["C0 + C1", second]):
        write(f"{case}.lp", f"min\n {terms}\nst\n {terms} >= 1\nend")
        write(f"{case}.sol", "C0 1")
    features = rule and [FeatureRule("f", rule, 1)]
    assert ("look like positions" in notes_on(tmp_path, features=features)) == is_noted
