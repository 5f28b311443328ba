"""Sonarr, Radarr, Lidarr and Readarr, through one client."""

from sniffarr.remote.arr.apps import App
from sniffarr.remote.arr.client import ArrClient, Observer, Offer
from sniffarr.remote.arr.resources import (
    Command,
    Decision,
    Download,
    Entry,
    Item,
    Page,
    Profile,
    Provider,
    Record,
    Status,
    Tag,
)

__all__ = [
    "App",
    "ArrClient",
    "Command",
    "Decision",
    "Download",
    "Entry",
    "Item",
    "Observer",
    "Offer",
    "Page",
    "Profile",
    "Provider",
    "Record",
    "Status",
    "Tag",
]
