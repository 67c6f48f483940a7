import pytest
from fuzz.parsers import KINDS, fuzz, refused_samples


@pytest.mark.parametrize("kind", KINDS)
def test_the_undamaged_files_are_read(kind):
    assert not refused_samples(kind)


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_is_usable_or_refused_by_name(kind):
    for seed in range(400):
        fuzz(kind, seed)
