from sniffarr.gen.sniffarr.v1 import health_pb as pb
from sniffarr.gen.sniffarr.v1.health_connect import HealthServiceClient

THRIVING = {
    "id": "attic:42069",
    "sniffs": True,
    "fetches": True,
    "probes": False,
    "uptime_seconds": 86_400,
    "port": 42069,
    "public_address": "203.0.113.5",
    "reachable": True,
    "nodes": 51_000,
    "queries_per_minute": 3000,
    "replies_per_minute": 1500,
    "sightings_per_minute": 900,
    "attempts_per_minute": 400,
    "fetches_per_minute": 60,
    "trouble": "",
}


def beat(connection, **changes):
    request = pb.HeartbeatRequest(crawler=pb.Crawler(**THRIVING | changes))
    return connection.client(HealthServiceClient).heartbeat(request)


def health(connection):
    return connection.client(HealthServiceClient).health(pb.HealthRequest())
