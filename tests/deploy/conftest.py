import pytest

from tests.deploy.network import EmptyNetwork


@pytest.fixture
def network():
    with EmptyNetwork() as network:
        yield network
