import pytest

from sniffarr.index.popularity.peers import Peers
from sniffarr.index.popularity.settings import PopularitySettings
from tests.peers.support import LANGUAGES


@pytest.fixture
def peers(store, clock):
    return Peers(store, PopularitySettings(), LANGUAGES, clock)
