"""Fits on a real cluster of worker processes."""

import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster

import obverse as ov
from benchmarks.cold import solve_cold
from benchmarks.families import multi_knapsack
from obverse.cli import main


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client


def test_an_oracle_is_solved_on_the_workers(client):
    here, rows = os.getpid(), np.random.default_rng(0).normal(size=(20, 6, 3))

    def oracle(table):
        return ov.Oracle(lambda theta: table[np.argmin(table @ theta)] * (os.getpid() != here), 3)

    chosen = [table[np.argmin(table @ [1, 2, -1])] for table in rows]
    fit = ov.fit(map(ov.Observation, map(oracle, rows), chosen, strict=True), client=client)
    assert fit.verdict == "exact"
    assert np.array_equal([table[np.argmin(table @ fit.theta)] for table in rows], chosen)


def test_the_command_takes_an_address(client):
    study = str(Path(__file__).parents[1] / "data" / "studies" / "scip")
    done = CliRunner().invoke(
        main, ["fit", study, "--json", "--scheduler", client.scheduler.address]
    )
    assert json.loads(done.stdout)["verdict"] == "exact"


def test_a_fit_outlives_a_worker(client):
    rng = np.random.default_rng(0)
    problems = [multi_knapsack(rng, items=15, rows=2) for _ in range(30)]
    study = [ov.Observation(p, solve_cold(p, np.arange(1, 7))[0]) for p in problems]
    victims = list(client.run(os.getpid).values())[:1]

    def kill(progress):
        if victims and progress.solves >= 5:
            os.kill(victims.pop(), signal.SIGKILL)

    fit = ov.fit(study, client=client, progress=kill)
    assert not victims and fit.verdict == "exact" and ov.verify(fit).passed
