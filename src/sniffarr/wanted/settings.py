"""The settings of the webhook, the libraries and the wanted lists."""

from pydantic import Field

from sniffarr.settings import Period, Settings, Token, default


class WantedSettings(Settings):
    """Radarr and Sonarr"""

    webhook_token: Token | None = Field(
        None, description="The password of the webhook at /webhooks/arr. Without it there is no webhook"
    )
    fetch_grabs: bool = Field(
        True,
        description="Look each grabbed infohash up on the public DHT, a private tracker's too",
    )
    library_interval: Period = default("6h", "How often the apps' libraries are read for titles and IDs")
    wanted_interval: Period = default("1h", "How often each app's whole wanted list is read")
    activity_interval: Period = default("5m", "How often each app's queue and latest history are read")
