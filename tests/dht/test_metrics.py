import runpy

from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader

from sniffarr import telemetry
from sniffarr.dht import metrics
from tests.dht.loopback import dht
from tests.dht.wire import INFOHASH, Wire, endpoint, near


def test_the_metrics_tell_what_the_node_holds_and_did(monkeypatch):
    # The global provider can be set only once, so the instruments are declared again on one of our own.
    reader, wire = InMemoryMetricReader(), Wire(walkers=1, rate=70)
    monkeypatch.setattr(telemetry, "meter", MeterProvider([reader]).get_meter("test"))
    runpy.run_path(metrics.__file__)["watched"].add(wire.node)

    wire.remote(near(INFOHASH, 9), samples=INFOHASH)
    wire.run(0.5)
    for number in (1, 2):
        wire.announce(INFOHASH, endpoint(number))
    wire.ask("get_peers", info_hash=INFOHASH, scrape=1)
    wire.ask("vote")

    assert {
        (metric.name.removeprefix("sniffarr.dht."), *point.attributes.values()): point.value
        for metric in reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics
        for point in metric.data.data_points
        if point.value
    } == {
        ("nodes",): 1,
        ("sample_answers",): 1,
        ("replies", "scrape"): 1,
        ("infohashes",): 1,
        ("peers",): 2,
        ("queries", "find_node"): 2,
        ("queries", "sample_infohashes"): 1,
        ("dropped", "unknown_method"): 1,
        ("rate",): 70,
    }


async def test_a_node_is_measured_while_it_runs():
    async with dht() as ours:
        assert ours.node in metrics.watched
    assert ours.node not in metrics.watched
