import pytest

from tests.backlog.rig import Rig


@pytest.fixture
def rig(sqlite_store, clock):
    return Rig(sqlite_store, clock)


@pytest.fixture
def either(store, clock):
    """The rig on each database."""
    return Rig(store, clock)
