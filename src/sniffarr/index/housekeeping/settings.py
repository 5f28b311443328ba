"""How old and how large the index may grow."""

from sniffarr.settings import Period, Settings, Size, default


class HousekeepingSettings(Settings):
    """Housekeeping"""

    retention: Period = default("2160h", "A release that goes unseen for this long is deleted.")
    retention_idle: Period = default(
        "168h", "The same, while TMDB is on, for a release that matched no work."
    )
    db_max_size: Size = default("20GiB", "Beyond this the least wanted data is deleted. 0 is no limit.")
    db_min_free: Size = default("1GiB", "Intake pauses while SQLite's disk has less room than this.")
    stats_interval: Period = default("5m", "Time between recounts of the figures of Stats and Home.")
