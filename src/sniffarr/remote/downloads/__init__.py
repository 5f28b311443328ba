"""Download clients, which are observed and never driven.

Each takes a few requests, made through `Service` for its bounds and its care with redirects.
"""

from sniffarr.remote.downloads.observer import Observer
from sniffarr.remote.downloads.status import ClientStatus

__all__ = ["ClientStatus", "Observer"]
