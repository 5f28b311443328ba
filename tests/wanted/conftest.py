import pytest

from tests.wanted.rig import WantedRig


@pytest.fixture
def rig(sqlite_store, clock):
    return WantedRig(sqlite_store, clock)


@pytest.fixture
def either(store, clock):
    """The rig on each database."""
    return WantedRig(store, clock)
