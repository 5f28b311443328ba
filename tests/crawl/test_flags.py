import pytest

from sniffarr.crawl.flags import CrawlFlags
from sniffarr.errors import InvalidInputError


def test_gentle_lowers_the_defaults_and_yields_to_flags_that_are_given():
    usual, gentle = CrawlFlags.load({}), CrawlFlags.load({"gentle": "true"})
    assert gentle.fetchers < usual.fetchers
    assert gentle.walkers < usual.walkers
    assert (gentle.nat_entries, usual.nat_entries) == (4096, None)

    told = CrawlFlags.load({"gentle": "true", "rate": "2000", "fetchers": "2000"})
    assert (told.nat_entries, told.fetchers, told.walkers) == (None, 2000, gentle.walkers)
    assert CrawlFlags.load({"gentle": "false"}) == usual


def test_values_are_taken_as_people_type_them():
    flags = CrawlFlags.load({"bootstrap": " a:1, b:2,", "stun": " ", "bind": " 10.0.0.2 ", "probe_dir": ""})
    assert (flags.bootstrap, flags.stun, flags.bind, flags.probe_dir) == (
        ("a:1", "b:2"),
        "",
        "10.0.0.2",
        None,
    )
    assert CrawlFlags.load({"bind": ""}).bind == "0.0.0.0"


@pytest.mark.parametrize(
    ("given", "flag"),
    [
        ({"port": "65536"}, "-port"),
        ({"port": "65535", "probe_dir": "seeds"}, "-port"),
        ({"bind": "tun0"}, "-bind"),
        ({"bootstrap": "a:1,b"}, "-bootstrap"),
        ({"stun": ":3478"}, "-stun"),
        ({"gentle": "very"}, "-gentle"),
        ({"rate": "0"}, "-rate"),
        ({"fetch_timeout": "15"}, "-fetch-timeout"),
        ({"seed_max_size": "lots"}, "-seed-max-size"),
    ],
)
def test_a_bad_value_names_its_flag(given, flag):
    with pytest.raises(InvalidInputError, match=f"^{flag}: "):
        CrawlFlags.load(given)
