import pytest

from tests.probes.rig import Rig


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path / "home" / "probes")
