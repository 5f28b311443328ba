"""Stand-ins for Sonarr, Radarr, Lidarr and Readarr."""

from sniffarr.lab.arr.app import LabArr
from sniffarr.lab.arr.model import LabDownload, LabEntry, LabItem, Query, Result
from sniffarr.lab.arr.qualities import ANY, HD, ULTRA_HD

__all__ = ["ANY", "HD", "ULTRA_HD", "LabArr", "LabDownload", "LabEntry", "LabItem", "Query", "Result"]
