import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import obverse as ov
from tests.api.small_studies import (
    WARD,
    inconsistent_study,
    knapsack_study,
    route_model,
    tied_study,
)

# Never regenerate this file: it stands for the fits that users have saved.
VERSION_1 = Path(__file__).parent / "data/fit-version-1.json"


def plain(value):
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | Sequence) and not isinstance(value, str):
        return [plain(item) for item in value]
    return value


def with_a_ray():
    return [ov.Observation(ov.Milp(A=[[1, 2]], row_lower=2, feature_names=["größe", "时"]), [0, 1])]


FITS = {
    "exact": lambda: ov.fit(knapsack_study(), fixed={"value": 3}, seed=5),
    "tied": lambda: ov.fit(tied_study(), "nonnegative"),
    "inconsistent": lambda: ov.fit(inconsistent_study()),
    "stopped": lambda: ov.fit(knapsack_study(), time_limit=0),
    "ray": lambda: ov.fit(with_a_ray()),
    "rules": lambda: ov.fit(WARD / "history", time_limit=0),
}


@pytest.mark.parametrize("kind", FITS)
def test_a_fit_comes_back_whole_from_strict_json(kind, tmp_path):
    fit = FITS[kind]()
    fit.save(tmp_path / "fit.json")
    json.loads((tmp_path / "fit.json").read_bytes(), parse_constant=pytest.fail)
    loaded = ov.load(tmp_path / "fit.json")
    assert plain(loaded.record) == plain(fit.record)
    assert loaded.reading == fit.reading
    assert str(loaded) == str(fit)


def test_version_1_always_opens_and_predicts(tmp_path):
    fit = ov.load(VERSION_1)
    assert fit.verdict == "exact"
    assert fit.weights == json.loads(VERSION_1.read_text())["weights"]
    assert (fit.record.rivals.change @ fit.theta > 0).all()
    (tmp_path / "wed.lp").write_text(route_model((20, 15, 1)))
    assert fit.predict(tmp_path / "wed.lp").values == {"road_a": 0, "road_b": 0, "road_c": 1}


def test_a_fit_survives_a_json_tool_and_a_windows_editor(tmp_path):
    text = json.dumps(json.loads(VERSION_1.read_text()), sort_keys=True, indent=1)
    (tmp_path / "fit.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert plain(ov.load(tmp_path / "fit.json").record) == plain(ov.load(VERSION_1).record)


def test_observations_given_to_load_must_be_the_fits_own(tmp_path):
    ov.fit(knapsack_study(3)).save(tmp_path / "fit.json")
    assert ov.verify(ov.load(tmp_path / "fit.json", knapsack_study(3))).passed
    with pytest.raises(ov.InputError, match="without its observations"):
        ov.verify(tmp_path / "fit.json")
    with pytest.raises(ov.InputError, match=r"3 cases, not 4"):
        ov.load(tmp_path / "fit.json", knapsack_study(4))
    with pytest.raises(ov.InputError, match="differs"):
        ov.load(tmp_path / "fit.json", knapsack_study(4)[1:])


def test_a_loaded_fit_takes_its_observations_later(tmp_path):
    ov.fit(knapsack_study(3)).save(tmp_path / "fit.json")
    saved = ov.load(tmp_path / "fit.json")
    assert ov.verify(saved.with_observations(knapsack_study(3))).passed
    assert saved.observations is None


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 3', "version 3, from a newer Obverse"),
        ('"obverse-fit"', '"other"', "not a saved fit"),
        ('"exact"', '"perfect"', r"damaged.*verdict"),
        ('"toll":1.0', '"toll":NaN', "damaged"),
        ('"toll":1.0', '"toll":1e999', "damaged"),
        ('"toll":1.0', '"toll":1.7e308', "too large to compute with"),
        ('"toll":1.0', '"tol":1.0', "weights do not match its features"),
        ('"case":[', '"case":[0,', "differ in length"),
        ('"rays":[]', '"rays":[99]', "out of range"),
        ("\n}\n", "", "damaged"),
    ],
)
def test_a_damaged_fit_is_refused_by_name(old, new, message, tmp_path):
    (tmp_path / "bad.json").write_text(VERSION_1.read_text().replace(old, new))
    with pytest.raises(ov.InputError, match=rf"bad\.json.*{message}"):
        ov.load(tmp_path / "bad.json")


def test_huge_sizes_print_with_no_overflow(tmp_path):
    study, path = inconsistent_study(), tmp_path / "fit.json"
    ov.fit(study, fixed={study[0].problem.feature_names[0]: 1}).save(path)
    saved = json.loads(path.read_text())
    path.write_text(json.dumps(saved | {"sizes": [1e200] * len(saved["sizes"])}))
    assert "inconsistent" in str(ov.load(path))


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff\xfe\x00", b'{"a":' + b"[" * 100_000, None])
def test_other_files_are_refused(content, tmp_path):
    if content is not None:
        (tmp_path / "other").write_bytes(content)
    with pytest.raises(ov.InputError, match="other"):
        ov.load(tmp_path / "other")


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@given(data=st.data())
def test_any_edit_gives_a_usable_fit_or_an_input_error(data, tmp_path_factory):
    document = json.loads(VERSION_1.read_text())
    node, key = data.draw(st.sampled_from(list(places(document))))
    if data.draw(st.booleans()):
        node[key] = data.draw(JSON)
    else:
        del node[key]
    path = tmp_path_factory.getbasetemp() / "edited.json"
    path.write_text(json.dumps(document))
    with suppress(ov.InputError), np.errstate(all="ignore"):
        fit = ov.load(path)
        assert fit.verdict in str(fit)
        json.dumps(fit.to_dict(), allow_nan=False)
