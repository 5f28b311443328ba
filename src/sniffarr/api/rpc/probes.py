"""The probe RPCs of IngestService."""

from sniffarr.gen.sniffarr.v1.ingest_connect import IngestService
from sniffarr.index.probes import Probes


class ProbeCalls(IngestService):
    def __init__(self, probes: Probes) -> None:
        self._probes = probes
