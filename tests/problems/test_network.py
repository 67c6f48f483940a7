"""Routes: their limits on the weights, their checks and their files."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import obverse as ov
from obverse.core.budget import Budget

ROADS = Path(__file__).parents[3] / "shared" / "data" / "roads"
TOWN = {"tail": "aabbc", "head": "bbcdd", "features": [[5, 0], [3, 4], [1, 0], [4, 0], [1, 1]]}
TNTP = """<NUMBER OF LINKS> 2
<FIRST THRU NODE> 2
<END OF METADATA>
~ init_node term_node capacity length free_flow_time b power speed toll link_type ;
\t1\t2\t900\t5\t6\t0.15\t4\t0\t7\t1\t;
\t2\t3\t900\t8\t9\t0.15\t4\t0\t0\t1\t;
"""


def grid_routes(seed, count):
    rng = np.random.default_rng(seed)
    nodes = np.arange(64).reshape(8, 8)
    ends = (
        np.r_[nodes[:-1].ravel(), nodes[:, :-1].ravel()],
        np.r_[nodes[1:].ravel(), nodes[:, 1:].ravel()],
    )
    features = rng.random((224, 3)) + np.array([1, 0, 0])
    network = ov.Network(np.r_[ends], np.r_[ends[::-1]], features)
    trips = [network.route(*rng.choice(64, 2, replace=False)) for _ in range(count)]
    return network, [trip.solve(np.array([1, -0.95, 2]), Budget()).plan.decision for trip in trips]


@pytest.mark.parametrize("method", ["auto", "psgd"])
def test_a_weight_may_be_negative_but_no_link_cost_is(method):
    network, routes = grid_routes(0, 300 if method == "auto" else 10)
    fit = ov.fit(network.observe_many(routes), method=method)
    assert fit.verdict == "exact" and ov.verify(fit).passed
    assert (network.features @ fit.theta).min() >= 0
    assert fit.theta[1] < 0 or method == "psgd"


def test_routes_on_several_networks_make_one_study():
    study = [o for seed in range(3) for n, r in [grid_routes(seed, 40)] for o in n.observe_many(r)]
    fit = ov.fit(study[::2] + study[1::2])
    assert fit.verdict == "exact" and ov.verify(fit).passed


def test_a_route_that_needs_negative_costs_is_inconsistent():
    network = ov.Network("aa", "bb", [[1], [2]])
    fit = ov.fit([ov.Observation(network.route("a", "b"), [1])])
    assert (fit.verdict, fit.theta.tolist(), fit.cases[0].gap) == ("inconsistent", [1], 1)


def test_predicting_with_a_negative_link_or_no_route_is_refused():
    fit = ov.fit(ov.Network(**TOWN).observe_many([[0, 2, 4]]), fixed={"f0": 1})
    with pytest.raises(ov.InputError, match="give link 1 a negative cost"):
        fit.predict(ov.Network("ab", "bc", [[1, 0], [-1, 0]]).route("a", "c"))
    with pytest.raises(ov.InputError, match="infeasible"):
        fit.predict(ov.Network(**TOWN).route("d", "a"))


@pytest.mark.parametrize(
    ("links", "options", "message"),
    [
        ([0, 4], {}, "gap: link 0 ends at node 'b', but the next, link 4, starts at node 'c'"),
        ([0, 9], {}, "0 to 4, but there is 9 at position 1"),
        ([0, -2], {}, "there is -2"),
        ([0, 3.5], {}, "there is 3.5"),
        ([], {}, "no links"),
        ([0, 3], {"zones": "b"}, "node 'b', which is a zone"),
        ([0, 3], {"turns": {(0, 3): None}}, "banned turn from link 0 onto 3"),
    ],
)
def test_a_bad_route_is_refused_alone_or_among_many(links, options, message):
    network = ov.Network(**TOWN, **options)
    with pytest.raises(ov.InputError, match=message):
        ov.Observation(network.route("a", "d"), links)
    with pytest.raises(ov.InputError, match=f"Case 2: .*{message}"):
        network.observe_many([[0], links])


def test_a_route_must_join_its_own_ends():
    with pytest.raises(ov.InputError, match="runs from node 'a' to 'c'"):
        ov.Observation(ov.Network(**TOWN).route("a", "d"), [0, 2])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("net.tntp", TNTP),
        ("net.csv", "tail,head,length,free_flow_time,toll\n1,2,5,6,7\n2,3,8,9,0\n"),
        ("net.csv", "Roads\n\nID;From;To;km;Time;toll\nx;1;2;5,0;6;7\n\ny;2;3;8;9;0\n"),
        ("net.edgelist", "# roads\n1 2 5 6 7\n2 3 8 9 0\n"),
    ],
)
def test_each_format_gives_the_same_links(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    network = ov.Network.read(tmp_path / name)
    assert (network.tail, network.head) == ([1, 2], [2, 3])
    assert network.features.tolist() == [[5, 6, 7], [8, 9, 0]]
    assert network.zones == ((1,) if name == "net.tntp" else ())


@given(st.integers(0, len(TNTP)), st.integers(0, 40), st.text("01.;<~ \nxe-", max_size=4))
def test_a_damaged_tntp_file_is_whole_or_refused(tmp_path_factory, place, length, filler):
    path = tmp_path_factory.getbasetemp() / "damaged.tntp"
    path.write_text(TNTP[:place] + filler + TNTP[place + length :])
    try:
        assert ov.Network.read(path).features.shape in [(2, 3), (2, 2)]  # with no toll
    except ov.InputError as error:
        assert str(path) in str(error)


@pytest.mark.skipif(not ROADS.is_dir(), reason="needs the public instances")
@pytest.mark.parametrize(
    ("name", "shape"),
    [("SiouxFalls", (24, 76, 0)), ("Anaheim", (416, 914, 38)), ("EMA", (74, 258, 0))],
)
def test_published_networks(name, shape):
    network = ov.Network.read(ROADS / f"{name}_net.tntp")
    assert (len(network.nodes), len(network.features), len(network.zones)) == shape


@pytest.mark.parametrize("seed", range(20))
def test_many_routes_between_dead_ends_are_solved_like_single_ones(seed):
    rng = np.random.default_rng(seed)
    pairs = [(k, (k + step) % 12) for k in range(12) for step in (1, 3)]
    pairs += [(k, 12 + k) for k in range(12)]
    tail, head = np.transpose([*pairs, *(pair[::-1] for pair in pairs)])
    roads = ov.Network(tail, head, rng.random((len(tail), 3)))
    ends = [rng.choice(24, 2, replace=False).tolist() for _ in range(60)]
    problems = [roads.route(*pair) for pair in ends]
    taken = [problem.solve(np.array([1.0, 2, 3]), Budget()).plan.decision for problem in problems]
    fit = ov.fit(roads.observe_many(taken))
    assert fit.verdict == "exact"
    assert [fit.predict(problem).decision for problem in problems] == taken
