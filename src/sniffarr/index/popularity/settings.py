"""How often peers are recounted."""

from sniffarr.settings import Period, Settings, default


class PopularitySettings(Settings):
    """Peers and tops"""

    recount_interval: Period = default("10m", "Time between recounts of the tops and of everything's peers.")
