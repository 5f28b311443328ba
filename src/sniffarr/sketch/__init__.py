"""Counts distinct peers without keeping them: HyperLogLog, in the Aggregate Knowledge format."""

from sniffarr.sketch.batch import Batch, Ints, count
from sniffarr.sketch.single import Sketch, hash_peer
from sniffarr.sketch.wire import MalformedSketchError

__all__ = ["Batch", "Ints", "MalformedSketchError", "Sketch", "count", "hash_peer"]
