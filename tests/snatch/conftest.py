from tests.backlog.conftest import rig

__all__ = ["rig"]
