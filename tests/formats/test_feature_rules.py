import pytest

from obverse.core.errors import InputError
from obverse.formats.features.rules import FeatureRule, read_rules
from obverse.studies.models import Milp

HEADER = "feature,variable,coefficient\n"
MODEL = "min\n 2 extra[1] + 3 extra[2] + 5 x[0,1] + 7 y\nst\n extra1 + y >= 0\nend"
TWO_OBJECTIVES = "min multi-objectives\n a: Weight=9\n 2 x + 3 y\n b:\n 5 y + 7 z\nst\nend"


def features_of(problem):
    names = problem.variable_names
    return {
        feature: {name: value for name, value in zip(names, row, strict=True) if value}
        for feature, row in zip(problem.feature_names, problem.features.toarray(), strict=True)
    }


@pytest.mark.parametrize(
    "text",
    [
        HEADER + 'cost,"x[0,1]",-1250.5\nlate,e*,\n',
        "\ufeffFeature;VARIABLE;Coefficient\r\ncost;x[0,1];-1250,5\r\nlate;e*;\r\n",
        "Rules, 2024\n\nfeature\tvariable\tcoefficient\n\ncost\tx[0,1]\t-1,250.5\n\t\t\nlate\te*",
        "sep=;\n;variable;note;feature;coefficient\n;x[0,1];hm;cost;\u22121.250,5\n;e*;;late;",
        ' feature , variable , coefficient,,\n cost , "x[0,1]", -1.2505E3 \n' + HEADER + "late,e*,",
    ],
)
def test_rules_read_alike_however_they_were_saved(write, text):
    expected = (FeatureRule("cost", "x[0,1]", -1250.5), FeatureRule("late", "e*", None))
    assert read_rules(write("features.csv", text)) == expected


@pytest.mark.parametrize(
    ("separator", "cells", "first"),
    [(",", ["1.234"], 1.234), (";", ["1.234", "0,5"], 1234), (";", ["1,234", "0,5"], 1.234)],
)
def test_other_cells_settle_the_decimal_mark(write, separator, cells, first):
    text = HEADER.replace(",", separator) + "".join(
        f"a{separator}x{separator}{cell}\n" for cell in cells
    )
    assert read_rules(write("features.csv", text))[0].coefficient == first


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        ("feature,coefficient\na,1", "Missing: 'variable'"),
        ("cases," + HEADER + "w,a,x,1", "line 1: .*Did you mean 'case'"),
        ("feature," + HEADER + "a,b,x,1", "line 1: .* two columns"),
        (HEADER + "a,x,1\n\na,y,nan", "line 4: .*'nan' is not a number"),
        (HEADER + "a,x[0,1],1", "line 2: .* double quotes"),
        (HEADER + "a,x[0,1]", "line 2: .* double quotes"),
        (HEADER + "a,x,1,5", "line 2: .* more cells"),
        (HEADER + ",x,1", "line 2: the feature is blank"),
        (HEADER + 'a,"x,1\nb,y,2', "line 2: .* quote"),
        (HEADER + 'a,x,"1,234"', "line 2: .* could be 1234 or 1.234"),
        ("feature;variable;coefficient\na;x;1.234", "line 2: .* could be 1234 or 1.234"),
    ],
)
def test_bad_tables_are_refused_by_line_and_cause(write, text, cause):
    with pytest.raises(InputError, match=f"features.csv.*{cause}"):
        read_rules(write("features.csv", text))


def test_patterns_own_coefficients_cases_and_rest(write):
    rules = [
        FeatureRule("overtime", "extra[*]", None),
        FeatureRule("overtime", "extra[1]", 2),
        FeatureRule("count", "*[*1]", 1),
        FeatureRule("absent", "night*", 1),
        FeatureRule("today", "extra1", 4, case="week"),
        FeatureRule("another day", "y", 1, case="other"),
    ]
    path = write("week.lp", MODEL)
    problem = Milp.read(path, rules)
    assert features_of(problem) == {
        "overtime": {"extra[1]": 2, "extra[2]": 3},
        "count": {"extra[1]": 1, "x[0,1]": 1},
        "absent": {},
        "today": {"extra1": 4},
        "rest": {"y": 7},
    }
    assert (problem.rules, problem.path) == (tuple(rules), path)


def test_rules_apply_later_without_the_file(write):
    path = write("week.lp", MODEL)
    plain = Milp.read(path, sense="max")
    path.unlink()
    ruled = plain.with_rules([FeatureRule("all", "*", None)])
    assert (ruled.feature_names, ruled.sense, plain.rules) == (("all",), "max", None)
    with pytest.raises(InputError, match="read from a file"):
        Milp(A=[[1]]).with_rules(ruled.rules)


def test_several_objectives_are_never_added_up(write):
    path = write("m.lp", TWO_OBJECTIVES)
    assert features_of(Milp.read(path, [FeatureRule("first", "x", None)])) == {
        "first": {"x": 2},
        "rest:a": {"y": 3},
        "rest:b": {"y": 5, "z": 7},
    }
    assert features_of(Milp.read(path, [FeatureRule("b", "*", None)])) == {"b": {"y": 5, "z": 7}}
    with pytest.raises(InputError, match="could be those of 'a' or 'b'"):
        Milp.read(path, [FeatureRule("mixed", "y", None)])


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ([FeatureRule("a", "nothing*", 1)], "no feature rule matches"),
        ([FeatureRule("a", "y", 1, "other")], "none names 'week'"),
        (
            [FeatureRule("a", "extra*", 2), FeatureRule("a", "extra[2]", None)],
            "coefficient 3 .* gives it 2",
        ),
        ([FeatureRule("rest", "y", 1)], "Rename"),
        ([FeatureRule("a", "y", float("nan"))], "not a finite number"),
        ([], "one or more rules"),
        ({"a": "y"}, "one or more rules"),
    ],
)
def test_bad_rules_are_refused(write, rules, cause):
    with pytest.raises(InputError, match=cause):
        Milp.read(write("week.lp", MODEL), rules)
