"""How large a report is, and how long Chromium takes to draw all of it."""

import statistics
import tempfile
from pathlib import Path

import numpy as np

import obverse as ov
from benchmarks.browser import MISSING, chromium, find_chromium, visit
from benchmarks.report import Options, Target, header, row, timed

_CASES, _FEATURES = 10_000, 5


def noisy_choices(cases: int, features: int, seed: int) -> list[ov.Observation]:
    rng = np.random.default_rng(seed)
    offers = rng.normal(size=(cases, 5, features))
    worth = offers @ rng.normal(size=features) + rng.gumbel(size=(cases, 5))
    return list(map(ov.Observation, map(ov.Choice, offers), worth.argmax(axis=1), strict=True))


def run(options: Options) -> list[Target]:
    if find_chromium() is None:
        print(MISSING)
        return []
    fit, times = ov.fit(noisy_choices(_CASES, _FEATURES, options.seeds[0])), []
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        written, writing = timed(ov.report, fit, out=Path(folder) / "report.html")
        size = written.path.stat().st_size / 1e6
        for _ in options.seeds:
            with visit(browser, written.path) as page:
                times.append(float(page.get_attribute("body", "data-ready")) / 1e3)
    header("Cases", "Features", "Writing, s", "Size, MB", "Opening, s")
    row(f"{_CASES:,}", _FEATURES, writing, size, opening := statistics.median(times))
    return [
        Target("A report of 10,000 cases, in MB", size, 10),
        Target("A report of 10,000 cases, seconds to open", opening, 2),
    ]
