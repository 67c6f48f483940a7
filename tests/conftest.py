"""Settings shared by every test."""

import os
import re
import signal

from hypothesis import HealthCheck, settings

# The same examples on every run, and no verdict that depends on the machine's speed.
settings.register_profile(
    "repeatable",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("repeatable")

# A shell's background job ignores Ctrl-C, and a test that sends one would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(config, items):
    """python-mip and OR-Tools bundle clashing copies of CBC, so the first is tested apart."""
    apart = "ONLY_PYTHON_MIP" in os.environ
    items[:] = [item for item in items if bool(re.search(r"(\b|_)mip\b", item.name)) == apart]
