import numpy as np
import pytest

import obverse as ov


@pytest.fixture(scope="session")
def choices():
    """Return a maker of studies in which the first `wrong` cases take the worst offer."""

    def make(count, names, wrong=0, case_name="case-{}".format, sense="max"):
        rng = np.random.default_rng(1)
        offers = rng.normal(size=(count, 4, len(names)))
        worth = offers @ np.arange(1.0, len(names) + 1) * (1 if sense == "max" else -1)
        worth[:wrong] *= -1
        problems = (ov.Choice(table, feature_names=names, sense=sense) for table in offers)
        return list(
            map(
                ov.Observation, problems, worth.argmax(1), map(case_name, range(count)), strict=True
            )
        )

    return make
